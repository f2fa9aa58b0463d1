#include "kernels/source/generator.hpp"
#include "support/catch.hpp"

#include <keel/kernel.hpp>

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

// How launches are planned. That the code computes the right values is the conformance suite's job.

namespace keel::kernels::source {
namespace {

using Catch::Matchers::ContainsSubstring;

Target gpu() {
    return {.dialect = opencl_dialect(), .compute_units = 10};
}

Kernel unary(Opcode opcode, DType dtype, Access access = Access::Strided) {
    Kernel kernel;
    kernel.inputs = {{dtype, access}};
    kernel.outputs = {{dtype, Access::Dense}};
    kernel.body = {{{Opcode::Load, dtype, {0}}, {opcode, dtype, {0}}}, {1}};
    return kernel;
}

Kernel reduce(Combiner combiner, DType dtype = float32) {
    Kernel kernel = unary(Opcode::Abs, dtype);
    kernel.kind = KernelKind::Reduce;
    kernel.combiner = combiner;
    kernel.outputs[0].dtype = gives_place(combiner) ? int64 : dtype;
    kernel.finish = {{{Opcode::Reduced, kernel.outputs[0].dtype}}, {0}};
    return kernel;
}

Kernel gemm() {
    Kernel kernel;
    kernel.kind = KernelKind::Gemm;
    kernel.inputs = {{uint32, Access::RowMajor}, {uint32, Access::RowMajor}};
    kernel.outputs = {{uint32, Access::Dense}};
    return kernel;
}

/// One input, and a dense output over the axes that are kept.
Arguments over(const Dims& extents, const Dims& strides, std::int64_t offset = 0,
               std::size_t reduced_rank = 0) {
    Dims dense = Dims::filled(extents.size(), 0);
    std::int64_t step = 1;
    for (std::size_t axis = extents.size() - reduced_rank; axis-- > 0;) {
        dense[axis] = std::exchange(step, step * extents[axis]);
    }
    return {extents, reduced_rank, {{{}, offset, strides}}, {{{}, 0, dense}}, {}};
}

Arguments product(std::int64_t m, std::int64_t n, std::int64_t k) {
    return {{m, n, k}, 0, {{{}, 0, {k, 0, 1}}, {{}, 0, {0, 1, n}}}, {{{}, 0, {n, 1, 0}}}, {}};
}

struct Planned {
    std::vector<Pass> passes;
    std::size_t borrowed = 0;

    const Variant& variant() const { return passes.front().variant; }
};

Planned planned(const Kernel& kernel, const Arguments& arguments, const Target& target = gpu()) {
    Planned result;
    result.passes = *plan(kernel, arguments, target, [&](std::size_t bytes) -> Result<Temporary> {
        result.borrowed += bytes;
        return Temporary{};
    });
    return result;
}

std::string source_of(const Kernel& kernel, const Arguments& arguments, const Target& target) {
    return generate(kernel, planned(kernel, arguments, target).variant(), target);
}

TEST_CASE("a map moves 16 bytes at a time only where they are aligned") {
    const auto lanes = [](DType dtype, const Arguments& arguments) {
        return int{planned(unary(Opcode::Abs, dtype), arguments).variant().lanes};
    };
    CHECK(lanes(float32, over(1001, 1)) == 4);
    CHECK(lanes(float64, over(1001, 1)) == 2);
    CHECK(lanes(float32, over(1001, 1, 3)) == 1);
    CHECK(lanes(float32, over({5, 8}, {12, 1})) == 4);
    CHECK(lanes(float32, over({5, 8}, {13, 1})) == 1);
    CHECK(lanes(float32, over({5, 6}, {12, 1})) == 1);
}

TEST_CASE("a GPU's grid follows its size, and a CPU's the work") {
    const Kernel kernel = unary(Opcode::Abs, float32, Access::Dense);
    const Pass on_gpu = planned(kernel, over(1 << 24, 1)).passes.front();
    CHECK(on_gpu.variant.loops);
    CHECK(on_gpu.groups == planned(kernel, over(1 << 28, 1)).passes.front().groups);

    Target cpu = gpu();
    cpu.is_cpu = true;
    const Pass on_cpu = planned(kernel, over(1 << 24, 1), cpu).passes.front();
    CHECK_FALSE(on_cpu.variant.loops);
    CHECK(on_cpu.groups * on_cpu.group_size == 1 << 24);
    CHECK(planned(kernel, over(std::int64_t{1} << 33, 1), cpu).variant().loops);
}

TEST_CASE("short rows share a group, and a long one is taken in turns, in one pass") {
    Kernel kernel = unary(Opcode::RowSum, float32);
    kernel.kind = KernelKind::Rows;
    kernel.outputs[0].access = Access::PerRow;
    const auto rows_of = [&](std::int64_t length) {
        const Planned result = planned(kernel, over({256, length}, {length, 1}, 0, 1));
        CHECK(result.passes.size() == 1);
        CHECK(result.borrowed == 0);
        return std::pair(result.variant().strategy, result.passes.front().groups);
    };
    using Expected = std::pair<Strategy, std::size_t>;
    CHECK(rows_of(3) == Expected{Strategy::RowsAtOnce, 1});
    CHECK(rows_of(100) == Expected{Strategy::RowsAtOnce, 32});
    CHECK(rows_of(1024) == Expected{Strategy::RowsAtOnce, 256});
    CHECK(rows_of(1'000'000) == Expected{Strategy::RowsInTurns, 256});

    CHECK(prefers_rows(gpu(), 1, 1000));
    CHECK(prefers_rows(gpu(), 256, 1'000'000));
    CHECK_FALSE(prefers_rows(gpu(), 3, 1'000'000));
}

TEST_CASE("indices have 64 bits only where 32 would not do") {
    constexpr std::int64_t beyond = std::int64_t{1} << 31;
    const Kernel kernel = unary(Opcode::Abs, uint8);
    CHECK_FALSE(planned(kernel, over(2'000'000'000, 1)).variant().wide);
    CHECK(planned(kernel, over(beyond, 0)).variant().wide);
    CHECK(planned(kernel, over(4, 1, beyond)).variant().wide);
    CHECK(planned(kernel, over(3, beyond / 2)).variant().wide);
    CHECK(planned(kernel, over(3, -beyond / 2, beyond)).variant().wide);
    CHECK(planned(reduce(Combiner::Sum), over({65'536, 65'536}, {0, 1}, 0, 1)).variant().wide);
    CHECK_FALSE(planned(gemm(), product(4096, 4096, 4096)).variant().wide);
    CHECK(planned(gemm(), product(65'536, 65'536, 8)).variant().wide);
}

TEST_CASE("the strategy follows the strides") {
    const auto strategy = [](const Kernel& kernel, const Arguments& arguments) {
        return planned(kernel, arguments).variant().strategy;
    };
    const Kernel map = unary(Opcode::Abs, float32);
    CHECK(strategy(map, over({100, 200}, {1, 100})) == Strategy::MapInTiles);
    CHECK(strategy(map, over({100, 200}, {300, 1})) == Strategy::MapInOrder);
    CHECK(strategy(map, over({100, 200}, {1, 0})) == Strategy::MapInOrder);
    const Kernel sum = reduce(Combiner::Sum);
    CHECK(strategy(sum, over({100, 200}, {200, 1}, 0, 1)) == Strategy::ReduceAlong);
    CHECK(strategy(sum, over({100, 200}, {1, 100}, 0, 1)) == Strategy::ReduceAcross);
    CHECK(strategy(gemm(), product(100, 100, 100)) == Strategy::GemmInTiles);
    CHECK(strategy(gemm(), product(100, 1, 100)) == Strategy::ReduceAlong);
    CHECK(strategy(gemm(), product(1, 100, 100)) == Strategy::ReduceAcross);
}

TEST_CASE("changing sizes and offsets call for few variants") {
    std::set<Variant> maps;
    std::set<Variant> sums;
    for (std::int64_t size = 2; size < 1'000'000'000; size += size / 3 + 1) {
        maps.insert(planned(unary(Opcode::Abs, float32), over(size, 1, size % 7)).variant());
        for (const Pass& pass : planned(reduce(Combiner::Sum), over(size, 1, size % 7, 1)).passes) {
            sums.insert(pass.variant);
        }
    }
    CHECK(maps.size() == 2);
    CHECK(sums.size() == 3);
}

TEST_CASE("a reduction takes further passes only for long rows, and little memory") {
    const Kernel sum = reduce(Combiner::Sum);
    const Planned short_rows = planned(sum, over({100'000, 100}, {100, 1}, 0, 1));
    CHECK(short_rows.passes.size() == 1);
    CHECK(short_rows.borrowed == 0);

    constexpr std::size_t bytes = sizeof(float) << 24;
    const Planned one_row = planned(sum, over(1 << 24, 1, 0, 1));
    CHECK(one_row.passes.size() == 2);
    CHECK(one_row.borrowed < bytes / 1000);
    CHECK(planned(sum, over({4096, 4096}, {1, 4096}, 0, 1)).borrowed < bytes / 100);
}

TEST_CASE("a failure to lend memory fails the plan") {
    const auto passes = plan(reduce(Combiner::Sum), over(1 << 24, 1, 0, 1), gpu(),
                             [](std::size_t /*bytes*/) -> Result<Temporary> {
                                 return Status(StatusCode::OutOfMemory, "none left");
                             });
    CHECK(passes.status().message() == "none left");
}

TEST_CASE("groups fit a small device") {
    Target small = gpu();
    small.max_group_size = 48;
    const auto threads = [&](const Kernel& kernel, const Arguments& arguments) {
        return planned(kernel, arguments, small).passes.front().group_size;
    };
    CHECK(threads(unary(Opcode::Abs, float32), over(1000, 1)) == 32);
    CHECK(threads(gemm(), product(100, 100, 100)) == 16);

    small.local_memory_bytes = 1024;
    CHECK(threads(reduce(Combiner::ArgMax, float64), over(1000, 1, 0, 1)) == 8);
    CHECK(planned(unary(Opcode::Abs, float32), over({100, 200}, {1, 100}), small)
              .variant()
              .strategy == Strategy::MapInOrder);
}

TEST_CASE("sizes and strides move to a table when there are too many") {
    Target target = gpu();
    target.max_argument_bytes = 256;
    const Kernel kernel = unary(Opcode::Abs, float32);
    CHECK(planned(kernel, over({3, 3}, {1, 5}), target).passes.front().table.empty());

    const Planned deep = planned(kernel, over(Dims::filled(20, 2), Dims::filled(20, 3)), target);
    CHECK(deep.passes.front().arguments.size() == 4);
    CHECK(deep.borrowed == deep.passes.front().table.size() * sizeof(std::int64_t));
    CHECK(deep.borrowed > 256);
}

TEST_CASE("float32 code names float64 only to round a division correctly") {
    Target target = gpu();
    const auto mentions_double = [&](Opcode opcode) {
        const std::string text = source_of(unary(opcode, float32), over(100, 1), target);
        return text.find("double") != std::string::npos || text.find("f64") != std::string::npos;
    };
    CHECK_FALSE(mentions_double(Opcode::Sqrt));
    CHECK_FALSE(mentions_double(Opcode::FloorDivide));
    target.divides_in_float64 = true;
    CHECK(mentions_double(Opcode::Sqrt));
    CHECK(mentions_double(Opcode::FloorDivide));
    CHECK_FALSE(mentions_double(Opcode::Exp));
}

TEST_CASE("generated code forbids contraction") {
    CHECK_THAT(source_of(unary(Opcode::Abs, float32), over(100, 1), gpu()),
               ContainsSubstring("FP_CONTRACT OFF"));
}

}  // namespace
}  // namespace keel::kernels::source
