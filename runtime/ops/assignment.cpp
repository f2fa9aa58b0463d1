#include "ops/assignment.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/operands.hpp"
#include "ops/selection.hpp"

#include <keel/dtype_info.hpp>
#include <keel/operators.hpp>

#include <array>
#include <utility>

namespace keel {
namespace {

using kernels::Combiner;
using InPlace = Array& (*)(Array&, Operand);

void check_kind(std::string_view function, DType result, DType target) {
    if (kind_of(result) > kind_of(target)) {
        fail(StatusCode::InvalidType,
             "{}: the result is {}, which an array of {} cannot hold. Assign it, or use astype()",
             function, result, target);
    }
}

Array& rebind(std::string_view function, Array& target, Array result) {
    const Node& old = node_of(function, target);
    const Node& value = node_of(function, result);
    if (value.shape() != old.shape()) {
        fail(StatusCode::InvalidArgument, "{}: the result has shape {}, and the array has shape {}",
             function, value.shape(), old.shape());
    }
    check_kind(function, value.dtype(), old.dtype());
    if (value.dtype() != old.dtype()) result = astype(result, old.dtype());
    return target = std::move(result);
}

// As in NumPy, a value may have more axes than the slice if the extra ones have size 1.
NodeRef fit_to_slice(std::string_view function, NodeRef value, const Shape& slice) {
    if (value->shape() == slice) return value;
    Shape shape;
    std::size_t left = value->shape().size();
    for (const std::int64_t size : value->shape()) {
        if (left-- <= slice.size() || size != 1 || !shape.empty()) shape.push_back(size);
    }
    if (!broadcasts_to(shape, slice)) {
        fail(StatusCode::InvalidArgument, "{}: shape {} does not broadcast to the slice's shape {}",
             function, value->shape(), slice);
    }
    return graph::broadcast(graph::reshape(std::move(value), shape), slice);
}

NodeRef fitted(std::string_view function, Operand value, const Node& base, const Shape& shape) {
    if (value.array() == nullptr) {
        return graph::constant(base.engine(), shape,
                               checked_value(function, value.scalar(), base.dtype()));
    }
    NodeRef values = node_in(function, *value.array(), base.engine());
    if (values->dtype() != base.dtype())
        values = converted(function, std::move(values), base.dtype());
    return fit_to_slice(function, std::move(values), shape);
}

/// One statement with Array::at. Each member gives the array as it is afterwards.
class Write {
public:
    Write(const Array& target, std::span<const Index> subscript, Operand value)
        : target_(target), selection_("at", target, subscript, CheckReport::Once), value_(value) {}

    Array assign() {
        const Array* const mask = mask_for_one_value();
        if (mask == nullptr) return with(Combiner::Last, value_);
        return selection_.with_part(
            where(*mask, fitted_values("at", value_, target_, {}), selection_.read_part()));
    }

    Array modify(InPlace operation) {
        const Array* const mask = mask_for_one_value();
        const Array old = mask != nullptr ? selection_.read_part() : selection_.read();
        Array changed = old;
        operation(changed, value_);
        return mask != nullptr ? selection_.with_part(where(*mask, changed, old))
                               : with(Combiner::Last, changed);
    }

    Array accumulate(Combiner combiner, Array (*function)(Operand, Operand)) {
        if (combiner != Combiner::Sum) required_dtype("at", target_, Takes::Ordered);
        check_kind("at", common_dtype("at", std::array{Operand(target_), value_}), target_.dtype());
        const Array bounded = combiner == Combiner::Sum ? Array() : within_range();
        const Operand value = bounded.valid() ? Operand(bounded) : value_;
        if (selection_.has_arrays()) return with(combiner, value);
        return selection_.with_part(
            function(selection_.read(), fitted_values("at", value, target_, selection_.shape())));
    }

private:
    // Integers that would wrap in the array's dtype must not win a comparison by that.
    Array within_range() const {
        const DType dtype = target_.dtype();
        if (value_.array() == nullptr || !is_integer(dtype) ||
            can_cast(value_.array()->dtype(), dtype))
            return {};
        return clip(*value_.array(), iinfo(dtype).min, iinfo(dtype).max);
    }

    // Such a write need not wait to learn how many elements the mask picks.
    const Array* mask_for_one_value() const {
        const bool is_one =
            value_.array() == nullptr || node_of("at", *value_.array()).shape().empty();
        return is_one ? selection_.whole_mask() : nullptr;
    }

    Array with(Combiner combiner, Operand value) {
        return selection_.written(combiner,
                                  fitted_values("at", value, target_, selection_.shape()));
    }

    const Array& target_;
    Selection selection_;
    Operand value_;
};

// Such a write is an Update as it stands, and loops make many of them.
bool is_plain(const Array& target, std::span<const Index> subscript) {
    return is_basic(subscript) && !node_of("at", target).is<graph::View>();
}

void modify(Array& target, std::span<const Index> subscript, InPlace operation, Operand value) {
    if (!is_plain(target, subscript)) {
        target = Write(target, subscript, value).modify(operation);
        return;
    }
    Node& base = node_of("at", target);
    const Subscripted part = apply_subscript("at", base.shape(), subscript);
    Array changed = to_array(graph::view(NodeRef(base), part.shape, part.layout));
    operation(changed, value);
    target = to_array(graph::update(NodeRef(base), part.layout, NodeRef(node_of("at", changed))));
}

}  // namespace

Array fitted_values(std::string_view function, Operand value, const Array& target,
                    const Shape& shape) {
    return to_array(fitted(function, value, node_of(function, target), shape));
}

// NOLINTNEXTLINE(misc-unconventional-assign-operator)
void SliceWriter::operator=(Operand value) && {
    if (!is_plain(*target_, subscript_)) {
        *target_ = Write(*target_, subscript_, value).assign();
        return;
    }
    Node& base = node_of("at", *target_);
    const Subscripted part = apply_subscript("at", base.shape(), subscript_);
    *target_ =
        to_array(graph::update(NodeRef(base), part.layout, fitted("at", value, base, part.shape)));
}

void SliceWriter::add(Operand value) && {
    *target_ = Write(*target_, subscript_, value).accumulate(Combiner::Sum, keel::add);
}

void SliceWriter::minimum(Operand value) && {
    *target_ = Write(*target_, subscript_, value).accumulate(Combiner::Min, keel::minimum);
}

void SliceWriter::maximum(Operand value) && {
    *target_ = Write(*target_, subscript_, value).accumulate(Combiner::Max, keel::maximum);
}

// clang-format off
Array& operator+=(Array& a, Operand b) { return rebind("operator+=", a, a + b); }
Array& operator-=(Array& a, Operand b) { return rebind("operator-=", a, a - b); }
Array& operator*=(Array& a, Operand b) { return rebind("operator*=", a, a * b); }
Array& operator/=(Array& a, Operand b) { return rebind("operator/=", a, a / b); }
Array& operator%=(Array& a, Operand b) { return rebind("operator%=", a, a % b); }
Array& operator&=(Array& a, Operand b) { return rebind("operator&=", a, a & b); }
Array& operator|=(Array& a, Operand b) { return rebind("operator|=", a, a | b); }
Array& operator^=(Array& a, Operand b) { return rebind("operator^=", a, a ^ b); }
Array& operator<<=(Array& a, Operand b) { return rebind("operator<<=", a, a << b); }
Array& operator>>=(Array& a, Operand b) { return rebind("operator>>=", a, a >> b); }

void SliceWriter::operator+=(Operand value) && { modify(*target_, subscript_, keel::operator+=, value); }
void SliceWriter::operator-=(Operand value) && { modify(*target_, subscript_, keel::operator-=, value); }
void SliceWriter::operator*=(Operand value) && { modify(*target_, subscript_, keel::operator*=, value); }
void SliceWriter::operator/=(Operand value) && { modify(*target_, subscript_, keel::operator/=, value); }
void SliceWriter::operator%=(Operand value) && { modify(*target_, subscript_, keel::operator%=, value); }
void SliceWriter::operator&=(Operand value) && { modify(*target_, subscript_, keel::operator&=, value); }
void SliceWriter::operator|=(Operand value) && { modify(*target_, subscript_, keel::operator|=, value); }
void SliceWriter::operator^=(Operand value) && { modify(*target_, subscript_, keel::operator^=, value); }
void SliceWriter::operator<<=(Operand value) && { modify(*target_, subscript_, keel::operator<<=, value); }
void SliceWriter::operator>>=(Operand value) && { modify(*target_, subscript_, keel::operator>>=, value); }
// clang-format on

}  // namespace keel
