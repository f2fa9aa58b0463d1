#include "backends/cpu/factor/bidiagonal.hpp"

#include "backends/cpu/factor/iterations.hpp"
#include "backends/cpu/factor/stretch.hpp"

#include <algorithm>
#include <utility>

namespace keel::cpu::factor {
namespace {

class PlainColumns final : public Rotatable {
public:
    explicit PlainColumns(Matrix<double>& a) noexcept : a_(a) {}

    void rotate(std::int64_t i, std::int64_t j, Turn turn) override {
        turn_pairs(turn, a_.column(i).data(), a_.column(j).data(), a_.rows());
    }

private:
    Matrix<double>& a_;
};

class BidiagonalStretch : Stretch {
public:
    BidiagonalStretch(std::span<double> diagonal, std::span<double> above, std::int64_t last,
                      Rotatable& left, Rotatable& right) noexcept
        : Stretch(diagonal, above, last), left_(left), right_(right) {}

    // Cuts the stretch wherever that changes it by no more than rounding does.
    bool split() {
        if (split_beside()) return true;
        for (std::int64_t k = last_; k >= first_; --k) {
            if (std::abs(d_[k]) > negligible()) continue;
            d_[k] = 0;
            if (k == last_) {
                clear_last_column();
            } else {
                clear_row(k);
            }
            return true;
        }
        return false;
    }

    // One QR step on `bᵀ · b`, which is never formed: a bulge is chased down the diagonal.
    void sweep() {
        const double top = d_[first_] / size_;
        double kept = top * top - shift();
        double bulge = top * (e_[first_] / size_);
        for (std::int64_t k = first_; k < last_; ++k) {
            const Rotation columns(kept, bulge);
            if (k > first_) e_[k - 1] = columns.length;
            columns.apply(d_[k], e_[k]);
            bulge = 0;
            columns.apply(bulge, d_[k + 1]);
            right_.rotate(k, k + 1, columns.unit_turn());

            const Rotation rows(d_[k], bulge);
            d_[k] = rows.length;
            rows.apply(e_[k], d_[k + 1]);
            bulge = 0;
            if (k + 1 < last_) rows.apply(bulge, e_[k + 1]);
            left_.rotate(k, k + 1, rows.unit_turn());
            kept = e_[k];
        }
    }

private:
    // Wilkinson's: the eigenvalue of the last 2 × 2 of `bᵀ · b / size²` nearer to its last element.
    double shift() const noexcept {
        const double before = last_ - 1 > first_ ? e_[last_ - 2] / size_ : 0;
        const double upper = d_[last_ - 1] / size_;
        const double between = e_[last_ - 1] / size_;
        const double lower = d_[last_] / size_;
        const double corner = lower * lower + between * between;
        const double side = upper * between;
        const double gap = (upper * upper + before * before - corner) / 2;
        return corner - side * side / (gap + std::copysign(std::hypot(gap, side), gap));
    }

    // Where the diagonal is zero, its neighbour can be pushed along the row and off the stretch.
    void clear_row(std::int64_t row) {
        double bulge = std::exchange(e_[row], 0);
        for (std::int64_t k = row + 1; k <= last_; ++k) {
            const Rotation rotation(d_[k], bulge);
            d_[k] = rotation.length;
            bulge = 0;
            if (k < last_) rotation.apply(e_[k], bulge);
            left_.rotate(k, row, rotation.unit_turn());
        }
    }

    void clear_last_column() {
        double bulge = std::exchange(e_[last_ - 1], 0);
        for (std::int64_t k = last_ - 1; k >= first_; --k) {
            const Rotation rotation(d_[k], bulge);
            d_[k] = rotation.length;
            bulge = 0;
            if (k > first_) rotation.apply(e_[k - 1], bulge);
            right_.rotate(k, last_, rotation.unit_turn());
        }
    }

    Rotatable& left_;
    Rotatable& right_;
};

void sort_descending(Bidiagonal& b) noexcept {
    std::vector<double>& values = b.diagonal;
    for (std::int64_t k = 0; k < std::ssize(values); ++k) {
        if (values[k] < 0) {
            for (double& element : b.right.column(k)) element = -element;
        }
        values[k] = std::abs(values[k]);
    }
    for (std::int64_t k = 0; k < std::ssize(values); ++k) {
        const std::int64_t top =
            std::max_element(values.begin() + k, values.end()) - values.begin();
        if (top == k) continue;
        std::swap(values[k], values[top]);
        std::ranges::swap_ranges(b.left.column(k), b.left.column(top));
        std::ranges::swap_ranges(b.right.column(k), b.right.column(top));
    }
}

}  // namespace

bool diagonalise_bidiagonal(std::span<double> diagonal, std::span<double> above, Rotatable& left,
                            Rotatable& right) {
    // About two are needed for each value.
    std::int64_t sweeps_left = 60 * std::ssize(diagonal);
    for (std::int64_t last = std::ssize(above); last > 0;) {
        if (above[last - 1] == 0) {
            --last;
        } else if (BidiagonalStretch stretch(diagonal, above, last, left, right);
                   !stretch.split()) {
            if (--sweeps_left < 0) return false;
            stretch.sweep();
        }
    }
    return true;
}

bool diagonalise(Bidiagonal& b) {
    PlainColumns left(b.left);
    PlainColumns right(b.right);
    if (!diagonalise_bidiagonal(b.diagonal, b.above, left, right)) return false;
    sort_descending(b);
    return true;
}

}  // namespace keel::cpu::factor
