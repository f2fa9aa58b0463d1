#include "backends/cpu/rows.hpp"

#include "backends/cpu/host_memory.hpp"
#include "backends/cpu/rows_program.hpp"
#include "backends/cpu/tile_interpreter.hpp"
#include "backends/cpu/tiling.hpp"
#include "backends/cpu/worker_memory.hpp"
#include "base/dtype_traits.hpp"
#include "base/layout.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

// Threads share the rows. Each takes its own in blocks that stay in the cache, and runs all the
// stages of the kernel on one block before it goes on to the next. What is computed once for each
// row, before any point or after all of them, is done for a band of many blocks at once.

namespace keel::cpu {
namespace {

using kernels::Arguments;
using kernels::Binding;

// Longer rows have tiles to themselves, in which a per-row value is a scalar.
constexpr std::int64_t short_row = 128;
// Machine code needs no tiles, and takes rows one by one from a shorter length on.
constexpr std::int64_t longest_stacked_direct = 31;
// A row this short would not fill a vector, so vectors lie across the rows to fold them.
constexpr std::int64_t longest_folded_across = std::int64_t{2} * max_folded_rows;
constexpr std::int64_t least_band_rows = 128;

/// The sizes of one launch.
struct Geometry {
    AxisRange kept;
    AxisRange row;
    std::int64_t length = 0;
    std::int64_t block_rows = 0;
    std::int64_t band_rows = 0;

    std::int64_t bytes_of(const RowsProgram::Buffer& buffer) const noexcept {
        // Machine code that begins a sum may write a vector beyond the last row.
        constexpr std::int64_t vector = 64;
        const std::int64_t elements = buffer.per_row ? band_rows : block_rows * length;
        return round_up(elements * buffer.width, vector) + vector;
    }
    /// For a block's terms of any dtype, transposed.
    std::int64_t transposed_bytes() const noexcept {
        return length <= longest_folded_across ? round_up(block_rows * length * 8, 64) : 0;
    }
};

// The last stage's program, if all that it writes is an output too large to stay in the cache.
const TileProgram* find_bypassing(const RowsProgram& program, const Geometry& geometry,
                                  const Arguments& arguments) noexcept {
    constexpr std::int64_t least_row_bytes = 1024;
    const TileProgram& last = program.stages.back().along_row;
    if (last.outputs.size() != 1) return nullptr;
    const std::int64_t width = last.outputs[0].width;
    const Binding& output =
        arguments.outputs[program.stages.back().points.results[0] - arguments.inputs.size()];
    const bool pays = element_count(arguments.extents) * width >= too_large_for_cache() &&
                      geometry.row.rank() == 1 && output.strides.back() == 1 &&
                      geometry.length * width >= least_row_bytes;
    return pays ? &last : nullptr;
}

/// Runs blocks on one thread. It shares no cache line with its neighbours.
class alignas(128) Worker {
public:
    /// Apart from what its interpreters need, which comes after that.
    static std::int64_t buffer_bytes(const RowsProgram& program, const Geometry& geometry) {
        std::int64_t bytes = geometry.transposed_bytes();
        for (const RowsProgram::Buffer& buffer : program.buffers)
            bytes += geometry.bytes_of(buffer);
        return bytes;
    }

    Worker(const RowsProgram& program, const Geometry& geometry, const Arguments& arguments,
           std::byte* memory)
        : program_(program),
          geometry_(geometry),
          bypassing_(find_bypassing(program, geometry, arguments)),
          operands_{arguments.extents, 0, {}, arguments.outputs, arguments.scalars},
          point_(Dims::filled(arguments.extents.size(), 0)),
          transposed_(memory),
          tiles_(memory + geometry.transposed_bytes()) {
        std::vector<Binding>& all = operands_.inputs;
        constexpr std::size_t padding = 2;
        all.reserve(arguments.inputs.size() + arguments.outputs.size() + program.buffers.size() +
                    padding);
        all.insert(all.end(), arguments.inputs.begin(), arguments.inputs.end());
        all.insert(all.end(), arguments.outputs.begin(), arguments.outputs.end());
        operands_.outputs.reserve(all.capacity());

        const Dims by_point = dense_layout(arguments.extents).strides;
        Dims by_row = by_point;
        for (std::int64_t& stride : by_row) stride /= geometry.length;
        for (const RowsProgram::Buffer& buffer : program.buffers) {
            all.push_back(
                {std::bit_cast<MemoryHandle>(tiles_), 0, buffer.per_row ? by_row : by_point});
            tiles_ += geometry.bytes_of(buffer);
        }
    }

    void run(Interval rows) noexcept {
        for (band_ = rows.begin; band_ < rows.end; band_ += geometry_.band_rows) {
            run_band({band_, std::min(rows.end, band_ + geometry_.band_rows)});
        }
        if (bypassing_ != nullptr) bypassing_->outputs[0].copy.fence();
    }

private:
    void run_band(Interval band) noexcept {
        std::span stages = program_.stages;
        const RowsProgram::Stage& last = stages.back();
        const bool ends_with_rows =
            stages.size() > 1 && last.points.results.empty() && last.folds.empty();
        if (ends_with_rows) stages = stages.first(stages.size() - 1);

        start_buffers_at(band.begin);
        run_map(stages.front().rows, geometry_.kept, band);
        for (std::int64_t first = band.begin; first < band.end; first += geometry_.block_rows) {
            const Interval block{first, std::min(band.end, first + geometry_.block_rows)};
            for (const RowsProgram::Stage& stage : stages) {
                start_buffers_at(block.begin);
                if (&stage != &stages.front()) run_map(stage.rows, geometry_.kept, block);
                run_points(stage, block);
            }
        }
        start_buffers_at(band.begin);
        if (ends_with_rows) run_map(last.rows, geometry_.kept, band);
    }

    void run_points(const RowsProgram::Stage& stage, Interval block) noexcept {
        const Interval points{block.begin * geometry_.length, block.end * geometry_.length};
        bind_results(stage.points);
        const bool is_direct = geometry_.length > longest_stacked_direct &&
                               geometry_.kept.rank() > 0 && geometry_.row.rank() == 1 &&
                               stage.direct.suits(operands_);
        if (is_direct) {
            stage.direct.run(operands_, points, &stage.along_row == bypassing_);
        } else if (geometry_.length <= short_row) {
            run_map(stage.points, {0, geometry_.row.last}, points);
        } else {
            run_row_by_row(stage, block);
        }
        for (const RowsProgram::Fold& fold : stage.folds) {
            const int done = is_direct && fold.result
                                 ? stage.direct.program().outputs[*fold.result].terms_per_element
                                 : 1;
            run_fold(fold, block, divide_rounding_up(geometry_.length, done));
        }
    }

    // A buffer has the strides of a whole array, of which it holds only the band or the block.
    void start_buffers_at(std::int64_t block) noexcept {
        for (const RowsProgram::Buffer& buffer : program_.buffers) {
            operands_.inputs[buffer.operand].offset =
                buffer.per_row ? -band_ : -block * geometry_.length;
        }
    }

    void bind_results(const RowsProgram::Map& map) noexcept {
        operands_.outputs.clear();
        for (const std::size_t operand : map.results) {
            operands_.outputs.push_back(operands_.inputs[operand]);
        }
    }

    void run_tiles(const TileProgram& program, AxisRange axes, Interval interval) noexcept {
        TileInterpreter interpreter(program, operands_, TileAxes::innermost(axes), interval.size(),
                                    tiles_);
        interpreter.bypass_cache(&program == bypassing_);
        for_each_tile(operands_.extents, axes, interval, {program.tile_size}, point_,
                      [&](const Tile& tile, std::int64_t) { interpreter.run_and_store(tile); });
    }

    void run_map(const RowsProgram::Map& map, AxisRange axes, Interval interval) noexcept {
        if (map.results.empty()) return;
        bind_results(map);
        run_tiles(map.tiles, axes, interval);
    }

    void run_row_by_row(const RowsProgram::Stage& stage, Interval block) noexcept {
        if (stage.points.results.empty()) return;
        for (std::int64_t row = block.begin; row < block.end; ++row) {
            // A Uniform input is read at its offset.
            for (const RowsProgram::Buffer& buffer : program_.buffers) {
                if (buffer.per_row) operands_.inputs[buffer.operand].offset = row - band_;
            }
            geometry_.kept.locate(operands_.extents, row, point_);
            run_tiles(stage.along_row, geometry_.row, {0, geometry_.length});
        }
    }

    // The first `count` of each row's places hold its terms.
    void run_fold(const RowsProgram::Fold& fold, Interval block, std::int64_t count) noexcept {
        const std::int64_t length = geometry_.length;
        const Binding& source = operands_.inputs[fold.terms];
        const std::byte* const terms =
            address(source.memory) + ((source.offset + (block.begin * length)) * fold.width);
        std::byte* const totals =
            address(operands_.inputs[fold.totals].memory) + ((block.begin - band_) * fold.width);
        if (length > longest_folded_across || block.size() < length) {
            fold.loops.runs(totals, terms, count, block.size(), length);
            return;
        }

        fold.copy.gather(transposed_, terms, {length, block.size(), 1, length});
        std::array<const void*, longest_folded_across> columns{};
        for (std::int64_t i = 0; i < length; ++i) {
            columns[i] = transposed_ + (i * block.size() * fold.width);
        }
        const Rows all = Rows(columns).first(length);
        if (length <= max_folded_rows) {
            fold.loops.rows(totals, all, {}, block.size());
        } else {
            fold.loops.rows(transposed_, all.first(max_folded_rows), {}, block.size());
            fold.loops.rows(totals, all.subspan(max_folded_rows), all.first(1), block.size());
        }
    }

    const RowsProgram& program_;
    const Geometry& geometry_;
    const TileProgram* bypassing_;
    Arguments operands_;     // All of them are inputs. The outputs are those of the current map.
    std::int64_t band_ = 0;  // Its first row.
    Dims point_;
    std::byte* transposed_;
    std::byte* tiles_;
};

class RowsExecutable final : public CpuExecutable {
public:
    RowsExecutable(const kernels::Kernel& kernel, const Loops& loops)
        : inputs_(kernel.inputs), loops_(loops), program_(compile_stages(kernel, loops)) {
        for (const RowsProgram::Stage& stage : program_.stages) {
            for (const auto* tiles : {&stage.rows.tiles, &stage.points.tiles, &stage.along_row}) {
                tile_bytes_ = std::max(tile_bytes_, TileInterpreter::memory_bytes(*tiles));
            }
        }
    }

    Status run(const Arguments& arguments, ThreadPool& pool, Workspace& workspace) const override {
        const Dims& extents = arguments.extents;
        const AxisRange kept{0, extents.size() - arguments.reduced_rank};
        const AxisRange row{kept.last, extents.size()};
        const std::int64_t rows = kept.points(extents);
        const std::int64_t length = row.points(extents);
        const std::int64_t share =
            divide_rounding_up(rows, task_count(rows * length, program_.cost, pool.threads()));
        const std::int64_t tasks = divide_rounding_up(rows, share);
        const std::int64_t block_rows =
            std::clamp<std::int64_t>(RowsProgram::block_points / length, 1, share);
        const Geometry geometry{kept, row, length, block_rows,
                                std::min(round_up(least_band_rows, block_rows), share)};

        const Result<WorkerMemory> memory = WorkerMemory::acquire(
            workspace, Worker::buffer_bytes(program_, geometry) + tile_bytes_, tasks, pool);
        KEEL_TRY(memory);
        Arguments packed = arguments;
        if (rows > 1 && row.rank() == 1) KEEL_TRY(pack_common_rows(packed, workspace));
        const int threads = tasks > 1 ? pool.threads() : 1;
        std::vector<Worker> workers;
        workers.reserve(static_cast<std::size_t>(threads));
        for (int worker = 0; worker < threads; ++worker) {
            workers.emplace_back(program_, geometry, packed, memory->of(worker));
        }

        pool.parallel_for(tasks, [&](std::int64_t task, int worker) {
            workers[worker].run(Interval::piece(task, share, rows));
        });
        return {};
    }

private:
    // An input with gaps that is the same for all rows is gathered once, and not for each of them.
    Status pack_common_rows(Arguments& arguments, Workspace& workspace) const {
        const std::int64_t length = arguments.extents.back();
        for (std::size_t i = 0; i < inputs_.size(); ++i) {
            Binding& input = arguments.inputs[i];
            std::int64_t& stride = input.strides.back();
            if (!inputs_[i].in_memory || stride == 0 || stride == 1 ||
                std::count(input.strides.begin(), &stride, 0) != &stride - input.strides.begin()) {
                continue;
            }
            const std::int64_t width = width_of(inputs_[i].dtype);
            const Result<DeviceSpan> copy =
                workspace.acquire(static_cast<std::size_t>(length * width));
            KEEL_TRY(copy);
            loops_.copy(static_cast<std::size_t>(width))
                .gather(address(*copy), table_of(input, width).elements, {1, length, 0, stride});
            input.memory = std::bit_cast<MemoryHandle>(address(*copy));
            input.offset = 0;
            stride = 1;
        }
        return {};
    }

    std::vector<kernels::Parameter> inputs_;
    const Loops& loops_;
    RowsProgram program_;
    std::int64_t tile_bytes_ = 0;
};

}  // namespace

// Longer rows leave the cache between stages. And threads cannot share a row, so there must be a
// row for each of them, unless the work is too little to share anyway.
bool prefers_rows(std::int64_t rows, std::int64_t length, int threads) noexcept {
    constexpr std::int64_t longest = 1 << 18;
    constexpr std::int64_t unshared_points = 1 << 14;
    return length <= longest && (rows >= std::max(threads, 2) || rows * length <= unshared_points);
}

std::unique_ptr<CpuExecutable> compile_rows(const kernels::Kernel& kernel, const Loops& loops) {
    return std::make_unique<RowsExecutable>(kernel, loops);
}

}  // namespace keel::cpu
