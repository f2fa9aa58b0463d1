#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/isa.hpp"
#include "backends/cpu/tile_program.hpp"
#include "base/dtype_traits.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

// Generated code against the compiled loops, which the conformance suite checks against references.

namespace keel::cpu {
namespace {

using kernels::Kernel;
using kernels::Opcode;
using kernels::ValueId;
using Bytes = std::vector<std::byte>;

class Scratch final : public Workspace {
public:
    Result<DeviceSpan> acquire(std::size_t bytes) override {
        lines_.resize((bytes / sizeof(Line)) + 1);
        return DeviceSpan{std::bit_cast<MemoryHandle>(lines_.data()), 0, bytes};
    }

private:
    struct alignas(256) Line {
        std::array<std::byte, 256> bytes;
    };
    std::vector<Line> lines_;
};

std::vector<Loops> loops_with_generators() {
    std::vector<Loops> all;
    for (const Isa isa : {Isa::Avx2, Isa::Avx512}) {
        if (isa <= *highest_allowed_isa()) all.push_back(*load_loops(isa).loops);
    }
    return all;
}

Loops without_generator(Loops loops) {
    loops.generator = nullptr;
    return loops;
}

ValueId emit(Kernel& kernel, Opcode opcode, DType dtype, std::array<ValueId, 3> operands = {}) {
    kernel.body.code.push_back({opcode, dtype, operands});
    return static_cast<ValueId>(kernel.body.code.size() - 1);
}

ValueId load(Kernel& kernel, DType dtype) {
    kernel.inputs.push_back({dtype, kernels::Access::Dense});
    return emit(kernel, Opcode::Load, dtype, {static_cast<ValueId>(kernel.inputs.size() - 1)});
}

ValueId scalar(Kernel& kernel, DType dtype) {
    kernel.scalars.push_back(dtype);
    return emit(kernel, Opcode::Scalar, dtype, {static_cast<ValueId>(kernel.scalars.size() - 1)});
}

void store(Kernel& kernel, ValueId value) {
    kernel.body.results.push_back(value);
    kernel.outputs.push_back({kernel.body.code[value].dtype, kernels::Access::Dense});
}

// A third each of corner cases, of numbers of moderate size, and of any bits.
std::uint64_t draw(DType dtype, std::mt19937_64& random) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    constexpr std::array corners{0.0, -0.0, 1.0, -1.0, 0.5, 2.5, 1e-42, infinity, -infinity, nan};
    const std::uint64_t kind = random() % 3;
    if (kind == 0) return random();
    if (!is_float(dtype)) {
        return kind == 1 ? (random() % 80) - 8
                         : (std::uint64_t{1} << ((8 * width_of(dtype)) - 1)) - (random() % 2);
    }
    const double value = kind == 1 ? std::uniform_real_distribution(-12.0, 12.0)(random)
                                   : corners.at(random() % corners.size());
    return dtype == float64 ? std::bit_cast<std::uint64_t>(value)
                            : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

template <typename T>
void unify_nans(Bytes& bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(T)) {
        T value{};
        std::memcpy(&value, &bytes[at], sizeof(T));
        if (std::isnan(value)) std::fill_n(&bytes[at], sizeof(T), std::byte{0xFF});
    }
}

/// Each output, with the untouched elements before and after it.
std::vector<Bytes> run(const Kernel& kernel, const Loops& loops, std::int64_t count) {
    std::mt19937_64 random(count);
    kernels::Arguments arguments;
    arguments.extents = {count};
    const auto bind = [&](const auto& parameters, std::vector<kernels::Binding>& bindings) {
        std::vector<Bytes> memory;
        for (const kernels::Parameter& parameter : parameters) {
            const auto width = static_cast<std::size_t>(width_of(parameter.dtype));
            Bytes& bytes = memory.emplace_back((count + 32) * width);
            for (std::size_t at = 0; at < bytes.size(); at += width) {
                const std::uint64_t bits = draw(parameter.dtype, random);
                std::memcpy(&bytes[at], &bits, width);
            }
            bindings.push_back({std::bit_cast<MemoryHandle>(bytes.data()),
                                static_cast<std::int64_t>(random() % 16),
                                {1}});
        }
        return memory;
    };
    const std::vector<Bytes> inputs = bind(kernel.inputs, arguments.inputs);
    std::vector<Bytes> outputs = bind(kernel.outputs, arguments.outputs);
    for (const DType dtype : kernel.scalars) arguments.scalars.push_back(draw(dtype, random));

    ThreadPool pool(1);
    Scratch scratch;
    REQUIRE(compile_map(kernel, loops)->run(arguments, pool, scratch).ok());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (kernel.outputs[i].dtype == float32) unify_nans<float>(outputs[i]);
        if (kernel.outputs[i].dtype == float64) unify_nans<double>(outputs[i]);
    }
    return outputs;
}

bool agrees(const Kernel& kernel, const Loops& loops, std::int64_t count) {
    return run(kernel, loops, count) == run(kernel, without_generator(loops), count);
}

std::ptrdiff_t machine_steps(const Kernel& kernel, const Loops& loops) {
    return std::ranges::count_if(compile_tiles(kernel.body, kernel.inputs, loops).steps,
                                 [](const auto& step) { return step.machine != nullptr; });
}

Kernel one_operation(Opcode opcode, DType dtype, DType result) {
    Kernel kernel;
    std::array<ValueId, 3> operands{};
    for (int i = 0; i < traits(opcode).arity; ++i) operands.at(i) = load(kernel, dtype);
    if (opcode == Opcode::Select)
        operands[0] = emit(kernel, Opcode::Less, bool_, {operands[0], operands[1]});
    const ValueId value = emit(kernel, opcode, result, operands);
    store(kernel, result == bool_ ? emit(kernel, Opcode::Cast, dtype, {value}) : value);
    return kernel;
}

std::vector<DType> results_of(Opcode opcode, DType dtype) {
    if (opcode >= Opcode::Equal && opcode <= Opcode::LessEqual) return {bool_};
    if (opcode != Opcode::Cast && opcode != Opcode::Bitcast) return {dtype};
    std::vector<DType> results = width_of(dtype) == 4 ? std::vector{int32, uint32, float32}
                                                      : std::vector{int64, uint64, float64};
    if (opcode == Opcode::Cast) results.push_back(bool_);
    return results;
}

// Many values are alive at once, and bools and functions without machine code cut it up.
Kernel random_kernel(DType dtype, std::mt19937_64& random) {
    using enum Opcode;
    constexpr std::array opcodes{Add,  Subtract, Multiply, Divide, Fma,    Maximum, Negative,
                                 Tanh, Exp,      Sin,      Less,   Select, Or,      Not};
    Kernel kernel;
    std::vector numbers{load(kernel, dtype), load(kernel, dtype), scalar(kernel, dtype)};
    std::vector bools{emit(kernel, LessEqual, bool_, {numbers[0], numbers[1]})};
    const auto any = [&](const auto& items) { return items[random() % items.size()]; };
    for (std::uint64_t left = 1 + (random() % 150); left > 0; --left) {
        if (random() % 8 == 0)
            numbers.push_back((random() % 2 == 0 ? load : scalar)(kernel, dtype));
        const Opcode opcode = any(opcodes);
        const bool is_logic = opcode == Or || opcode == Not;
        std::array<ValueId, 3> operands{};
        for (int i = 0; i < traits(opcode).arity; ++i) {
            operands.at(i) = any(is_logic || (opcode == Select && i == 0) ? bools : numbers);
        }
        const bool gives_bool = is_logic || opcode == Less;
        (gives_bool ? bools : numbers)
            .push_back(emit(kernel, opcode, gives_bool ? bool_ : dtype, operands));
    }
    store(kernel, numbers.back());
    for (std::uint64_t more = random() % 2 * 20; more > 0; --more) store(kernel, any(numbers));
    return simplified(kernel);
}

// Every term is computed before the first is added.
Kernel many_products(int terms) {
    Kernel kernel;
    const ValueId x = load(kernel, float32);
    std::vector<ValueId> products(terms);
    for (ValueId& product : products) {
        product = emit(kernel, Opcode::Multiply, float32, {x, scalar(kernel, float32)});
    }
    ValueId sum = x;
    for (const ValueId product : products) sum = emit(kernel, Opcode::Add, float32, {sum, product});
    store(kernel, sum);
    return kernel;
}

TEST_CASE("machine code gives the bits of the compiled loops for every opcode that it covers") {
    for (const Loops& loops : loops_with_generators()) {
        int covered = 0;
        for (const kernels::OpcodeTraits& entry : kernels::opcode_table) {
            for (const DType dtype : {int32, uint32, float32, int64, uint64, float64}) {
                for (const DType result : results_of(entry.opcode, dtype)) {
                    if (!loops.generator->covers(entry.opcode, dtype, result)) continue;
                    CAPTURE(entry.name, dtype, result);
                    const Kernel kernel = one_operation(entry.opcode, dtype, result);
                    CHECK(machine_steps(kernel, loops) == 1);
                    CHECK(agrees(kernel, loops, 3001));
                    ++covered;
                }
            }
        }
        CHECK(covered > 140);
    }
}

TEST_CASE("machine code writes exactly its elements, at any length and alignment") {
    for (const Loops& loops : loops_with_generators()) {
        for (const DType dtype : {float32, float64}) {
            for (std::int64_t count = 1; count < 200; ++count) {
                CAPTURE(dtype, count);
                CHECK(agrees(one_operation(Opcode::Subtract, dtype, dtype), loops, count));
            }
        }
    }
}

TEST_CASE("machine code gives the bits of the compiled loops for random programs") {
    for (const Loops& loops : loops_with_generators()) {
        for (std::uint64_t seed = 0; seed < 300; ++seed) {
            CAPTURE(seed);
            std::mt19937_64 random(seed);
            const Kernel kernel = random_kernel(seed % 2 == 0 ? float32 : float64, random);
            CHECK(agrees(kernel, loops, static_cast<std::int64_t>(1 + (random() % 1200))));
        }
    }
}

TEST_CASE("a program that has no registers for two vectors at a time is cut into several loops") {
    int registers = 16;  // AVX2 comes first, and AVX-512 has twice as many.
    for (const Loops& loops : loops_with_generators()) {
        // Each product is alive, and so is x. One more register holds a scalar.
        const int most = (registers / 2) - 2;
        registers *= 2;
        CHECK(machine_steps(many_products(most), loops) == 1);
        CHECK(machine_steps(many_products(most + 1), loops) > 1);
        for (int terms = 1; terms <= 40; ++terms) CHECK(agrees(many_products(terms), loops, 700));
    }
}

TEST_CASE("where the system refuses machine code, the compiled loops run") {
    for (const Loops& loops : loops_with_generators()) {
        Generator refused = *loops.generator;
        refused.generate = [](const Passage&) { return std::unique_ptr<MachineLoop>(); };
        Loops hardened = loops;
        hardened.generator = &refused;
        const Kernel kernel = many_products(5);
        CHECK(machine_steps(kernel, hardened) == 0);
        CHECK(run(kernel, hardened, 1000) == run(kernel, loops, 1000));
    }
}

}  // namespace
}  // namespace keel::cpu
