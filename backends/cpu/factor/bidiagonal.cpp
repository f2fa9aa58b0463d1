#include "backends/cpu/factor/bidiagonal.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace keel::cpu::factor {
namespace {

// Takes (x, y) to (length, 0).
struct Rotation {
    Rotation(double x, double y) noexcept : length(std::hypot(x, y)) {
        if (length == 0) return;
        cosine = x / length;
        sine = y / length;
    }

    void apply(double& x, double& y) const noexcept {
        const double first = cosine * x + sine * y;
        y = cosine * y - sine * x;
        x = first;
    }

    void apply_to_columns(Matrix<double>& a, std::int64_t i, std::int64_t j) const noexcept {
        const Rotation copy = *this;  // No store can alias a copy, so the loop is vectorised.
        const std::span<double> x = a.column(i);
        const std::span<double> y = a.column(j);
        for (std::size_t row = 0; row < x.size(); ++row) copy.apply(x[row], y[row]);
    }

    double length;
    double cosine = 1;
    double sine = 0;
};

// The rows from `first` to `last`, both included, which no zero above the diagonal separates.
class Block {
public:
    Block(Bidiagonal& b, std::int64_t last) noexcept
        : b_(b), d_(b.diagonal), e_(b.above), first_(last), last_(last) {
        size_ = std::abs(d_[last]);
        while (first_ > 0 && e_[first_ - 1] != 0) {
            --first_;
            size_ = std::max({size_, std::abs(d_[first_]), std::abs(e_[first_])});
        }
    }

    // Cuts the block wherever that changes it by no more than rounding does.
    bool split() noexcept {
        const double negligible = std::max(size_ * std::numeric_limits<double>::epsilon(), 1e-150);
        bool is_split = false;
        for (std::int64_t k = first_; k < last_; ++k) {
            if (std::abs(e_[k]) > negligible) continue;
            e_[k] = 0;
            is_split = true;
        }
        if (is_split) return true;
        for (std::int64_t k = last_; k >= first_; --k) {
            if (std::abs(d_[k]) > negligible) continue;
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
    void sweep() noexcept {
        const double top = d_[first_] / size_;
        double kept = top * top - shift();
        double bulge = top * (e_[first_] / size_);
        for (std::int64_t k = first_; k < last_; ++k) {
            const Rotation columns(kept, bulge);
            if (k > first_) e_[k - 1] = columns.length;
            columns.apply(d_[k], e_[k]);
            bulge = 0;
            columns.apply(bulge, d_[k + 1]);
            columns.apply_to_columns(b_.right, k, k + 1);

            const Rotation rows(d_[k], bulge);
            d_[k] = rows.length;
            rows.apply(e_[k], d_[k + 1]);
            bulge = 0;
            if (k + 1 < last_) rows.apply(bulge, e_[k + 1]);
            rows.apply_to_columns(b_.left, k, k + 1);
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

    // Where the diagonal is zero, its neighbour can be pushed along the row and off the block.
    void clear_row(std::int64_t row) noexcept {
        double bulge = std::exchange(e_[row], 0);
        for (std::int64_t k = row + 1; k <= last_; ++k) {
            const Rotation rotation(d_[k], bulge);
            d_[k] = rotation.length;
            bulge = 0;
            if (k < last_) rotation.apply(e_[k], bulge);
            rotation.apply_to_columns(b_.left, k, row);
        }
    }

    void clear_last_column() noexcept {
        double bulge = std::exchange(e_[last_ - 1], 0);
        for (std::int64_t k = last_ - 1; k >= first_; --k) {
            const Rotation rotation(d_[k], bulge);
            d_[k] = rotation.length;
            bulge = 0;
            if (k > first_) rotation.apply(e_[k - 1], bulge);
            rotation.apply_to_columns(b_.right, k, last_);
        }
    }

    Bidiagonal& b_;
    std::span<double> d_;
    std::span<double> e_;
    std::int64_t first_;
    std::int64_t last_;
    double size_ = 0;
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

bool diagonalise(Bidiagonal& b) {
    // About two are needed for each value.
    std::int64_t sweeps_left = 60 * std::ssize(b.diagonal);
    for (std::int64_t last = std::ssize(b.above); last > 0;) {
        if (b.above[last - 1] == 0) {
            --last;
        } else if (Block block(b, last); !block.split()) {
            if (--sweeps_left < 0) return false;
            block.sweep();
        }
    }
    sort_descending(b);
    return true;
}

}  // namespace keel::cpu::factor
