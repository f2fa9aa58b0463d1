#pragma once

#include "backends/cpu/factor/blocks.hpp"
#include "backends/cpu/factor/crew.hpp"
#include "backends/cpu/factor/rotation.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace keel::cpu::factor {

/// Rotates the columns of a large matrix. One at a time, each sweep of rotations would be a pass
/// over all of it. So sweeps are collected, and then applied together to strips of rows, which are
/// independent and stay in the cache.
class RotatedColumns final : public Rotatable {
public:
    /// Works on a copy of `a`, which may have no rows.
    RotatedColumns(const Crew& crew, Block a);

    void rotate(std::int64_t i, std::int64_t j, Turn turn) override;

    /// Makes column `k` of `target` the rotated column `order[k]`.
    void finish(std::span<const std::int64_t> order, Block target);

private:
    Block strip(std::int64_t index) const noexcept;
    void apply_collected();

    const Crew& crew_;
    std::int64_t rows_;
    std::int64_t columns_;
    PaddedMatrix strips_;  ///< Each of its columns is a whole strip.
    std::vector<Sweep> sweeps_;
    std::vector<Turn> turns_;  ///< Never outgrows its capacity, since the sweeps point into it.
};

}  // namespace keel::cpu::factor
