#include "backends/cpu/factor/householder.hpp"

#include "backends/cpu/factor/blocks.hpp"

#include <algorithm>
#include <cmath>

namespace keel::cpu::factor {
namespace {

constexpr std::int64_t panel_columns = 64;

// Several reflections at once, as `1 − v · t · vᵀ` with `t` an upper triangle.
class BlockReflection {
public:
    /// With room for this many reflections at a time, of matrices no larger than `largest`.
    BlockReflection(const Crew& crew, std::int64_t count, Block largest)
        : crew_(crew),
          v_room_(largest.rows, count),
          t_room_(count, 2 * count),
          sums_room_(count, 2 * largest.columns) {}

    void set(Block vectors, std::span<const double> taus) {
        const std::int64_t count = std::ssize(taus);
        v_ = v_room_.block().top(vectors.rows).left(count);
        copy(vectors.left(count), v_);
        for (std::int64_t k = 0; k < count; ++k) {
            clear(v_.column(k).top(k));
            v_(k, k) = 1;
        }
        t_ = t_room_.block().top(count).left(count);
        const Block overlaps = t_room_.block().part(0, count, count, count);
        crew_.multiply(overlaps, Effect::Replace, v_.transposed(), v_);
        clear(t_);
        for (std::int64_t k = 0; k < count; ++k) {
            const Block above = t_.column(k).top(k);
            crew_.multiply(above, Effect::Subtract, t_.top(k).left(k), overlaps.column(k).top(k));
            for (std::int64_t i = 0; i < k; ++i) above(i) *= taus[k];
            t_(k, k) = taus[k];
        }
    }

    void apply(Block a) const { apply(t_, a); }
    void apply_transposed(Block a) const { apply(t_.transposed(), a); }

private:
    void apply(Block t, Block a) const {
        const Block dots = sums_room_.block().part(0, 0, t.rows, a.columns);
        const Block weights = sums_room_.block().part(0, a.columns, t.rows, a.columns);
        crew_.multiply(dots, Effect::Replace, v_.transposed(), a);
        crew_.multiply(weights, Effect::Replace, t, dots);
        crew_.multiply(a, Effect::Subtract, v_, weights);
    }

    const Crew& crew_;
    PaddedMatrix v_room_;
    PaddedMatrix t_room_;
    PaddedMatrix sums_room_;
    Block v_;
    Block t_;
};

// Wider panels make faster products, but more of the work is then in forming them.
std::int64_t panel_width(Block a) noexcept {
    return a.columns >= 6 * panel_columns ? panel_columns : panel_columns / 2;
}

// Each panel of an identity matrix leaves the columns before it alone.
void apply_panels(const Crew& crew, const Reflections& all, Block a, bool is_identity) {
    const std::int64_t count = std::ssize(all.taus);
    const std::int64_t width = panel_width(a);
    BlockReflection panel(crew, std::min(width, count), a);
    for (std::int64_t k = round_up(count, width) - width; k >= 0; k -= width) {
        panel.set(all.vectors.from(k, k),
                  std::span(all.taus).subspan(k, std::min(width, count - k)));
        panel.apply(a.from(k, is_identity ? k : 0));
    }
}

void triangularise_one_by_one(const Crew& crew, Block a, std::span<double> taus) noexcept {
    for (std::int64_t k = 0; k < std::ssize(taus); ++k) {
        const Reflection reflection = make_reflection(crew, a.column(k).from(k));
        crew.loops().reflect(a.at(k, k), reflection.tau, a.from(k, k + 1));
        a(k, k) = reflection.head;
        taus[k] = reflection.tau;
    }
}

// Each panel is made of narrower ones.
void triangularise_panels(const Crew& crew, Block a, std::span<double> taus, std::int64_t width) {
    constexpr std::int64_t narrowest = 16;
    BlockReflection panel(crew, std::min(width, std::ssize(taus)), a);
    for (std::int64_t k = 0; k < std::ssize(taus); k += width) {
        const std::span<double> part = taus.subspan(k, std::min(width, std::ssize(taus) - k));
        const Block columns = a.from(k, k).left(std::ssize(part));
        if (columns.columns > narrowest) {
            triangularise_panels(crew, columns, part, narrowest);
        } else {
            triangularise_one_by_one(crew, columns, part);
        }
        if (k + columns.columns == a.columns) break;
        panel.set(columns, part);
        panel.apply_transposed(a.from(k, k + columns.columns));
    }
}

}  // namespace

Reflection make_reflection(const Crew& crew, Block x) noexcept {
    // Below this, squares lose digits, and the reflection would not be orthogonal.
    constexpr double negligible = 1e-280;
    const double first = x(0);
    const double others = crew.loops().dot(x.data + 1, x.data + 1, x.rows - 1);
    Reflection reflection{.head = first};
    if (!(others <= negligible)) {
        const double length = std::sqrt(first * first + others);
        reflection.head = first >= 0 ? -length : length;
        reflection.tau = (reflection.head - first) / reflection.head;
        reflection.scale = 1 / (first - reflection.head);
    }
    const double scale = reflection.scale;
    for (std::int64_t i = 1; i < x.rows; ++i) x.data[i] *= scale;
    x(0) = 1;
    return reflection;
}

void Reflections::apply(const Crew& crew, Block a) const {
    apply_panels(crew, *this, a, false);
}

void Reflections::expand(const Crew& crew, Block zeros) const {
    for (std::int64_t k = 0; k < zeros.columns; ++k) zeros(k, k) = 1;
    apply_panels(crew, *this, zeros, true);
}

Reflections triangularise(const Crew& crew, Block a) {
    Reflections reflections{a, std::vector<double>(std::min(a.rows, a.columns))};
    triangularise_panels(crew, a, reflections.taus, panel_width(a));
    return reflections;
}

}  // namespace keel::cpu::factor
