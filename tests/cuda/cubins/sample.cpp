#include "cuda/cubins/sample.hpp"

#include "base/dtype_traits.hpp"
#include "kernels/lowering/lowering.hpp"
#include "kernels/opcode.hpp"
#include "kernels/source/generator.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace keel::kernels::sample {
namespace {

constexpr std::array dtypes{bool_,  int8,   int16,  int32,   int64,  uint8,
                            uint16, uint32, uint64, float32, float64};
constexpr std::int64_t far = std::int64_t{1} << 33;

ValueId add(Program& program, Instruction instruction) {
    program.code.push_back(instruction);
    return static_cast<ValueId>(program.code.size() - 1);
}

void add_output(Kernel& kernel, Instruction instruction) {
    kernel.body.results.push_back(add(kernel.body, instruction));
    kernel.outputs.push_back({instruction.dtype, Access::Dense});
}

/// Its first values are the loads of its inputs.
Kernel loading(const std::vector<DType>& inputs, Access access = Access::Dense) {
    Kernel kernel;
    for (const DType dtype : inputs) {
        add(kernel.body, {Opcode::Load, dtype, {static_cast<ValueId>(kernel.inputs.size())}});
        kernel.inputs.push_back({dtype, access});
    }
    return kernel;
}

/// All inputs have these strides, and the outputs are dense over the axes that are kept.
Launch over(const Kernel& kernel, const Dims& extents, const Dims& strides,
            std::size_t reduced_rank = 0) {
    Dims dense = Dims::filled(extents.size(), 0);
    std::int64_t step = 1;
    for (std::size_t axis = extents.size() - reduced_rank; axis-- > 0;) {
        dense[axis] = std::exchange(step, step * extents[axis]);
    }
    return {kernel,
            {extents, reduced_rank, std::vector(kernel.inputs.size(), Binding{{}, 0, strides}),
             std::vector(kernel.outputs.size(), Binding{{}, 0, dense}),
             std::vector<std::uint64_t>(kernel.scalars.size())}};
}

bool takes(const OpcodeTraits& opcode, DType dtype) {
    if (is_float(dtype)) return (opcode.takes & OpcodeTraits::Floats) != 0;
    return (opcode.takes & (dtype == bool_ ? OpcodeTraits::Bools : OpcodeTraits::Integers)) != 0;
}

// Several to a kernel, as they are when fused.
void add_arithmetic(std::vector<Launch>& launches, DType dtype) {
    const Kernel empty = loading({dtype, dtype, dtype});
    Kernel kernel = empty;
    for (const OpcodeTraits& opcode : opcode_table) {
        const bool is_arithmetic =
            (opcode.opcode >= Opcode::Add && opcode.opcode <= Opcode::Erf) ||
            (opcode.opcode >= Opcode::Erfc && opcode.opcode <= Opcode::Rsqrt);
        if (!is_arithmetic || !takes(opcode, dtype)) continue;
        const bool tests = opcode.opcode >= Opcode::SignBit && opcode.opcode <= Opcode::LessEqual;
        Instruction instruction{opcode.opcode, tests ? bool_ : dtype};
        for (int i = 0; i < opcode.arity; ++i) instruction.operands.at(i) = static_cast<ValueId>(i);
        add_output(kernel, instruction);
        if (kernel.outputs.size() == 8)
            launches.push_back(over(std::exchange(kernel, empty), 999, 1));
    }
    if (!kernel.outputs.empty()) launches.push_back(over(kernel, 999, 1));
}

Launch casts_and_choice(DType dtype) {
    Kernel kernel = loading({dtype, bool_});
    kernel.scalars = {dtype};
    for (const DType to : dtypes) add_output(kernel, {Opcode::Cast, to, {0}});
    add_output(kernel, {Opcode::Select, dtype, {1, 0, add(kernel.body, {Opcode::Scalar, dtype})}});
    return over(kernel, 999, 1);
}

Launch random_bits(DType dtype) {
    Kernel kernel;
    kernel.inputs = {{int64, Access::Strided, false}};
    kernel.scalars = {uint64};
    const ValueId key = add(kernel.body, {Opcode::Scalar, uint64});
    const ValueId position = add(kernel.body, {Opcode::Position, int64});
    const ValueId place = add(kernel.body, {Opcode::Cast, uint64, {position}});
    add_output(kernel, {Opcode::RandomBits, dtype, {key, place}});
    return over(kernel, {30, 40}, {50, 1});
}

Kernel copy(DType dtype) {
    Kernel kernel = loading({dtype}, Access::Strided);
    kernel.body.results = {0};
    kernel.outputs = {{dtype, Access::Dense}};
    return kernel;
}

Kernel reduce(Combiner combiner, DType dtype) {
    Kernel kernel = copy(dtype);
    kernel.kind = KernelKind::Reduce;
    kernel.combiner = combiner;
    if (gives_place(combiner)) kernel.outputs[0].dtype = int64;
    kernel.finish = {{{Opcode::Reduced, kernel.outputs[0].dtype}}, {0}};
    return kernel;
}

// Rows that are long enough for a second pass.
void add_reductions(std::vector<Launch>& launches) {
    using enum Combiner;
    constexpr std::int64_t length = 100'000;
    for (const auto& [combiner, dtype] :
         std::to_array<std::pair<Combiner, DType>>({{Sum, float32},
                                                    {Sum, float64},
                                                    {Sum, int64},
                                                    {Product, uint64},
                                                    {Product, int32},
                                                    {Min, bool_},
                                                    {Min, int16},
                                                    {Max, uint8},
                                                    {Max, uint32},
                                                    {ArgMin, float64},
                                                    {ArgMin, int8},
                                                    {ArgMax, float32},
                                                    {ArgMax, uint16}})) {
        launches.push_back(over(reduce(combiner, dtype), {70, length}, {length, 1}, 1));
        launches.push_back(over(reduce(combiner, dtype), {70, length}, {1, 70}, 1));
    }
    launches.push_back(over(reduce(ArgMax, float32), {3, far}, {far, 1}, 1));
    launches.push_back(over(reduce(Sum, float32), {5, 6, 7, 8}, {8, 1000, 100'000, 1}, 2));
}

// A gather, a function and a cast, as lowering leaves them.
Launch lowered_map(DType dtype, Opcode function) {
    Kernel kernel = loading({int64, float64, dtype});
    kernel.inputs.push_back({dtype, Access::Indexed});
    const ValueId picked = add(kernel.body, {Opcode::Gather, dtype, {0, 3}});
    const ValueId cast = add(kernel.body, {Opcode::Cast, dtype, {1}});
    const ValueId product = add(kernel.body, {Opcode::Multiply, dtype, {picked, cast}});
    const ValueId sum = add(kernel.body, {Opcode::Add, dtype, {2, product}});
    add_output(kernel, {function, dtype, {sum}});
    const Launch launch = over(kernel, 999, 1);
    return {lowered(kernel), lowered(kernel, launch.arguments)};
}

// Rows that are long enough for every sort of pass.
Launch along_rows(KernelKind kind, Combiner combiner, DType dtype, DType result,
                  const Dims& strides) {
    Kernel kernel = copy(dtype);
    kernel.kind = kind;
    kernel.combiner = combiner;
    kernel.outputs[0].dtype = result;
    Launch launch = over(kernel, {70, 100'000}, strides);
    launch.arguments.reduced_rank = 1;
    return launch;
}

Launch scatter(Combiner combiner, DType dtype, std::int64_t size = 1000) {
    Kernel kernel = loading({int64, dtype});
    kernel.kind = KernelKind::Scatter;
    kernel.combiner = combiner;
    kernel.body.results = {0, 1};
    kernel.outputs = {{dtype, Access::Indexed}};
    Launch launch = over(kernel, 999, 1);
    launch.arguments.outputs[0] = {{}, 0, 0, size};
    return launch;
}

void add_level_two(std::vector<Launch>& launches) {
    using enum Combiner;
    const Dims along{100'000, 1};
    const Dims across{1, 70};
    launches.insert(launches.end(),
                    {lowered_map(float16, Opcode::Exp), lowered_map(bfloat16, Opcode::Tanh),
                     lowered_map(complex64, Opcode::Asin), lowered_map(complex128, Opcode::Sqrt),
                     along_rows(KernelKind::Scan, Sum, float32, float32, along),
                     along_rows(KernelKind::Scan, Product, int64, int64, across),
                     along_rows(KernelKind::Sort, Sum, uint32, uint32, along),
                     along_rows(KernelKind::Sort, Sum, uint64, int64, across),
                     scatter(Sum, float32), scatter(Sum, float64), scatter(Sum, int64),
                     scatter(Sum, int8), scatter(Min, float64), scatter(Max, uint16),
                     scatter(Only, bool_), scatter(Last, float32), scatter(Last, int16, far)});
}

// Each combination uses the one before, and the last is also stored for each row.
Launch chain_of_rows(DType dtype, const Dims& extents, const Dims& strides) {
    Kernel kernel = loading({dtype}, Access::Strided);
    kernel.kind = KernelKind::Rows;
    ValueId value = 0;
    ValueId total = 0;
    for (const Opcode opcode :
         {Opcode::RowSum, Opcode::RowProduct, Opcode::RowMin, Opcode::RowMax}) {
        total = add(kernel.body, {opcode, dtype, {value}});
        value = add(kernel.body, {Opcode::Subtract, dtype, {value, total}});
    }
    kernel.body.results = {value, total};
    kernel.outputs = {{dtype, Access::Dense}, {dtype, Access::PerRow}};
    Launch launch = over(kernel, extents, strides);
    launch.arguments.reduced_rank = 1;
    launch.arguments.outputs[1].strides = {1, 0};
    return launch;
}

Launch product(DType dtype, std::int64_t batch, std::int64_t m, Access right) {
    constexpr std::int64_t n = 100;
    constexpr std::int64_t k = 90;
    Kernel kernel;
    kernel.kind = KernelKind::Gemm;
    kernel.inputs = {{dtype, Access::RowMajor}, {dtype, right}};
    kernel.outputs = {{dtype, Access::Dense}};
    const Dims b = right == Access::RowMajor ? Dims{k * n, 0, 1, n} : Dims{k * n, 0, k, 1};
    return {kernel,
            {{batch, m, n, k},
             0,
             {{{}, 0, {m * k, k, 0, 1}}, {{}, 0, b}},
             {{{}, 0, {m * n, n, 1, 0}}},
             {}}};
}

// More sizes and strides than a launch has room for.
Launch many_operands() {
    constexpr std::size_t rank = 32;
    Kernel kernel = loading(std::vector(31, float32), Access::Strided);
    ValueId total = 0;
    for (ValueId i = 1; i < 31; ++i) total = add(kernel.body, {Opcode::Add, float32, {total, i}});
    add_output(kernel, {Opcode::Negative, float32, {total}});
    return over(kernel, Dims::filled(rank, 2), Dims::filled(rank, 3));
}

}  // namespace

Launch contiguous_map() {
    Kernel kernel = loading({float32, float32, float32});
    add_output(kernel,
               {Opcode::Add, float32, {add(kernel.body, {Opcode::Multiply, float32, {0, 1}}), 2}});
    return over(kernel, 1'000'003, 1);
}

Launch sum_of_rows() {
    return over(reduce(Combiner::Sum, float32), {100, 1000}, {1000, 1}, 1);
}

Launch softmax() {
    Kernel kernel = loading({float32});
    kernel.kind = KernelKind::Rows;
    const ValueId greatest = add(kernel.body, {Opcode::RowMax, float32, {0}});
    const ValueId shifted = add(kernel.body, {Opcode::Subtract, float32, {0, greatest}});
    const ValueId power = add(kernel.body, {Opcode::Exp, float32, {shifted}});
    const ValueId total = add(kernel.body, {Opcode::RowSum, float32, {power}});
    add_output(kernel, {Opcode::Divide, float32, {power, total}});
    Launch launch = over(kernel, {100, 1000}, {1000, 1});
    launch.arguments.reduced_rank = 1;
    return launch;
}

std::vector<Launch> everything() {
    std::vector<Launch> launches{random_bits(uint32), random_bits(uint64), many_operands(),
                                 over(copy(float32), {3, far}, {far + 1, 2})};
    for (const DType dtype : dtypes) {
        add_arithmetic(launches, dtype);
        launches.push_back(casts_and_choice(dtype));
    }
    for (const DType dtype : {uint8, int16, float32, float64}) {
        launches.push_back(over(copy(dtype), {100, 200}, {1, 100}));
    }
    add_reductions(launches);
    add_level_two(launches);
    launches.insert(launches.end(), {softmax(), chain_of_rows(int8, {70, 33}, {40, 1}),
                                     chain_of_rows(float64, {70, 100'000}, {100'000, 1}),
                                     chain_of_rows(float32, {3, far + 1}, {1, 3})});
    for (const DType dtype : {float32, float64, uint32, uint64}) {
        launches.push_back(product(dtype, 3, 80, Access::RowMajor));
        launches.push_back(product(dtype, 3, 2, Access::ColumnMajor));
    }
    launches.push_back(product(float32, 1 << 20, 80, Access::ColumnMajor));
    return launches;
}

std::vector<std::string> sources_of(const Launch& launch) {
    const source::Target target{.dialect = source::cuda_dialect(),
                                .compute_units = 100,
                                .max_group_size = 1024,
                                .local_memory_bytes = std::size_t{48} << 10,
                                .max_argument_bytes = 4096};
    const std::vector<source::Pass> passes =
        *source::plan(launch.kernel, launch.arguments, target,
                      [](std::size_t) -> Result<source::Temporary> { return source::Temporary{}; });
    std::vector<std::string> sources;
    sources.reserve(passes.size());
    for (const source::Pass& pass : passes) {
        sources.push_back(source::generate(launch.kernel, pass.variant, target));
    }
    return sources;
}

}  // namespace keel::kernels::sample
