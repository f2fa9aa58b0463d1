#include "base/dtype_traits.hpp"
#include "bindings/function.hpp"
#include "bindings/host_buffer.hpp"
#include "bindings/slots.hpp"

#include <keel/matmul.hpp>
#include <keel/operators.hpp>

#include <array>
#include <optional>

namespace keel::python {
namespace {

using Binary = Array (*)(Operand, Operand);
using InPlace = Array& (*)(Array&, Operand);

constexpr const char* function = "operator";

// Narrower than what asarray() takes: another kind of sequence, such as a sparse matrix, may have
// operators of its own. `__array_ufunc__ = None` is how any class says that it has.
bool is_operand(nb::handle value) noexcept {
    PyObject* const object = value.ptr();
    if (variable_of(value) != nullptr || PyFloat_CheckExact(object) || PyLong_CheckExact(object)) {
        return true;
    }
    if (nb::getattr(value, "__array_ufunc__", nb::handle()).is_none()) return false;
    return is_number(value) || is_list_or_tuple(value) || PyRange_Check(object) ||
           has_host_buffer(value);
}

// The commonest operands need no conversion. It refers to the variable's own handle.
std::optional<Operand> plain_operand(PyObject* value) {
    if (const Variable* variable = variable_of(value)) return variable->current();
    if (PyFloat_CheckExact(value)) return PyFloat_AS_DOUBLE(value);
    if (!PyLong_CheckExact(value)) return std::nullopt;
    return exact_number(value);
}

// Either operand may be the keel.Array. With NotImplemented, Python asks the other.
PyObject* apply(Binary operation, PyObject* left, PyObject* right, HugeInteger huge) {
    if (!is_operand(left) || !is_operand(right)) Py_RETURN_NOTIMPLEMENTED;
    return guarded([&] {
        if (is_only_thread()) {
            const std::optional<Operand> a = plain_operand(left);
            const std::optional<Operand> b = plain_operand(right);
            const RunsDeferred afterwards;
            if (a && b) return to_python(operation(*a, *b));
        }
        const std::array arguments{left, right};
        const Call call(function, arguments, huge);
        const HeldOperand a = convert(call, left, As<Operand>());
        const HeldOperand b = convert(call, right, As<Operand>());
        return to_python(without_gil([&] { return operation(a, b); }));
    });
}

PyObject* apply(InPlace operation, PyObject* self, PyObject* other) {
    if (!is_operand(other)) Py_RETURN_NOTIMPLEMENTED;
    return guarded([&] {
        const std::array arguments{self, other};
        const HeldOperand value = convert(Call(function, arguments), other, As<Operand>());
        variable_of(self)->rebind([&](Array& target) { operation(target, value); });
        return nb::borrow(self);
    });
}

template <Array (*Operation)(const Array&)>
PyObject* unary(PyObject* self) {
    return guarded([&] { return to_python(variable_of(self)->derive(Operation)); });
}

template <Binary Operation, HugeInteger Huge = HugeInteger::Overflows>
PyObject* binary(PyObject* left, PyObject* right) {
    return apply(Operation, left, right, Huge);
}

template <InPlace Operation>
PyObject* in_place(PyObject* self, PyObject* other) {
    return apply(Operation, self, other);
}

template <PyObject* (*Slot)(PyObject*, PyObject*)>
PyObject* without_modulus(PyObject* left, PyObject* right, PyObject* modulus) {
    if (modulus != Py_None) Py_RETURN_NOTIMPLEMENTED;
    return Slot(left, right);
}

PyObject* compare(PyObject* self, PyObject* other, int relation) {
    // In the order of Py_LT to Py_GE.
    constexpr std::array relations{less, less_equal, equal, not_equal, greater, greater_equal};
    return apply(relations[relation], self, other, HugeInteger::Exceeds);
}

Array matrix_product(Operand a, Operand b) {
    if (a.array() == nullptr || b.array() == nullptr) {
        throw Error({StatusCode::InvalidArgument, "matmul: takes arrays, not numbers", "Use *."});
    }
    return matmul(*a.array(), *b.array());
}

// For the operators that C++ lacks, by the rules of those that it has.
template <Binary Operation>
Array& assign_result(Array& target, Operand value) {
    const Array result = Operation(target, value);
    if (result.shape() != target.shape()) {
        throw Error({StatusCode::InvalidArgument,
                     "operator: the result has shape " + to_string(result.shape()) +
                         ", and the array has shape " + to_string(target.shape())});
    }
    if (kind_of(result.dtype()) > kind_of(target.dtype())) {
        throw Error({StatusCode::InvalidType,
                     "operator: the result is " + std::string(to_string(result.dtype())) +
                         ", which an array of " + std::string(to_string(target.dtype())) +
                         " cannot hold. Assign it, or use astype()"});
    }
    return target = astype(result, target.dtype());
}

}  // namespace

Slots operator_slots() {
    return {
        slot(Py_nb_negative, unary<negative>),
        slot(Py_nb_positive, unary<positive>),
        slot(Py_nb_absolute, unary<keel::abs>),
        slot(Py_nb_invert, unary<bitwise_invert>),
        slot(Py_tp_richcompare, compare),

        slot(Py_nb_add, binary<add>),
        slot(Py_nb_subtract, binary<subtract>),
        slot(Py_nb_multiply, binary<multiply>),
        slot(Py_nb_true_divide, binary<divide, HugeInteger::Rounds>),
        slot(Py_nb_floor_divide, binary<floor_divide>),
        slot(Py_nb_remainder, binary<keel::remainder>),
        slot(Py_nb_power, without_modulus<binary<keel::pow>>),
        slot(Py_nb_matrix_multiply, binary<matrix_product>),
        slot(Py_nb_and, binary<bitwise_and>),
        slot(Py_nb_or, binary<bitwise_or>),
        slot(Py_nb_xor, binary<bitwise_xor>),
        slot(Py_nb_lshift, binary<bitwise_left_shift>),
        slot(Py_nb_rshift, binary<bitwise_right_shift>),

        slot(Py_nb_inplace_add, in_place<&keel::operator+= >),
        slot(Py_nb_inplace_subtract, in_place<&keel::operator-= >),
        slot(Py_nb_inplace_multiply, in_place<&keel::operator*= >),
        slot(Py_nb_inplace_true_divide, in_place<&keel::operator/= >),
        slot(Py_nb_inplace_floor_divide, in_place<assign_result<floor_divide>>),
        slot(Py_nb_inplace_remainder, in_place<&keel::operator%= >),
        slot(Py_nb_inplace_power, without_modulus<in_place<assign_result<keel::pow>>>),
        slot(Py_nb_inplace_matrix_multiply, in_place<assign_result<matrix_product>>),
        slot(Py_nb_inplace_and, in_place<&keel::operator&= >),
        slot(Py_nb_inplace_or, in_place<&keel::operator|= >),
        slot(Py_nb_inplace_xor, in_place<&keel::operator^= >),
        slot(Py_nb_inplace_lshift, in_place<&keel::operator<<= >),
        slot(Py_nb_inplace_rshift, in_place<&keel::operator>>= >),
    };
}

}  // namespace keel::python
