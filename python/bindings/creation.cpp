#include "bindings/asarray.hpp"
#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <keel/creation.hpp>

namespace keel::python {

template <>
inline constexpr std::string_view choices<MeshIndexing> = "xy, ij";

namespace {

using OptionalDType = std::optional<DType>;

/// The number of a diagonal. One beyond 64 bits is clipped, since it misses the matrix either way.
struct Offset {
    std::int64_t k;
};

Offset convert(const Call& /*call*/, nb::handle value, As<Offset> /*type*/) {
    const Py_ssize_t k = PyNumber_AsSsize_t(value.ptr(), nullptr);
    if (k == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
    return {k};
}

nb::object make_array(const Call& call) {
    const nb::handle device = call.argument(2);
    const Session session =
        device.is_none() ? call.session() : convert(call, device, As<Session>());
    const OptionalDType dtype = convert(call, call.argument(1), As<OptionalDType>());
    return to_python(copied_array(call, call.argument(0), dtype, session));
}

template <Array (*Function)(const Shape&, OptionalDType, OptionalSession)>
Array filled(const Shape& shape, OptionalDType dtype, const Session& session) {
    return Function(shape, dtype, session);
}

template <Array (*Function)(const Array&, OptionalDType, OptionalSession)>
Array filled_like(const Array& x, OptionalDType dtype, const std::optional<Session>& session) {
    return Function(x, dtype, session.value_or(x.session()));
}

template <auto Function>
Array by_diagonal(const Array& x, Offset offset) {
    return Function(x, {offset.k});
}

}  // namespace

void bind_creation(nb::module_& module) {
    define_with_gil(module, "asarray", 3, make_array);
    define(module, "zeros", filled<zeros>);
    define(module, "ones", filled<ones>);
    define(module, "empty", filled<empty>);
    define(module, "zeros_like", filled_like<zeros_like>);
    define(module, "ones_like", filled_like<ones_like>);
    define(module, "empty_like", filled_like<empty_like>);
    define(module, "full",
           [](const Shape& shape, Scalar value, OptionalDType dtype, const Session& session) {
               return full(shape, value, dtype, session);
           });
    define(module, "arange",
           [](Scalar start, Scalar stop, Scalar step, OptionalDType dtype, const Session& session) {
               return arange(start, stop, step, dtype, session);
           });
    define(
        module, "linspace",
        [](Scalar start, Scalar stop, std::int64_t num, OptionalDType dtype, const Session& session,
           bool endpoint) { return linspace(start, stop, num, dtype, session, {endpoint}); },
        {.huge = HugeInteger::Rounds});
    define(module, "eye",
           [](std::int64_t rows, std::int64_t columns, Offset offset, OptionalDType dtype,
              const Session& session) { return eye(rows, columns, dtype, session, {offset.k}); });
    define(module, "meshgrid", [](const std::vector<Array>& arrays, MeshIndexing indexing) {
        return meshgrid(arrays, {indexing});
    });
    define(module, "tril", by_diagonal<tril>);
    define(module, "triu", by_diagonal<triu>);
    define(module, "diag", by_diagonal<diag>);
}

}  // namespace keel::python
