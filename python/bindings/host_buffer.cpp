#include "bindings/host_buffer.hpp"

#include "base/dtype_traits.hpp"

#include <keel/buffers.hpp>
#include <keel/creation.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <vector>

namespace keel::python {
namespace {

// `code` is in the notation of the struct module.
std::optional<DTypeKind> kind_of_code(std::string_view code) noexcept {
    const auto is_among = [&](std::string_view letters) {
        return code.size() == 1 && letters.find(code) != std::string_view::npos;
    };
    if (code == "?") return DTypeKind::Bool;
    if (is_among("bhilqn")) return DTypeKind::Signed;
    if (is_among("BHILQN")) return DTypeKind::Unsigned;
    if (is_among("efd")) return DTypeKind::Float;
    if (code == "Zf" || code == "Zd" || is_among("FD")) return DTypeKind::Complex;
    return std::nullopt;
}

std::optional<DType> dtype_of_code(std::string_view code, Py_ssize_t width) noexcept {
    for (const DTypeTraits& entry : dtype_table) {
        if (entry.kind == kind_of_code(code) && width_of(entry.dtype) == width) return entry.dtype;
    }
    return std::nullopt;
}

[[noreturn]] void refuse_elements(const Call& call, nb::handle description) {
    fail(PyExc_TypeError, "%s: Keel has no dtype for elements of type %S", call.function(),
         description.ptr());
}

void swap_bytes(std::vector<std::byte>& bytes, DType dtype) {
    const std::int64_t width = width_of(real_dtype(dtype));
    for (auto number = bytes.begin(); number != bytes.end(); number += width) {
        std::reverse(number, number + width);
    }
}

}  // namespace

bool has_host_buffer(nb::handle object) noexcept {
    if (PyUnicode_Check(object.ptr()) || PyType_Check(object.ptr())) return false;
    return PyObject_CheckBuffer(object.ptr()) != 0 || nb::hasattr(object, "__array__");
}

void HostBuffer::Release::operator()(Py_buffer* buffer) const noexcept {
    PyBuffer_Release(buffer);
    delete buffer;
}

HostBuffer::HostBuffer(const Call& call, nb::handle object) : buffer_(new Py_buffer{}) {
    if (!has_host_buffer(object)) {
        fail(PyExc_TypeError, "%s: expected a NumPy array or another buffer, not %s",
             call.function(), class_name(object));
    }
    refuse_masked(call.function(), object);
    // __array__ comes first, because NumPy's dates offer their bytes as a buffer of uint8.
    const nb::object to_numpy = nb::getattr(object, "__array__", nb::handle());
    const nb::object source = to_numpy.is_valid() ? to_numpy() : nb::borrow(object);
    refuse_masked(call.function(), source);
    if (PyObject_GetBuffer(source.ptr(), buffer_.get(), PyBUF_RECORDS_RO) != 0) {
        if (!to_numpy.is_valid()) throw nb::python_error();
        PyErr_Clear();
        // The protocol has no code for ml_dtypes' bfloat16.
        const nb::str name(nb::getattr(source, "dtype", source.type()));
        if (std::string_view(name.c_str()) != "bfloat16") refuse_elements(call, name);
        *this = HostBuffer(call, source.attr("view")("uint16"));
        dtype_ = bfloat16;
        return;
    }

    const std::string_view format = buffer_->format != nullptr ? buffer_->format : "B";
    const bool has_order = format.find_first_of("@=<>!^") == 0;
    const std::optional<DType> dtype =
        dtype_of_code(format.substr(has_order ? 1 : 0), buffer_->itemsize);
    if (!dtype) refuse_elements(call, nb::getattr(source, "dtype", to_str(format)));
    dtype_ = *dtype;
    is_swapped_ =
        format.find_first_of(std::endian::native == std::endian::little ? ">!" : "<") == 0;
}

Shape HostBuffer::shape() const {
    return std::span(buffer_->shape, buffer_->ndim);
}

bool HostBuffer::is_row_major() const noexcept {
    return PyBuffer_IsContiguous(buffer_.get(), 'C') != 0;
}

std::optional<HostView> HostBuffer::view() const {
    if (is_swapped_) return std::nullopt;
    HostView view{.data = buffer_->buf, .dtype = dtype_, .shape = shape()};
    if (is_row_major()) return view;
    for (const Py_ssize_t stride : std::span(buffer_->strides, buffer_->ndim)) {
        if (stride % buffer_->itemsize != 0) return std::nullopt;
        view.strides.push_back(stride / buffer_->itemsize);
    }
    return view;
}

Array HostBuffer::copy(const Session& session) const {
    if (const std::optional<HostView> elements = view()) {
        return without_gil([&] {
            return elements->strides.empty()
                       ? asarray(HostData(elements->data, elements->shape, dtype_), session)
                       : asarray(*elements, session);
        });
    }
    std::vector<std::byte> bytes(static_cast<std::size_t>(buffer_->len));
    if (PyBuffer_ToContiguous(bytes.data(), buffer_.get(), buffer_->len, 'C') != 0) {
        throw nb::python_error();
    }
    return without_gil([&] {
        if (is_swapped_) swap_bytes(bytes, dtype_);
        return asarray(HostData(bytes.data(), shape(), dtype_), session);
    });
}

}  // namespace keel::python
