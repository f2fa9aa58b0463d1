#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/linalg/contraction.hpp"
#include "ops/linalg/shapes.hpp"
#include "ops/linalg/subscripts.hpp"
#include "ops/operands.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/matmul.hpp>
#include <keel/reduction.hpp>

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

namespace keel {
namespace {

// An array whose axes have distinct labels, and sizes above 1.
struct Term {
    Array array;
    Labels labels;

    std::optional<std::int64_t> axis_of(Label label) const noexcept {
        const auto found = std::ranges::find(labels, label);
        if (found == labels.end()) return std::nullopt;
        return found - labels.begin();
    }
};

// A view that takes the diagonals. Dropping the axes of size 1 is all that broadcasting needs.
Term term_of(const Array& x, const Labels& labels) {
    const Shape shape = x.shape();
    const Dims strides = dense_layout(shape).strides;
    Term term;
    Shape sizes;
    Layout layout;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] == 1) continue;
        if (const auto earlier = term.axis_of(labels[axis])) {
            layout.strides[*earlier] += strides[axis];
        } else {
            term.labels.push_back(labels[axis]);
            sizes.push_back(shape[axis]);
            layout.strides.push_back(strides[axis]);
        }
    }
    term.array = to_array(graph::view(NodeRef(node_of("einsum", x)), sizes, layout));
    return term;
}

class Network {
public:
    Network(const Subscripts& subscripts, std::vector<Term> terms)
        : subscripts_(subscripts), terms_(std::move(terms)) {
        for (const Label label : subscripts.output) ++holders_[label];
        for (const Term& term : terms_) count(term, 1);
    }

    Term contracted() && {
        for (Term& term : terms_) sum_own_axes(term);
        while (terms_.size() > 1) {
            const auto [i, j] = cheapest_pair();
            Term product = product_of(terms_[i], terms_[j]);
            count(terms_[i], -1);
            count(terms_[j], -1);
            count(product, 1);
            terms_[i] = std::move(product);
            terms_.erase(terms_.begin() + static_cast<std::ptrdiff_t>(j));
        }
        return std::move(terms_.front());
    }

private:
    // The elements of a product, then the multiplications that make it.
    using Cost = std::pair<double, double>;

    void count(const Term& term, int change) noexcept {
        for (const Label label : term.labels) holders_[label] += change;
    }

    void sum_own_axes(Term& term) const {
        const auto is_own = [&](Label label) { return holders_[label] == 1; };
        Dims axes;
        for (std::int64_t axis = 0; axis < std::ssize(term.labels); ++axis) {
            if (is_own(term.labels[axis])) axes.push_back(axis);
        }
        if (axes.empty()) return;
        term.array = sum(term.array, axes, {.dtype = term.array.dtype()});
        std::erase_if(term.labels, is_own);
    }

    Cost cost_of(const Term& a, const Term& b) const {
        auto elements = static_cast<double>(a.array.size()) * static_cast<double>(b.array.size());
        double multiplications = elements;
        for (const Label label : a.labels) {
            if (!b.axis_of(label)) continue;
            const auto size = static_cast<double>(subscripts_.sizes[label]);
            multiplications /= size;
            elements /= holders_[label] == 2 ? size * size : size;
        }
        return {elements, multiplications};
    }

    std::pair<std::size_t, std::size_t> cheapest_pair() const {
        std::pair<std::size_t, std::size_t> best{0, 1};
        Cost least{std::numeric_limits<double>::infinity(), 0};
        for (std::size_t i = 0; i < terms_.size(); ++i) {
            for (std::size_t j = i + 1; j < terms_.size(); ++j) {
                const Cost cost = cost_of(terms_[i], terms_[j]);
                if (cost >= least) continue;
                least = cost;
                best = {i, j};
            }
        }
        return best;
    }

    Term product_of(const Term& a, const Term& b) const {
        AxisPairs summed;
        AxisPairs shared;
        Labels labels;
        for (std::int64_t in_a = 0; in_a < std::ssize(a.labels); ++in_a) {
            const Label label = a.labels[in_a];
            const std::optional<std::int64_t> in_b = b.axis_of(label);
            if (!in_b) continue;
            const bool is_needed = holders_[label] > 2;
            AxisPairs& pairs = is_needed ? shared : summed;
            pairs.a.push_back(in_a);
            pairs.b.push_back(*in_b);
            if (is_needed) labels.push_back(label);
        }
        for (const Label label : a.labels) {
            if (!b.axis_of(label)) labels.push_back(label);
        }
        for (const Label label : b.labels) {
            if (!a.axis_of(label)) labels.push_back(label);
        }
        return {contract("einsum", a.array, b.array, summed, shared), std::move(labels)};
    }

    const Subscripts& subscripts_;
    std::vector<Term> terms_;
    std::array<int, label_count> holders_{};  // The terms that have each label, and the result.
};

}  // namespace

Array einsum(std::string_view subscripts, const std::vector<Array>& operands) {
    Promotion promotion;
    std::vector<Array> arrays;
    std::vector<Shape> shapes;
    arrays.reserve(operands.size());
    shapes.reserve(operands.size());
    for (const Array& operand : operands) {
        arrays.push_back(beside("einsum", operand, operands.front()));
        shapes.push_back(operand.shape());
        promotion.add(operand.dtype());
    }
    const Subscripts parsed = parse_subscripts(subscripts, shapes);
    const DType dtype = promotion.result();
    const Shape shape = parsed.shape_of(parsed.output);
    if (std::ranges::count(parsed.sizes, 0) > 0) {
        return zeros(shape, dtype, arrays.front().session());
    }

    std::vector<Term> terms;
    terms.reserve(arrays.size());
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        Term& term = terms.emplace_back(term_of(arrays[i], parsed.inputs[i]));
        term.array = astype(term.array, widened(dtype));
    }
    const Term result = Network(parsed, std::move(terms)).contracted();
    Dims order;
    for (const Label label : parsed.output) {
        if (const auto axis = result.axis_of(label)) order.push_back(*axis);
    }
    return astype(reshape(permute_dims(result.array, order), shape), dtype);
}

}  // namespace keel
