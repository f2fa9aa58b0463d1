#pragma once

#include <keel/kernel.hpp>

#include <cstdint>
#include <memory>
#include <vector>

// Machine code for a run of instructions, whose values then stay in registers. It gives the bits
// that the ElementLoops give. Only the AVX2 and AVX-512 modules have a generator.

namespace keel::cpu {

/// Instructions on elements of one width, 4 or 8 bytes. Bools may be computed and used, but are
/// neither loaded nor stored. A Load reads the tile that its first operand names, and a Scalar only
/// that tile's first element.
struct Passage {
    struct Store {
        kernels::ValueId value;
        std::uint16_t tile;
        /// For floats that are only to be summed: the tile gets the sums of each
        /// MachineLoop::terms_per_sum() neighbours, by the contract's tree. Up to a vector beyond
        /// those is overwritten.
        bool is_summed = false;
    };

    std::int64_t width = 0;
    std::vector<kernels::Instruction> code{};
    std::vector<Store> stores{};  ///< At least one. An element's stores follow all its loads.
    std::vector<std::uint16_t> prefetched_tiles{};
    std::int64_t prefetch_distance = 0;  ///< In bytes.
};

class MachineLoop {
public:
    MachineLoop() = default;
    MachineLoop(const MachineLoop&) = delete;
    MachineLoop& operator=(const MachineLoop&) = delete;
    virtual ~MachineLoop() = default;

    /// Runs the passage over exactly `count` elements of `tiles`. With `bypass_cache`, the first
    /// store goes straight to memory, and other threads see it only after CopyLoops::fence.
    void operator()(const void* const* tiles, std::int64_t count,
                    bool bypass_cache) const noexcept {
        entry_(tiles, count, bypass_cache ? 1 : 0);
    }

    /// 1, 2 or 4.
    int terms_per_sum() const noexcept { return terms_per_sum_; }

protected:
    using Entry = void (*)(const void* const* tiles, std::int64_t count, std::int64_t bypass_cache);
    Entry entry_ = nullptr;
    int terms_per_sum_ = 1;
};

struct Generator {
    /// Whether a passage may hold this opcode, with a last operand and a result of these dtypes.
    bool (*covers)(kernels::Opcode opcode, DType operand, DType result);
    /// Whether there are enough registers for the passage. Its tile numbers do not matter.
    bool (*fits)(const Passage& passage);
    /// For a passage that fits. Null if the system allows no code to be made at run time.
    std::unique_ptr<MachineLoop> (*generate)(const Passage& passage);
};

/// Defined only where the instruction set has one.
extern const Generator own_generator;

}  // namespace keel::cpu
