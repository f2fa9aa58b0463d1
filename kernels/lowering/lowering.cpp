#include "kernels/lowering/lowering.hpp"

#include "base/dtype_traits.hpp"
#include "base/value.hpp"
#include "kernels/kernel.hpp"
#include "kernels/lowering/complex_math.hpp"
#include "kernels/lowering/term.hpp"

#include <algorithm>
#include <array>

namespace keel::kernels {
namespace {

bool splits(const Parameter& parameter) noexcept {
    return is_complex(parameter.dtype) && parameter.access != Access::Indexed;
}

// A Scatter has one output, so it takes the parts of a complex number along a further axis.
bool gains_axis(const Kernel& kernel) noexcept {
    return kernel.kind == KernelKind::Scatter && is_complex(kernel.outputs.front().dtype);
}

DType stored_dtype(DType dtype) noexcept {
    return is_half(dtype) ? uint16 : real_dtype(dtype);
}

std::vector<Parameter> lower_parameters(const std::vector<Parameter>& parameters, bool more_axes) {
    std::vector<Parameter> result;
    for (Parameter parameter : parameters) {
        const bool is_pair = splits(parameter);
        if (parameter.access == Access::Dense && (is_pair || more_axes)) {
            parameter.access = Access::Strided;
        }
        parameter.dtype = stored_dtype(parameter.dtype);
        result.insert(result.end(), is_pair ? 2 : 1, parameter);
    }
    return result;
}

std::vector<Binding> lower_bindings(const std::vector<Parameter>& parameters,
                                    const std::vector<Binding>& bindings, bool more_axes) {
    std::vector<Binding> result;
    result.reserve(2 * bindings.size());
    for (std::size_t i = 0; i < bindings.size(); ++i) {
        Binding& binding = result.emplace_back(bindings[i]);
        if (more_axes) binding.strides.push_back(0);
        if (!is_complex(parameters[i].dtype)) continue;
        binding.offset *= 2;
        binding.size *= 2;
        for (std::int64_t& stride : binding.strides) stride *= 2;
        if (!splits(parameters[i])) continue;
        result.push_back({binding.memory, binding.offset + 1, binding.strides});
    }
    return result;
}

// Truncates, and keeps in the last bit that something was lost. Rounding that again is right.
Term rounded_to_odd(Term wide) {
    const Term nearest = wide.cast(float32);
    const Term size = abs(nearest).cast(float64);
    const Term is_too_far = size > abs(wide);
    const Term is_inexact = is_too_far | (size < abs(wide));
    const Term bits = nearest.apply(Opcode::Bitcast, uint32) - is_too_far.cast(uint32);
    return (bits | is_inexact.cast(uint32)).apply(Opcode::Bitcast, float32);
}

/// What stands for one value. What is not needed of it is dropped later.
struct Lowered {
    Term number{};  ///< For a half its float32, and for a complex number its real part.
    Term bits{};    ///< A half as it is stored.
    Term imag{};

    static Lowered of(ComplexTerm z) noexcept { return {.number = z.re, .imag = z.im}; }
    static Lowered from_stored(Term stored, DType dtype) {
        if (!is_half(dtype)) return {stored};
        const Opcode unpack = dtype == float16 ? Opcode::UnpackFloat16 : Opcode::UnpackBFloat16;
        return {stored.apply(unpack, float32), stored};
    }
    /// For a number that the dtype holds exactly.
    static Lowered from_exact(Term exact, DType dtype) {
        if (!is_half(dtype)) return {exact};
        const Opcode pack = dtype == float16 ? Opcode::PackFloat16 : Opcode::PackBFloat16;
        return {exact, exact.apply(pack, uint16)};
    }
    static Lowered rounded(Term computed, DType dtype) {
        return from_stored(from_exact(computed, dtype).stored(dtype), dtype);
    }

    Term stored(DType dtype) const noexcept { return is_half(dtype) ? bits : number; }
    ComplexTerm complex() const noexcept { return {number, imag}; }
};

Lowered lower_cast(const Lowered& value, DType from, DType to) {
    if (from == to) return value;
    if (is_complex(to)) {
        const Term real = value.number.cast(real_dtype(to));
        return Lowered::of(
            {real, is_complex(from) ? value.imag.cast(real.dtype()) : real.literal(0)});
    }
    if (is_complex(from) && to == bool_) return {value.number.cast(to) | value.imag.cast(to)};
    const bool rounds_twice = is_half(to) && real_dtype(from) == float64;
    return Lowered::rounded(
        rounds_twice ? rounded_to_odd(value.number) : value.number.cast(widened(to)), to);
}

Lowered lower_complex(Opcode opcode, const Lowered& a, const Lowered& b, const Lowered& c) {
    switch (opcode) {
        case Opcode::Real: return {a.number};
        case Opcode::Imag: return {a.imag};
        case Opcode::Abs: return {hypot(a.number, a.imag)};
        case Opcode::Equal: return {equal(a.number, b.number) & equal(a.imag, b.imag)};
        case Opcode::NotEqual: return {!(equal(a.number, b.number) & equal(a.imag, b.imag))};
        case Opcode::Select:
            return Lowered::of(
                {select(a.number, b.number, c.number), select(a.number, b.imag, c.imag)});
        default: return Lowered::of(apply_complex(opcode, a.complex(), b.complex()));
    }
}

class ProgramLowering {
public:
    ProgramLowering(const Kernel& kernel, const Program& from, Program& to)
        : kernel_(kernel), from_(from), to_(to) {
        to_.literals = from.literals;
        values_.reserve(from.code.size());
        for (const Instruction& instruction : from.code) {
            values_.push_back(operands_of(instruction).empty() ? leaf(instruction)
                                                               : operation(instruction));
        }
    }

    void give_numbers() {
        for (const ValueId result : from_.results)
            to_.results.push_back(values_[result].number.id());
    }

    void give_stored() {
        for (const ValueId result : from_.results) {
            const DType dtype = from_.code[result].dtype;
            to_.results.push_back(values_[result].stored(dtype).id());
            if (is_complex(dtype)) to_.results.push_back(values_[result].imag.id());
        }
    }

    /// `part_input` counts along the further axis.
    void give_scattered_parts(std::size_t part_input) {
        const Term part(to_, {Opcode::Position, int64, {static_cast<ValueId>(part_input)}});
        const Term position = values_[from_.results[0]].number;
        const Lowered& value = values_[from_.results[1]];
        to_.results = {(position + position + part).id(),
                       select(part.cast(bool_), value.imag, value.number).id()};
    }

private:
    ValueId input_number(ValueId original) const noexcept {
        const auto earlier = kernel_.inputs.begin();
        return static_cast<ValueId>(original + std::count_if(earlier, earlier + original, splits));
    }

    Lowered leaf(Instruction instruction) const {
        const DType dtype = instruction.dtype;
        if (instruction.opcode != Opcode::Load && instruction.opcode != Opcode::Position) {
            instruction.dtype = widened(dtype);
            return Lowered::from_exact({to_, instruction}, dtype);
        }
        instruction.dtype = stored_dtype(dtype);
        instruction.operands[0] = input_number(instruction.operands[0]);
        const Term first(to_, instruction);
        if (!is_complex(dtype)) return Lowered::from_stored(first, dtype);
        ++instruction.operands[0];
        return Lowered::of({first, {to_, instruction}});
    }

    Lowered gather(Term position, ValueId input, DType dtype) const {
        const auto at = [&](Term place) {
            return Term(to_, {Opcode::Gather, stored_dtype(dtype), {place.id(), input}});
        };
        if (!is_complex(dtype)) return Lowered::from_stored(at(position), dtype);
        const Term twice = position + position;
        return Lowered::of({at(twice), at(twice + 1)});
    }

    Lowered operation(const Instruction& instruction) const {
        std::array<Lowered, 3> operands{};
        std::ranges::transform(operands_of(instruction), operands.begin(),
                               [&](ValueId operand) { return values_[operand]; });
        const auto& [a, b, c] = operands;
        const DType from = from_.code[operands_of(instruction).back()].dtype;
        const DType to = instruction.dtype;
        switch (instruction.opcode) {
            case Opcode::Gather: return gather(a.number, input_number(instruction.operands[1]), to);
            case Opcode::Cast: return lower_cast(a, from, to);
            case Opcode::MakeComplex: return Lowered::of({a.number, b.number});
            case Opcode::Bitcast:
                return Lowered::from_stored(a.stored(from).apply(Opcode::Bitcast, stored_dtype(to)),
                                            to);
            default: break;
        }
        if (is_complex(from)) return lower_complex(instruction.opcode, a, b, c);
        return Lowered::rounded(a.number.apply(instruction.opcode, widened(to), b.number, c.number),
                                to);
    }

    const Kernel& kernel_;
    const Program& from_;
    Program& to_;
    std::vector<Lowered> values_;
};

}  // namespace

bool needs_lowering(const Kernel& kernel) noexcept {
    return kernel.kind != KernelKind::Factor && kernel.kind != KernelKind::Fft &&
           std::ranges::any_of(std::array{float16, bfloat16, complex64, complex128},
                               [&](DType dtype) { return uses_dtype(kernel, dtype); });
}

Kernel lowered(const Kernel& kernel) {
    Kernel result;
    result.kind = kernel.kind;
    result.combiner = kernel.combiner;
    result.inputs = lower_parameters(kernel.inputs, gains_axis(kernel));
    result.outputs = lower_parameters(kernel.outputs, false);
    result.scalars = kernel.scalars;
    for (DType& dtype : result.scalars) dtype = widened(dtype);

    ProgramLowering body(kernel, kernel.body, result.body);
    if (gains_axis(kernel)) {
        body.give_scattered_parts(result.inputs.size());
        result.inputs.push_back({int64, Access::Strided, false});
    } else if (kernel.kind == KernelKind::Reduce) {
        body.give_numbers();
    } else {
        body.give_stored();
    }
    ProgramLowering(kernel, kernel.finish, result.finish).give_stored();
    return result;
}

Arguments lowered(const Kernel& kernel, const Arguments& arguments) {
    const bool more_axes = gains_axis(kernel);
    Arguments result{arguments.extents, arguments.reduced_rank,
                     lower_bindings(kernel.inputs, arguments.inputs, more_axes),
                     lower_bindings(kernel.outputs, arguments.outputs, more_axes),
                     arguments.scalars};
    for (std::size_t i = 0; i < kernel.scalars.size(); ++i) {
        const DType dtype = kernel.scalars[i];
        result.scalars[i] = Value{dtype, arguments.scalars[i]}.to(widened(dtype)).bits;
    }
    if (more_axes) {
        result.extents.push_back(2);
        Binding& part = result.inputs.emplace_back();
        part.strides = Dims::filled(arguments.extents.size(), 0);
        part.strides.push_back(1);
    }
    return result;
}

}  // namespace keel::kernels
