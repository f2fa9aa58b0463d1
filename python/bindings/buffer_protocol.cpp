#include "base/dtype_traits.hpp"
#include "bindings/function.hpp"
#include "bindings/slots.hpp"
#include "bindings/topics.hpp"

#include <keel/buffers.hpp>
#include <keel/manipulation.hpp>

#include <algorithm>
#include <array>
#include <memory>

namespace keel::python {
namespace {

static_assert(std::is_same_v<Py_ssize_t, std::int64_t>, "a Shape is handed out as it is");

// The struct module's codes, in the order of the enumeration. NumPy's int64 is a long.
constexpr std::array<const char*, dtype_table.size()> formats{
    "?", "b", "h", "i", "l", "B", "H", "I", "L", "f", "d", "e", nullptr, "Zf", "Zd"};

/// What a Py_buffer points to.
struct Export {
    ReadGuard guard;
    Shape shape;
    Dims strides;  // In bytes.
};

bool asks_for(int flags, int request) noexcept {
    return (flags & request) == request;
}

std::unique_ptr<Export> export_of(const Array& x, int flags) {
    const bool by_columns = asks_for(flags, PyBUF_F_CONTIGUOUS);
    const bool strided = asks_for(flags, PyBUF_STRIDES) && !by_columns &&
                         !asks_for(flags, PyBUF_C_CONTIGUOUS) &&
                         !asks_for(flags, PyBUF_ANY_CONTIGUOUS);
    const ReadGuard guard(by_columns ? transpose(x) : x, {.strided = strided});
    Dims strides = guard.view().strides;
    for (std::int64_t& stride : strides) stride *= width_of(x.dtype());
    if (by_columns) std::ranges::reverse(strides);
    return std::make_unique<Export>(Export{guard, x.shape(), std::move(strides)});
}

int get_buffer(PyObject* self, Py_buffer* buffer, int flags) {
    buffer->obj = nullptr;
    return guarded(-1, [&] {
        Variable& variable = *variable_of(self);
        const Array x = variable.value();
        const char* const format = formats[static_cast<std::size_t>(x.dtype())];
        if (asks_for(flags, PyBUF_WRITABLE)) {
            fail(PyExc_BufferError, "an array's buffer is read-only. numpy.array(x) is a copy");
        }
        if (format == nullptr) {
            fail(PyExc_BufferError, "a buffer cannot hold bfloat16. Use astype(), or DLPack");
        }
        std::unique_ptr<Export> elements;
        variable.buffer_failure() = {};
        try {
            elements = without_gil([&] { return export_of(x, flags); });
        } catch (const Error& error) {
            variable.buffer_failure() = error.status();
            throw;
        }
        const bool has_shape = asks_for(flags, PyBUF_ND);
        *buffer = {};
        buffer->buf = const_cast<void*>(elements->guard.view().data);
        buffer->itemsize = width_of(x.dtype());
        buffer->len = x.size() * buffer->itemsize;
        buffer->readonly = 1;
        buffer->ndim = has_shape ? x.ndim() : 1;
        if (asks_for(flags, PyBUF_FORMAT)) buffer->format = const_cast<char*>(format);
        if (has_shape) buffer->shape = elements->shape.begin();
        if (asks_for(flags, PyBUF_STRIDES)) buffer->strides = elements->strides.begin();
        buffer->internal = elements.release();
        buffer->obj = Py_NewRef(self);
        return 0;
    });
}

void release_buffer(PyObject* /*self*/, Py_buffer* buffer) {
    delete static_cast<Export*>(buffer->internal);
}

// NumPy drops the error of a buffer that fails, and calls __array__ instead. Some errors are
// reported only once, so reading again there would hide them.
nb::object raise_buffer_failure(const Call& call) {
    Variable* const variable = variable_of(call.argument(0));
    if (variable != nullptr && !variable->buffer_failure().ok()) {
        throw Error(std::exchange(variable->buffer_failure(), {}));
    }
    return nb::none();
}

}  // namespace

Slots buffer_slots() {
    return {slot(Py_bf_getbuffer, get_buffer), slot(Py_bf_releasebuffer, release_buffer)};
}

void bind_buffer_protocol(nb::module_& module) {
    define_with_gil(module, "raise_buffer_failure", 1, raise_buffer_failure);
}

}  // namespace keel::python
