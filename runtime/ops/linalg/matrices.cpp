#include "ops/linalg/matrices.hpp"

#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/shape_rules.hpp"
#include "dispatch/factor.hpp"
#include "ops/custom_rule.hpp"
#include "ops/linalg/shapes.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>

#include <algorithm>
#include <utility>

namespace keel::linalg {

Matrices::Matrices(std::string_view function, const Array& x, DType with)
    : function_(function),
      result_dtype_(inexact_dtype(result_type(checked_matrices(function, x).dtype(), with))),
      values_(astype(x, widened(result_dtype_))),
      stack_(stack_of(x.shape())) {}

std::int64_t Matrices::shorter_side() const {
    return std::min(rows(), columns());
}

Matrices Matrices::with_values(const Array& values) const {
    Matrices other = *this;
    other.values_ = values;
    other.stack_ = stack_of(values.shape());
    return other;
}

Matrices Matrices::in_double() const {
    return with_values(astype(values_, result_type(dtype(), float64)));
}

std::vector<Array> Matrices::factor(kernels::Routine routine, const std::vector<Part>& parts,
                                    std::int64_t r, const Array& b) const {
    std::vector<graph::FactorOutput> outputs;
    outputs.reserve(parts.size());
    for (const Part& part : parts) {
        outputs.push_back({part.dtype, joined(stack_, part.shape)});
        check_shape(function_, outputs.back().shape);
    }
    std::vector<Array> results;
    results.reserve(parts.size());
    if (empty() || (b.valid() && b.size() == 0)) {
        for (const graph::FactorOutput& output : outputs) {
            results.push_back(zeros(output.shape, output.dtype, values_.session()));
        }
        return results;
    }
    std::vector<NodeRef> inputs{NodeRef(node_of(function_, values_))};
    if (b.valid()) inputs.emplace_back(node_of(function_, b));
    Result<std::vector<NodeRef>> nodes = graph::factor(
        routine, {element_count(stack_), rows(), columns(), r}, std::move(inputs), outputs);
    if (!nodes) throw Error(in_context(function_, nodes.status()));
    for (NodeRef& node : *nodes) {
        results.push_back(
            without_rule(to_array(std::move(node)), {values_, b.valid() ? b : values_}, function_));
    }
    return results;
}

Array Matrices::identity(std::int64_t height, std::int64_t width) const {
    return broadcast_to(eye(height, width, dtype(), values_.session()),
                        joined(stack_, {height, width}));
}

Array Matrices::rounded(const Array& result) const {
    const DType part = real_dtype(result_dtype_);
    return astype(result, is_complex(result.dtype()) ? complex_dtype(widened(part)) : part);
}

Array singular_values(const Matrices& a) {
    return a.factor(kernels::Routine::Svd, {{real_dtype(a.dtype()), {a.shorter_side()}}}).front();
}

Svd singular_system(const Matrices& a, bool full_matrices) {
    const std::int64_t m = a.rows();
    const std::int64_t n = a.columns();
    const std::int64_t r = full_matrices ? std::max(m, n) : a.shorter_side();
    const std::vector<Array> parts = a.factor(kernels::Routine::Svd,
                                              {{real_dtype(a.dtype()), {a.shorter_side()}},
                                               {a.dtype(), {m, std::min(m, r)}},
                                               {a.dtype(), {std::min(n, r), n}}},
                                              r);
    if (a.empty()) return {a.identity(m, std::min(m, r)), parts[0], a.identity(std::min(n, r), n)};
    return {parts[1], parts[0], parts[2]};
}

}  // namespace keel::linalg
