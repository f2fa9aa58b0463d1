// Matrix products, on each side of the sizes at which a backend turns to tiles or to a library.

#include "cli/check/groups.hpp"
#include "cli/check/sample.hpp"

#include <keel/manipulation.hpp>
#include <keel/matmul.hpp>

#include <fmt/format.h>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>

namespace keel::cli {
namespace {

using std::int64_t;

struct Product {
    int64_t batch = 1;
    int64_t m = 1;
    int64_t n = 1;
    int64_t k = 1;
    bool transposed = false;  ///< The right operand is a transposed view.
};

/// `factors` holds the two of each term in turn.
template <typename T>
Expected sum_of_products(const Numbers& factors) {
    Number total = 0;
    Number magnitude = 0;
    for (std::size_t i = 0; i < factors.size(); i += 2) {
        total += factors[i] * factors[i + 1];
        magnitude += std::abs(factors[i] * factors[i + 1]);
    }
    if constexpr (std::integral<T>) {
        return to_expected(static_cast<T>(static_cast<int64_t>(total)));
    } else {
        // Enough for any order of additions, with or without fused multiply-add.
        const Number terms = static_cast<Number>(factors.size()) / 2;
        return {total, terms * std::numeric_limits<T>::epsilon() * magnitude};
    }
}

template <typename T>
void check_product(const Product& p) {
    constexpr Number reach = std::integral<T> ? 1e6 : 1;  // Integer products wrap.
    const auto a = scattered_sample<T>({p.batch, p.m, p.k}, -reach, reach, 1);
    const auto b = scattered_sample<T>(
        p.transposed ? Shape{p.batch, p.n, p.k} : Shape{p.batch, p.k, p.n}, -reach, reach, 2);
    const auto factors = [&](int64_t position) {
        const int64_t row = position / p.n;
        const int64_t column = position % p.n;
        const int64_t matrix = row / p.m * p.k * p.n;
        Numbers values;
        for (int64_t k = 0; k < p.k; ++k) {
            values.push_back(a[row * p.k + k]);
            values.push_back(b[matrix + (p.transposed ? column * p.k + k : k * p.n + column)]);
        }
        return values;
    };
    // Leaves NaN in the buffer that the result will reuse, which a product must not read.
    asarray(std::vector<T>(p.batch * p.m * p.n, std::numeric_limits<T>::quiet_NaN()));

    const Array right = p.transposed ? matrix_transpose(b.array) : b.array;
    verify({{fmt::format("matmul of {} and {}{}", to_string(a.array.shape()),
                         p.transposed ? "transposed " : "", to_string(right.shape())),
             matmul(a.array, right), [&](int64_t i) { return sum_of_products<T>(factors(i)); },
             factors}});
}

}  // namespace

void check_matmul() {
    check_product<std::int32_t>({.batch = 2, .m = 37, .n = 41, .k = 35, .transposed = true});
    check_product<std::int64_t>({.m = 3, .n = 5, .k = 7});
    check_product<float>({.batch = 11, .m = 3, .n = 2, .k = 5});
    check_product<double>({.m = 19, .n = 23, .k = 17});
    check_product<float>({.m = 131, .n = 133, .k = 129});
    check_product<float>({.batch = 2, .m = 67, .n = 65, .k = 71, .transposed = true});
}

}  // namespace keel::cli
