#include "backends/cpu/factor/blocked_spectra.hpp"

#include "backends/cpu/factor/condensed.hpp"
#include "backends/cpu/factor/iterations.hpp"
#include "backends/cpu/factor/rotated_columns.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace keel::cpu::factor {
namespace {

Matrix<double> expanded(const Crew& crew, const Reflections& reflections, std::int64_t columns) {
    Matrix<double> result(reflections.vectors.rows, columns);
    reflections.expand(crew, block_of(result));
    return result;
}

Matrix<double> right_factor(const Crew& crew, const Condensed& band) {
    const std::int64_t n = std::ssize(band.diagonal);
    Matrix<double> result(n, n);
    result(0, 0) = 1;
    band.right.expand(crew, block_of(result).from(1, 1));
    return result;
}

// Returns where each value was.
std::vector<std::int64_t> sort_values(std::vector<double>& values, bool descending) {
    const std::vector<double> given = values;
    std::vector<std::int64_t> order(values.size());
    std::iota(order.begin(), order.end(), std::int64_t{0});
    std::ranges::sort(order, [&](std::int64_t i, std::int64_t j) {
        if (given[i] == given[j]) return i < j;
        return descending ? given[j] < given[i] : given[i] < given[j];
    });
    std::ranges::transform(order, values.begin(), [&](std::int64_t i) { return given[i]; });
    return order;
}

std::optional<SingularSystem<double>> direct_svd(const Crew& crew, Block a,
                                                 std::int64_t left_columns) {
    Condensed band = bidiagonalise(crew, a);
    SingularSystem<double> system;
    if (left_columns > 0) {
        system.left = expanded(crew, band.left, left_columns);
        system.right = right_factor(crew, band);
    }
    band.left_storage = PaddedMatrix(0, 0);
    band.right_storage = PaddedMatrix(0, 0);

    const Block left = block_of(system.left).left(system.right.columns());
    const Block right = block_of(system.right);
    RotatedColumns rotated_left(crew, left);
    RotatedColumns rotated_right(crew, right);
    if (!diagonalise_bidiagonal(band.diagonal, band.beside, rotated_left, rotated_right)) {
        return std::nullopt;
    }
    system.values = band.diagonal;
    for (double& value : system.values) value = std::abs(value);
    const std::vector<std::int64_t> order = sort_values(system.values, true);
    rotated_left.finish(order, left);
    rotated_right.finish(order, right);
    for (std::int64_t k = 0; k < right.columns; ++k) {
        if (band.diagonal[order[k]] >= 0) continue;
        for (double& element : system.right.column(k)) element = -element;
    }
    return system;
}

// Only the triangular factor is condensed and rotated, which is the slow part.
std::optional<SingularSystem<double>> svd_through_qr(const Crew& crew, Block a,
                                                     std::int64_t left_columns) {
    const std::int64_t n = a.columns;
    const Reflections q = triangularise(crew, a);
    Matrix<double> triangle(n, n);
    for (std::int64_t j = 0; j < n; ++j) copy(a.column(j).top(j + 1), block_of(triangle).column(j));
    auto system = direct_svd(crew, block_of(triangle), std::min(n, left_columns));
    if (!system || left_columns == 0) return system;

    Matrix<double> left(a.rows, left_columns);
    copy(block_of(system->left), block_of(left));
    for (std::int64_t k = n; k < left_columns; ++k) left(k, k) = 1;
    q.apply(crew, block_of(left));
    system->left = std::move(left);
    return system;
}

}  // namespace

Matrix<double> qr_in_place(const Crew& crew, Block a, std::int64_t columns) {
    return expanded(crew, triangularise(crew, a), columns);
}

std::optional<SingularSystem<double>> tall_svd(const Crew& crew, Block a,
                                               std::int64_t left_columns) {
    const bool is_thin = 2 * a.rows >= 3 * a.columns;
    return is_thin ? svd_through_qr(crew, a, left_columns) : direct_svd(crew, a, left_columns);
}

std::optional<Spectrum<double, double>> hermitian_spectrum(const Crew& crew, Block a,
                                                           bool with_vectors) {
    Condensed band = tridiagonalise(crew, a);
    Spectrum<double, double> spectrum;
    if (with_vectors) spectrum.vectors = right_factor(crew, band);
    band.right_storage = PaddedMatrix(0, 0);

    RotatedColumns vectors(crew, block_of(spectrum.vectors));
    if (!diagonalise_tridiagonal(band.diagonal, band.beside, vectors)) return std::nullopt;
    spectrum.values = std::move(band.diagonal);
    vectors.finish(sort_values(spectrum.values, false), block_of(spectrum.vectors));
    return spectrum;
}

}  // namespace keel::cpu::factor
