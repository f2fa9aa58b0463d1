#include "backends/cpu/factor/rotated_columns.hpp"

#include <algorithm>

namespace keel::cpu::factor {
namespace {

constexpr std::int64_t most_sweeps = 32;

}  // namespace

RotatedColumns::RotatedColumns(const Crew& crew, Block a)
    : crew_(crew),
      rows_(a.rows),
      columns_(a.columns),
      strips_(crew.loops().strip_rows * a.columns,
              divide_rounding_up(a.rows, crew.loops().strip_rows)) {
    sweeps_.reserve(most_sweeps);
    turns_.reserve(most_sweeps * columns_);
    crew_.share(strips_.block().columns, [&](std::int64_t index, const Crew& /*alone*/) {
        const Block to = strip(index);
        copy(a.from(index * to.column_step).top(to.rows), to);
    });
}

Block RotatedColumns::strip(std::int64_t index) const noexcept {
    const std::int64_t height = crew_.loops().strip_rows;
    return {strips_.block().at(0, index), std::min(height, rows_ - index * height), columns_, 1,
            height};
}

void RotatedColumns::rotate(std::int64_t i, std::int64_t j, Turn turn) {
    if (rows_ == 0) return;
    if (j == i + 1) {
        if (sweeps_.empty() || sweeps_.back().end != i) {
            if (std::ssize(sweeps_) == most_sweeps) apply_collected();
            sweeps_.push_back({i, i, turns_.data() + turns_.size()});
        }
        turns_.push_back(turn);
        ++sweeps_.back().end;
        return;
    }
    apply_collected();
    for (std::int64_t index = 0; index < strips_.block().columns; ++index) {
        const Block part = strip(index);
        turn_pairs(turn, part.at(0, i), part.at(0, j), part.rows);
    }
}

void RotatedColumns::apply_collected() {
    constexpr std::int64_t elements_to_share = 1 << 16;
    if (sweeps_.empty()) return;
    const std::int64_t count = strips_.block().columns;
    const auto apply = [&](std::int64_t index, const Crew& /*alone*/) {
        crew_.loops().rotate(strip(index).data, sweeps_);
    };
    if (std::ssize(turns_) * rows_ >= elements_to_share) {
        crew_.share(count, apply);
    } else {
        for (std::int64_t index = 0; index < count; ++index) apply(index, crew_);
    }
    sweeps_.clear();
    turns_.clear();
}

void RotatedColumns::finish(std::span<const std::int64_t> order, Block target) {
    apply_collected();
    crew_.share(strips_.block().columns, [&](std::int64_t index, const Crew& /*alone*/) {
        const Block from = strip(index);
        const Block to = target.from(index * from.column_step);
        for (std::int64_t k = 0; k < columns_; ++k) copy(from.column(order[k]), to.column(k));
    });
}

}  // namespace keel::cpu::factor
