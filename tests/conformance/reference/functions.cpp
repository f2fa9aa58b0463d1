#include "conformance/reference/functions.hpp"

#include "conformance/reference/complex_functions.hpp"

#include <algorithm>
#include <utility>

namespace keel::reference {
namespace {

/// Bool, then integer, then floating, then complex.
int level(DType dtype) {
    if (dtype == bool_) return 0;
    if (is_complex(dtype)) return 3;
    return is_float(dtype) ? 2 : 1;
}

DType promote_arguments(const std::vector<Argument>& arguments) {
    std::vector<DType> strong;
    for (const Argument& argument : arguments) {
        if (!argument.weak()) strong.push_back(argument.table().dtype);
    }
    DType result = promote(strong);
    for (const Argument& argument : arguments) {
        const DType dtype = argument.table().dtype;
        if (level(dtype) <= level(result)) continue;
        result = is_float(result) ? promote({result, complex64}) : dtype;
    }
    return result;
}

DType floating(DType promoted, const std::vector<Argument>& arguments) {
    std::vector<DType> dtypes{promoted == bfloat16 ? bfloat16 : float16};
    for (const Argument& argument : arguments) {
        dtypes.push_back(argument.weak() ? promoted : argument.table().dtype);
    }
    return promote(dtypes);
}

Result<DType> computation_dtype(Domain domain, const std::vector<Argument>& arguments) {
    const DType promoted = promote_arguments(arguments);
    const bool on_bits = domain == Domain::Bits || domain == Domain::Shift;
    if ((on_bits && is_float(promoted)) || (domain == Domain::NoBool && promoted == bool_)) {
        return Status(StatusCode::InvalidType, "the function does not take this dtype");
    }
    if (promoted == bool_ && (domain == Domain::BoolAsInt8 || domain == Domain::Shift)) return int8;
    if (domain == Domain::Quotient && !is_float(promoted)) return float64;
    if (domain == Domain::Floating) return floating(promoted, arguments);
    return promoted;
}

Status check_scalars(const std::vector<Argument>& arguments, DType dtype) {
    for (const Argument& argument : arguments) {
        if (!argument.weak() || kind(dtype) >= Kind::Float) continue;
        const Number value = argument.table().values.front();
        if (value < lowest(dtype) || value > highest(dtype)) {
            return {StatusCode::Overflow, "the scalar does not fit"};
        }
    }
    return {};
}

Shape common_shape(const std::vector<Argument>& arguments) {
    Shape shape;
    for (const Argument& argument : arguments) {
        shape = broadcast_shapes(shape, argument.table().shape);
    }
    return shape;
}

Result<Table> evaluate_complex(const Function& function, const std::vector<Argument>& arguments,
                               DType dtype) {
    const ComplexForm* form = complex_form(function.name);
    if (form == nullptr) return Status(StatusCode::InvalidType, "the function takes real numbers");
    const Shape shape = common_shape(arguments);
    const DType read_as = function.domain == Domain::Test ? complex128 : dtype;
    const Table a = broadcast_to(astype(arguments.front().table(), read_as), shape);
    const Table b = broadcast_to(astype(arguments.back().table(), read_as), shape);
    Table result = filled(dtype, shape, 0);
    for (std::size_t i = 0; i < result.values.size(); ++i) {
        const ComplexValue value = form->element(element_of(a, i), element_of(b, i), dtype);
        result.values[i] = convert(value.real(), dtype, dtype);
        result.imaginary[i] = convert(value.imag(), dtype, dtype);
    }
    if (function.domain == Domain::Test || function.domain == Domain::Compare) {
        return astype(std::move(result), bool_);
    }
    return astype(std::move(result), form->gives_real ? part_dtype(dtype) : dtype);
}

}  // namespace

Array Function::operator()(const std::vector<Operand>& operands) const {
    if (arity() == 1) return std::get<Unary>(tested)(*operands.at(0).array());
    if (arity() == 2) return std::get<Binary>(tested)(operands.at(0), operands.at(1));
    return std::get<Ternary>(tested)(operands.at(0), operands.at(1), operands.at(2));
}

Argument::Argument(Scalar scalar) : scalar_(filled(scalar.dtype(), {}, scalar.as<double>())) {
    if (scalar.dtype() == complex128) scalar_.imaginary = {scalar.imag()};
    if (scalar.dtype() == int64) scalar_.values = {static_cast<Number>(scalar.as<std::int64_t>())};
    if (scalar.dtype() == uint64)
        scalar_.values = {static_cast<Number>(scalar.as<std::uint64_t>())};
}

Result<Table> evaluate(const Function& function, const std::vector<Argument>& arguments) {
    if (const DType promoted = promote_arguments(arguments); is_complex(promoted)) {
        return evaluate_complex(function, arguments, promoted);
    }
    const Result<DType> computed = computation_dtype(function.domain, arguments);
    if (!computed) return computed.status();
    const DType dtype = *computed;
    const bool any_float = std::ranges::any_of(
        arguments, [](const Argument& argument) { return is_float(argument.table().dtype); });
    const bool compares = function.domain == Domain::Compare;
    const bool tests = function.domain == Domain::Test;
    const bool converts = !tests && (!compares || any_float);

    if (function.name == "pow" && !is_float(dtype) && arguments.back().weak() &&
        arguments.back().table().values.front() < 0) {
        return Status(StatusCode::InvalidArgument, "an integer to a negative power");
    }
    if (Status status = check_scalars(arguments, dtype); converts && !status) return status;

    Table result = filled(compares || tests ? bool_ : dtype, common_shape(arguments), 0);
    std::vector<std::vector<Number>> columns;
    for (const Argument& argument : arguments) {
        const Table operand = astype(argument.table(), converts ? dtype : argument.table().dtype);
        columns.push_back(broadcast_to(operand, result.shape).values);
    }
    const std::vector<Number>& second = columns[std::min<std::size_t>(1, columns.size() - 1)];
    for (std::size_t i = 0; i < result.values.size(); ++i) {
        const Number value = function.element({dtype, columns[0][i], second[i], columns.back()[i]});
        result.values[i] = convert(value, dtype, result.dtype);
    }
    return result;
}

Result<Table> where(const Table& condition, const Argument& a, const Argument& b) {
    const DType dtype = promote_arguments({a, b});
    if (Status status = check_scalars({a, b}, dtype); !status) return status;
    const Shape shape = common_shape({condition, a, b});
    const Table mask = broadcast_to(astype(condition, bool_), shape);
    const Table otherwise = broadcast_to(astype(b.table(), dtype), shape);
    Table result = broadcast_to(astype(a.table(), dtype), shape);
    for (std::size_t i = 0; i < result.values.size(); ++i) {
        if (mask.values[i] != 0) continue;
        result.values[i] = otherwise.values[i];
        if (is_complex(dtype)) result.imaginary[i] = otherwise.imaginary[i];
    }
    return result;
}

Result<Table> update(const Function& function, const Table& target, const Argument& value) {
    Result<Table> result = evaluate(function, {target, value});
    if (!result) return result;
    if (kind(result->dtype) > kind(target.dtype)) {
        return Status(StatusCode::InvalidType, "the result would lose its kind");
    }
    return astype(*std::move(result), target.dtype);
}

Precision precision_of(const Function& function, const std::vector<Argument>& arguments) {
    const ComplexForm* form = complex_form(function.name);
    return form != nullptr && is_complex(promote_arguments(arguments)) ? form->precision
                                                                       : function.precision;
}

}  // namespace keel::reference
