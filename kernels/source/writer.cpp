#include "kernels/source/writer.hpp"

#include "kernels/kernel.hpp"
#include "kernels/program.hpp"
#include "kernels/source/generator.hpp"
#include "kernels/source/tiling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace keel::kernels::source {
namespace {

using Role = Field::Role;

constexpr std::string_view components = "xyzw";

std::string_view function_name(Stage stage) noexcept {
    return stage == Stage::Body ? "body" : "finish";
}

}  // namespace

Writer::Writer(const Kernel& kernel, const Variant& variant, const Target& target)
    : kernel_(kernel),
      variant_(variant),
      dialect_(target.dialect),
      signature_(signature_of(kernel, variant)),
      expressions_(target),
      threads_(group_size(kernel, variant, target)),
      warp_size_(threads_ >= target.dialect.warp_size ? target.dialect.warp_size : 0) {}

std::vector<Operand> Writer::inputs(Stage stage) const {
    std::vector<Operand> found;
    std::ranges::copy_if(signature_.operands, std::back_inserter(found), [&](const Operand& o) {
        return !o.is_output && o.addressing != Addressing::Unused &&
               o.in_finish == (stage == Stage::Finish);
    });
    return found;
}

std::vector<Operand> Writer::outputs() const {
    return {signature_.operands.begin() + std::ssize(kernel_.inputs), signature_.operands.end()};
}

std::string Writer::expression(const Program& program, const Instruction& instruction) {
    std::vector<std::string> operands;
    DType dtype = instruction.dtype;
    for (const ValueId value : kernels::operands_of(instruction)) {
        operands.push_back(fmt::format("v{}", value));
        dtype = program.code[value].dtype;
    }
    switch (instruction.opcode) {
        case Opcode::Load: return fmt::format("x{}", instruction.operands[0]);
        case Opcode::Position: return fmt::format("p{}", instruction.operands[0]);
        case Opcode::Scalar: return fmt::format("k{}", instruction.operands[0]);
        case Opcode::Reduced: return "reduced";
        case Opcode::Cast: return cast(operands[0], dtype, instruction.dtype);
        case Opcode::Bitcast: return bitcast(operands[0], dtype, instruction.dtype);
        case Opcode::Literal:
            return literal(program.literals[instruction.operands[0]], instruction.dtype);
        case Opcode::Gather:
            return fmt::format("(u64){0} < size{1} ? x{1}[{0}] : 0", operands[0],
                               instruction.operands[1]);
        case Opcode::RandomBits:
            return expressions_.apply(instruction.opcode, instruction.dtype, operands);
        default: return expressions_.apply(instruction.opcode, dtype, operands);
    }
}

void Writer::define(Stage stage) {
    const Program& program = stage == Stage::Body ? kernel_.body : kernel_.finish;
    std::vector<std::string> parameters;
    if (stage == Stage::Finish) {
        const DType dtype = gives_place(kernel_.combiner) ? int64 : combined_dtype(kernel_);
        parameters.push_back(fmt::format("{} reduced", type_name(dtype)));
    }
    for (const Operand& input : inputs(stage)) {
        if (input.accessed) {
            parameters.push_back(fmt::format("{} x{}", type_name(input.dtype), input.number));
        }
        if (input.positioned) parameters.push_back(fmt::format("u64 p{}", input.number));
        if (input.addressing == Addressing::Indexed) {
            parameters.push_back(fmt::format("GLOBAL const {0}* x{1}, u64 size{1}",
                                             type_name(input.dtype), input.number));
        }
    }
    for (std::size_t i = 0; i < kernel_.scalars.size(); ++i) {
        parameters.push_back(fmt::format("{} k{}", type_name(kernel_.scalars[i]), i));
    }
    for (std::size_t i = 0; i < program.results.size(); ++i) {
        const DType dtype = program.code[program.results[i]].dtype;
        parameters.push_back(fmt::format("{}* y{}", type_name(dtype), i));
    }

    open("FUNCTION void {}({})", function_name(stage), fmt::join(parameters, ", "));
    for (std::size_t i = 0; i < program.code.size(); ++i) {
        line("const {} v{} = {};", type_name(program.code[i].dtype), i,
             expression(program, program.code[i]));
    }
    for (std::size_t i = 0; i < program.results.size(); ++i) {
        line("*y{} = v{};", i, program.results[i]);
    }
    close();
}

void Writer::call(Stage stage, const std::function<Element(const Operand&)>& element_of,
                  const std::vector<std::string>& results) {
    std::vector<std::string> arguments;
    if (stage == Stage::Finish) arguments.emplace_back("reduced");
    for (const Operand& input : inputs(stage)) {
        const Element element = element_of(input);
        if (input.accessed) arguments.push_back(element.value);
        if (input.positioned) arguments.push_back(element.address);
        if (input.addressing == Addressing::Indexed) {
            arguments.push_back(fmt::format("m{0} + o{0}, z{0}", input.number));
        }
    }
    for (std::size_t i = 0; i < kernel_.scalars.size(); ++i) {
        arguments.push_back(fmt::format("k{}", i));
    }
    for (const std::string& result : results) arguments.push_back(fmt::format("&{}", result));
    line("{}({});", function_name(stage), fmt::join(arguments, ", "));
}

void Writer::compute_and_store(Stage stage,
                               const std::function<Element(const Operand&)>& element_of) {
    std::vector<std::string> results;
    for (const Operand& output : outputs()) {
        line("{} {};", type_name(output.dtype),
             results.emplace_back(fmt::format("y{}", output.number)));
    }
    call(stage, element_of, results);
    for (const Operand& output : outputs()) {
        line("{} = y{};", element_of(output).value, output.number);
    }
}

void Writer::locate_in_row() {
    split("row", 0, variant_.rank);
    line("const ix c{} = place;", variant_.rank);
}

Writer::Element Writer::in_row(const Operand& operand) {
    return in_memory(operand, address(operand, "row * length + place"));
}

Writer::Declaration Writer::declaration(const Field& field) const {
    const auto index_type = [&] { return operand(field.number).positioned ? "u64" : "ix"; };
    const bool is_written = field.number == 0;  // Of the partial results.
    switch (field.role) {
        case Role::Memory:
            return {fmt::format("GLOBAL {}{}*", operand(field.number).is_output ? "" : "const ",
                                type_name(operand(field.number).dtype)),
                    fmt::format("m{}", field.number)};
        case Role::Partials:
            if (is_written) return {"GLOBAL Partial*", "partials"};
            return {"GLOBAL const Partial*", "earlier"};
        case Role::Scalar:
            return {std::string(type_name(kernel_.scalars[field.number])),
                    fmt::format("k{}", field.number)};
        case Role::PartialsOffset: return {"ix", is_written ? "partials_offset" : "earlier_offset"};
        case Role::Offset: return {index_type(), fmt::format("o{}", field.number)};
        case Role::Stride: return {index_type(), fmt::format("s{}_{}", field.number, field.axis)};
        case Role::Limit: return {"ix", fmt::format("z{}", field.number)};
        case Role::Size: return {"ix", std::string(size_name(field.number).name)};
        case Role::Extent: return {"ix", fmt::format("n{}", field.axis)};
        case Role::Multiplier: return {"u32", fmt::format("multiplier{}", field.axis)};
        case Role::Shift: break;
    }
    return {"u32", fmt::format("shift{}", field.axis)};
}

void Writer::open_entry() {
    std::vector<std::string> parameters;
    std::size_t in_table = 0;
    for (const Field& field : signature_.fields) {
        const auto [type, name] = declaration(field);
        if (variant_.reads_table && field.fits_table()) {
            // Read at each use, since there are far more of them than registers.
            line("#define {} (({})table[table_offset + {}])", name, type, in_table++);
        } else {
            parameters.push_back(fmt::format("{} {}", type, name));
        }
    }
    if (variant_.reads_table) {
        parameters.emplace_back("GLOBAL const volatile i64* table, i64 table_offset");
    }

    open("KERNEL({}) {}(\n        {})", threads_, entry_name, fmt::join(parameters, ", "));
    line("const ix thread = THREAD;");
}

void Writer::open_items() {
    line("ix item = GROUP * {} + THREAD;", threads_);
    if (variant_.loops) {
        open("for (; item < count; item += (ix)GROUPS * {})", threads_);
    } else {
        open("if (item < count)");
    }
}

void Writer::open_tiles() {
    line("ix tile = GROUP;");
    if (variant_.loops) {
        open("for (; tile < count; tile += (ix)GROUPS)");
    } else {
        open("/* There is a group for each tile. */");
    }
}

void Writer::split(std::string_view flat, std::size_t first, std::size_t end,
                   std::string_view prefix) {
    std::string rest(flat);
    for (std::size_t axis = end - 1; axis > first; --axis) {
        if (variant_.wide) {
            line("const ix q{1} = {0} / n{1};", rest, axis);
        } else {
            line("const ix q{1} = (high_product({0}, multiplier{1}) + {0}) >> shift{1};", rest,
                 axis);
        }
        line("const ix {0}{1} = {2} - q{1} * n{1};", prefix, axis, rest);
        rest = fmt::format("q{}", axis);
    }
    line("const ix {}{} = {};", prefix, first, rest);
}

void Writer::split_tile(int side) {
    const std::size_t outer = variant_.rank - 2U;
    split("tile", 0, variant_.rank, "t");
    for (std::size_t axis = 0; axis < outer; ++axis) line("const ix c{0} = t{0};", axis);
    line("const ix top = t{} * {};", outer, side);
    line("const ix left = t{} * {};", outer + 1, side);
}

void Writer::load_vector(const Operand& input, std::string_view address) {
    const std::string_view type = type_name(input.dtype);
    line("const {0}x{1} vector{2} = *(GLOBAL const {0}x{1}*)(m{2} + ({3}));", type, variant_.lanes,
         input.number, address);
    std::vector<std::string> lanes;
    for (const char component : components.substr(0, variant_.lanes)) {
        lanes.push_back(fmt::format("vector{}.{}", input.number, component));
    }
    line("const {} x{}[] = {{{}}};", type, input.number, fmt::join(lanes, ", "));
}

void Writer::store_vector(const Operand& output, std::string_view address) {
    const std::string type = fmt::format("{}x{}", type_name(output.dtype), variant_.lanes);
    line("{} vector{};", type, output.number);
    for (std::size_t lane = 0; lane < variant_.lanes; ++lane) {
        line("vector{0}.{1} = y{0}[{2}];", output.number, components[lane], lane);
    }
    line("*(GLOBAL {0}*)(m{1} + ({2})) = vector{1};", type, output.number, address);
}

std::string Writer::address(const Operand& operand, std::string_view flat) {
    std::string sum = fmt::format("o{}", operand.number);
    if (operand.addressing == Addressing::Flat) sum += fmt::format(" + ({})", flat);
    if (operand.addressing != Addressing::Strided) return sum;
    for (std::size_t axis = 0; axis < operand.axes; ++axis) {
        sum += fmt::format(" + c{1} * s{0}_{1}", operand.number, axis);
    }
    return sum;
}

Writer::Element Writer::in_memory(const Operand& operand, const std::string& address) {
    return {address, fmt::format("m{}[{}]", operand.number, address)};
}

}  // namespace keel::kernels::source
