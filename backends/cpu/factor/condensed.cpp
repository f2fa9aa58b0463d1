#include "backends/cpu/factor/condensed.hpp"

#include "backends/cpu/factor/blocked_elimination.hpp"

#include <algorithm>
#include <utility>

// Vectors are as long as the padded matrix, and zero before the row at which they start. So the
// loops can begin at the start of that row's cache line.

namespace keel::cpu::factor {
namespace {

constexpr std::int64_t panel_steps = 16;

std::int64_t line_start(std::int64_t row) noexcept {
    return row / line_rows * line_rows;
}

// A vector that threads add up in parts.
class SharedSum {
public:
    explicit SharedSum(std::int64_t rows) : terms_(rows, most_parts) {}

    /// Calls `add(part, parts, zeros)` for each part of a pass over this many elements, and sets
    /// the padded vector `sum` to what they have added to their zeros.
    void compute(const Crew& crew, std::int64_t elements, Block sum, const auto& add) const {
        // Each part costs a pass over its vector on one thread, so their number grows slowly.
        constexpr std::int64_t elements_to_share = 8192;
        std::int64_t parts = 1;
        while (parts < most_parts && 4 * parts * parts * elements_to_share <= elements) parts *= 2;
        const Block terms = terms_.block().top(sum.rows);
        crew.share(parts, [&](std::int64_t part, const Crew& /*alone*/) {
            const Block own = part == 0 ? sum : terms.column(part);
            clear(own);
            add(part, parts, own.data);
        });
        for (std::int64_t part = 1; part < parts; ++part) {
            const double* term = terms.at(0, part);
            for (std::int64_t i = 0; i < sum.rows; ++i) sum.data[i] += term[i];
        }
    }

private:
    static constexpr std::int64_t most_parts = 32;

    PaddedMatrix terms_;
};

void scale(Block x, double factor) noexcept {
    for (std::int64_t i = 0; i < x.rows; ++i) x.data[i] *= factor;
}

// Step `k` takes `v · wᵀ + w · vᵀ` from the matrix. The panel holds those pairs of columns.
class Tridiagonaliser {
public:
    Tridiagonaliser(const Crew& crew, Block a, Condensed& result)
        : crew_(crew),
          a_(a),
          result_(result),
          panel_(a.rows, 2 * panel_steps),
          swapped_(a.rows, 2 * panel_steps),
          weights_(2 * panel_steps, 1),
          sum_(a.rows) {}

    void run() {
        const std::int64_t n = std::ssize(result_.diagonal);
        for (std::int64_t first = 0; first < n; first += panel_steps) {
            mirror_diagonal_squares(first);
            const std::int64_t end = std::min(n, first + panel_steps);
            for (std::int64_t k = first; k < end; ++k) {
                const Block done = panel_.block().left(2 * (k - first));
                update_column(k, done);
                if (k + 1 < n) reflect_column(k, done);
            }
            if (end < n) update_from(end);
        }
    }

private:
    void mirror_diagonal_squares(std::int64_t first) const noexcept {
        for (std::int64_t j = first; j < a_.columns; ++j) {
            for (std::int64_t i = line_start(j); i < j; ++i) a_(i, j) = a_(j, i);
        }
    }

    void update_column(std::int64_t k, Block done) const {
        const Block weights = weights_.block().top(done.columns);
        for (std::int64_t j = 0; j < done.columns; ++j) weights(j) = done(k, j ^ 1);
        crew_.multiply(a_.column(k).from(k), Effect::Subtract, done.from(k), weights);
        result_.diagonal[k] = a_(k, k);
    }

    void reflect_column(std::int64_t k, Block done) const {
        const Block column = a_.column(k).from(k + 1);
        const Reflection reflection = make_reflection(crew_, column);
        result_.beside[k] = reflection.head;
        result_.right.taus[k] = reflection.tau;

        const std::int64_t top = line_start(k + 1);
        const Block v = panel_.block().column(done.columns).from(top);
        const Block w = panel_.block().column(done.columns + 1).from(top);
        clear(v.top(k + 1 - top));
        copy(column, v.from(k + 1 - top));
        multiply_remaining(top, done.from(top), v, w);
        clear(w.top(k + 1 - top));
        scale(w, reflection.tau);
        const double excess = reflection.tau / 2 * crew_.loops().dot(w.data, v.data, v.rows);
        for (std::int64_t i = 0; i < w.rows; ++i) w.data[i] -= excess * v.data[i];
    }

    void multiply_remaining(std::int64_t top, Block done, Block v, Block product) const {
        // Bands go to the same part from step to step, and so stay in one core's cache.
        const auto add = [&](std::int64_t part, std::int64_t parts, double* zeros) {
            const std::int64_t band = (part + parts - top / line_rows % parts) % parts;
            crew_.loops().multiply_symmetric(a_.from(top, top), band, parts, v.data, zeros);
        };
        sum_.compute(crew_, v.rows * v.rows / 2, product, add);
        const Block weights = weights_.block().top(done.columns);
        crew_.multiply(weights, Effect::Replace, done.transposed(), v);
        for (std::int64_t j = 0; j < done.columns; j += 2) std::swap(weights(j), weights(j + 1));
        crew_.multiply(product, Effect::Subtract, done, weights);
    }

    void update_from(std::int64_t k) const {
        const Block pairs = panel_.block().from(k);
        const Block swapped = swapped_.block().from(k);
        for (std::int64_t j = 0; j < pairs.columns; ++j) {
            copy(pairs.column(j ^ 1), swapped.column(j));
        }
        subtract_from_lower(crew_, a_.from(k, k), pairs, swapped);
    }

    const Crew& crew_;
    Block a_;
    Condensed& result_;
    PaddedMatrix panel_;
    PaddedMatrix swapped_;
    PaddedMatrix weights_;
    SharedSum sum_;
};

// Step `k` takes `u · yᵀ + x · vᵀ` from the matrix, where `u` reflects its rows and `v` its
// columns. The left panel holds the pairs (u, x), and the right one (y, v).
//
// `y` needs `aᵀ · u`, and `x` needs `a · v`, where `v` depends on `y`. But `v` is nearly a multiple
// of the reflected row, and each element of that needs only its own column. So one pass does both.
class Bidiagonaliser {
public:
    Bidiagonaliser(const Crew& crew, Block a, Condensed& result)
        : crew_(crew),
          a_(a),
          result_(result),
          left_(a.rows, 2 * panel_steps),
          right_(a.columns, 2 * panel_steps),
          weights_(2 * panel_steps, 1),
          sum_(a.rows) {}

    void run() {
        const std::int64_t n = a_.columns;
        for (std::int64_t first = 0; first < n; first += panel_steps) {
            const std::int64_t end = std::min(n, first + panel_steps);
            for (std::int64_t k = first; k < end; ++k) {
                const std::int64_t done = 2 * (k - first);
                reflect_column(k, done);
                if (k + 1 == n) return;
                multiply_remaining(k, done);
                reflect_row(k, done);
            }
            crew_.multiply(a_.from(end, end), Effect::Subtract, left_.block().from(end),
                           right().from(end).transposed());
        }
    }

private:
    Block right() const noexcept { return right_.block().top(a_.columns); }

    void reflect_column(std::int64_t k, std::int64_t done) const {
        const Block column = a_.column(k).from(k);
        crew_.multiply(column, Effect::Subtract, left_.block().from(k).left(done),
                       right().part(k, 0, 1, done).transposed());
        const Reflection reflection = make_reflection(crew_, column);
        result_.diagonal[k] = reflection.head;
        result_.left.taus[k] = reflection.tau;
        const Block u = left_.block().column(done);
        clear(u.top(k).from(line_start(k)));
        copy(column, u.from(k));
    }

    // Gives `y`, the reflected row in place of `v`, and the matrix times that row in place of `x`.
    void multiply_remaining(std::int64_t k, std::int64_t done) const {
        const std::int64_t top = line_start(k);
        const Block left = left_.block().from(top);
        const Block earlier = right().from(k + 1).left(done);
        const Block y = right().from(k + 1).column(done);
        const Block row = right().from(k + 1).column(done + 1);
        const Block weights = weights_.block().top(done);
        clear(y);
        clear(row);
        crew_.multiply(weights, Effect::Replace, left.left(done).transposed(), left.column(done));
        crew_.multiply(y, Effect::Subtract, earlier, weights);
        crew_.multiply(row, Effect::Subtract, earlier, left.part(k - top, 0, 1, done).transposed());

        const Block rest = a_.from(top, k + 1);
        const auto add = [&](std::int64_t part, std::int64_t parts, double* zeros) {
            const std::int64_t first = rest.columns * part / parts;
            const std::int64_t end = rest.columns * (part + 1) / parts;
            crew_.loops().multiply_two_sided(rest.left(end).from(0, first),
                                             {.u = left.at(0, done),
                                              .tau = result_.left.taus[k],
                                              .lead = k - top,
                                              .y = y.at(first, 0),
                                              .row = row.at(first, 0),
                                              .sum = zeros});
        };
        sum_.compute(crew_, rest.rows * rest.columns, left.column(done + 1), add);
    }

    void reflect_row(std::int64_t k, std::int64_t done) const {
        const Block v = right().from(k + 1).column(done + 1);
        const Reflection reflection = make_reflection(crew_, v);
        result_.beside[k] = reflection.head;
        result_.right.taus[k] = reflection.tau;
        copy(v, result_.right.vectors.column(k).from(k));

        const Block left = left_.block().from(k + 1);
        const Block x = left.column(done + 1);
        const double* first_column = a_.at(k + 1, k + 1);
        for (std::int64_t i = 0; i < x.rows; ++i) {
            x.data[i] = (x.data[i] - reflection.head * first_column[i]) * reflection.scale;
        }
        const Block weights = weights_.block().top(done + 1);
        crew_.multiply(weights, Effect::Replace, right().from(k + 1).left(done + 1).transposed(),
                       v);
        crew_.multiply(x, Effect::Subtract, left.left(done + 1), weights);
        scale(x, reflection.tau);
    }

    const Crew& crew_;
    Block a_;
    Condensed& result_;
    PaddedMatrix left_;
    PaddedMatrix right_;
    PaddedMatrix weights_;
    SharedSum sum_;
};

Condensed of_order(std::int64_t n) {
    Condensed result;
    result.diagonal.resize(n);
    result.beside.resize(n - 1);
    result.right.taus.resize(n - 1);
    return result;
}

}  // namespace

Condensed tridiagonalise(const Crew& crew, Block a) {
    const std::int64_t n = a.rows;
    Condensed result = of_order(n);
    result.right_storage = PaddedMatrix(n, round_up(n, line_rows));
    const Block padded = result.right_storage.block();
    for (std::int64_t j = 0; j < n; ++j) copy(a.column(j).from(j), padded.column(j).from(j));
    result.right.vectors = padded.part(1, 0, n - 1, n - 1);
    Tridiagonaliser(crew, padded, result).run();
    return result;
}

Condensed bidiagonalise(const Crew& crew, Block a) {
    const std::int64_t n = a.columns;
    Condensed result = of_order(n);
    result.left_storage = PaddedMatrix(a.rows, n);
    result.right_storage = PaddedMatrix(n - 1, n - 1);
    const Block padded = result.left_storage.block();
    copy(a, padded);
    result.left = {padded.top(a.rows), std::vector<double>(n)};
    result.right.vectors = result.right_storage.block().top(n - 1);
    Bidiagonaliser(crew, padded, result).run();
    return result;
}

}  // namespace keel::cpu::factor
