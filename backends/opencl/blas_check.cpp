#include "backends/opencl/blas_check.hpp"

#include "base/failure.hpp"
#include "base/try.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <span>
#include <vector>

namespace keel::opencl {
namespace {

/// The operands and the result lie one after another, from element `start` of the memory.
Product lay_out(const Route& route, std::size_t size, MemoryHandle memory, std::size_t start) {
    const std::size_t m = size;
    const std::size_t n = size + 2;
    const std::size_t k = size + 4;
    const std::size_t count = route.batched ? 2 : 1;
    const std::size_t b_start = start + (count * m * k);
    return {route.dtype,
            m,
            n,
            k,
            count,
            {memory, start, route.a_transposed ? m : k, route.a_transposed, m * k},
            {memory, b_start, route.b_transposed ? k : n, route.b_transposed, k * n},
            {memory, b_start + (count * k * n), n, false, m * n}};
}

/// The smallest odd size to try at which CLBlast takes the route.
Result<std::size_t> choose_size(ClBlast& library, const Queue& queue, const Route& route) {
    std::size_t size = 35;  // More than one tile, so that it has both whole and cut ones.
    while (route.padded) {
        const Result<bool> pads = library.pads(queue, lay_out(route, size, {}, 0));
        KEEL_TRY(pads);
        if (*pads) break;
        size = (size + (size / 8)) | 1U;
    }
    return size;
}

/// One matrix of the stack times a vector, modulo 2^64.
template <typename T>
std::vector<std::uint64_t> apply(std::span<const T> values, const Matrices& matrices,
                                 std::size_t place, std::size_t rows,
                                 const std::vector<std::uint64_t>& vector) {
    const std::size_t row_stride = matrices.transposed ? 1 : matrices.leading;
    const std::size_t column_stride = matrices.transposed ? matrices.leading : 1;
    values = values.subspan(matrices.offset + (place * matrices.batch_stride));
    std::vector<std::uint64_t> result(rows);
    for (std::size_t i = 0; i < rows; ++i) {
        for (std::size_t j = 0; j < vector.size(); ++j) {
            const auto value =
                static_cast<std::int64_t>(values[(i * row_stride) + (j * column_stride)]);
            result[i] += static_cast<std::uint64_t>(value) * vector[j];
        }
    }
    return result;
}

// Freivalds's test, c·x = a·(b·x), since a padded product is too large to repeat on the host.
template <typename T>
bool is_right(std::span<const T> values, const Product& product, std::mt19937_64& random) {
    for (const T value : values.subspan(product.c.offset)) {
        if (!(std::abs(value) < T{0x1p62}) || value != std::trunc(value)) return false;
    }
    std::vector<std::uint64_t> x(product.n);
    for (std::uint64_t& element : x) element = random() | 1U;
    for (std::size_t place = 0; place < product.count; ++place) {
        const std::vector<std::uint64_t> bx = apply(values, product.b, place, product.k, x);
        if (apply(values, product.c, place, product.m, x) !=
            apply(values, product.a, place, product.m, bx)) {
            return false;
        }
    }
    return true;
}

template <typename T>
Status check_at(ClBlast& library, Queue& queue, const Route& route, std::size_t size,
                Workspace& workspace) {
    const Product host = lay_out(route, size, {}, 0);
    std::vector<T> values(host.c.offset + (host.count * host.c.batch_stride),
                          std::numeric_limits<T>::quiet_NaN());
    // Integers whose sums are exact in any order, and in float64 have more digits than a float32.
    constexpr std::int64_t a_bound = std::int64_t{1} << (std::numeric_limits<T>::digits - 15);
    // NOLINTNEXTLINE(bugprone-random-generator-seed): the verdict must be the same on every run.
    std::mt19937_64 random;
    for (std::size_t i = 0; i < host.c.offset; ++i) {
        const std::int64_t bound = i < host.b.offset ? a_bound : 3;
        values[i] = static_cast<T>(std::uniform_int_distribution(-bound, bound)(random));
    }

    const Result<DeviceSpan> span = workspace.acquire(values.size() * sizeof(T));
    KEEL_TRY(span);
    KEEL_TRY(queue.write(*span, values.data()));
    KEEL_TRY(library.multiply(queue, lay_out(route, size, span->memory, span->offset / sizeof(T)),
                              workspace));
    const std::size_t operand_bytes = host.c.offset * sizeof(T);
    KEEL_TRY(queue.read(&values[host.c.offset],
                        {span->memory, span->offset + operand_bytes, span->size - operand_bytes}));
    if (is_right<T>(values, host, random)) return {};
    return failure(StatusCode::DeviceError, "it multiplied ({}, {}) by ({}, {}) wrongly", host.m,
                   host.k, host.k, host.n);
}

}  // namespace

Status check_route(ClBlast& library, Queue& queue, const Route& route, Workspace& workspace) {
    const Result<std::size_t> size = choose_size(library, queue, route);
    KEEL_TRY(size);
    return route.dtype == float32 ? check_at<float>(library, queue, route, *size, workspace)
                                  : check_at<double>(library, queue, route, *size, workspace);
}

}  // namespace keel::opencl
