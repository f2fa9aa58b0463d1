#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <keel/searching.hpp>
#include <keel/sorting.hpp>

namespace keel::python {

template <>
inline constexpr std::string_view choices<SearchSide> = "left, right";
template <>
inline constexpr std::string_view choices<TopKMode> = "largest, smallest";

namespace {

using Arrays = std::vector<Array>;
using OptionalArray = std::optional<Array>;

template <auto Function>
Array sorted(const Array& x, OptionalAxis axis, bool descending, bool stable) {
    return Function(x, axis, {descending, stable});
}

}  // namespace

void bind_searching(nb::module_& module) {
    define(module, "sort", sorted<sort>);
    define(module, "argsort", sorted<argsort>);
    define(module, "top_k", [](const Array& x, std::int64_t k, Axis axis, TopKMode mode) {
        const auto [values, indices] = top_k(x, k, axis, {mode});
        return Arrays{values, indices};
    });
    define(module, "nonzero", nonzero);
    define(module, "searchsorted",
           [](const Array& x, Operand values, SearchSide side, const OptionalArray& sorter) {
               return searchsorted(x, values, {side, sorter});
           },
           {.huge = HugeInteger::Exceeds});
    define(module, "isin",
           [](Operand x, Operand candidates, bool invert) { return isin(x, candidates, {invert}); },
           {.huge = HugeInteger::Exceeds});
    define(module, "unique_values", unique_values);
    define(module, "unique_counts", [](const Array& x) {
        const auto [values, counts] = unique_counts(x);
        return Arrays{values, counts};
    });
    define(module, "unique_inverse", [](const Array& x) {
        const auto [values, inverse_indices] = unique_inverse(x);
        return Arrays{values, inverse_indices};
    });
    define(module, "unique_all", [](const Array& x) {
        const auto [values, indices, inverse_indices, counts] = unique_all(x);
        return Arrays{values, indices, inverse_indices, counts};
    });
}

}  // namespace keel::python
