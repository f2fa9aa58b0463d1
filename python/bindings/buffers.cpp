#include "base/dtype_traits.hpp"
#include "bindings/function.hpp"
#include "bindings/host_buffer.hpp"
#include "bindings/slots.hpp"
#include "bindings/topics.hpp"

#include <keel/buffers.hpp>
#include <keel/creation.hpp>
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

/// A Borrow, the Python buffer that it needs, and the keel.Array that ends with it.
class BorrowedBuffer {
public:
    BorrowedBuffer(const Call& call, nb::handle object, const Session& session)
        : buffer_(std::make_unique<HostBuffer>(call, object)) {
        if (const std::optional<HostView> view = buffer_->view()) {
            array_ = to_python(without_gil([&] {
                borrow_ = std::make_unique<Borrow>(*view, session);
                return borrow_->array();
            }));
        } else {
            array_ = to_python(buffer_->copy(session));
        }
        variable_of(array_)->mark_borrowed();
    }
    BorrowedBuffer(const BorrowedBuffer&) = delete;
    BorrowedBuffer& operator=(const BorrowedBuffer&) = delete;
    ~BorrowedBuffer() {
        array_.reset();
        without_gil([&] { borrow_.reset(); });
    }

    nb::object array() const { return array_; }

    // The caller may write to the memory next. So if this fails, the borrow still ends, and
    // reading what needed it is an error.
    void end() {
        if (!array_.is_valid()) return;
        variable_of(array_)->end_if_borrowed();
        array_.reset();
        const std::unique_ptr<HostBuffer> buffer = std::move(buffer_);
        std::unique_ptr<Borrow> borrow = std::move(borrow_);
        without_gil([&] {
            if (const std::unique_ptr<Borrow> last = std::move(borrow)) last->end();
        });
    }

private:
    std::unique_ptr<HostBuffer> buffer_;
    std::unique_ptr<Borrow> borrow_;  // Null for elements that no HostView describes.
    nb::object array_;
};

nb::object start_borrow(const Call& call) {
    const Session session = convert(call, call.argument(1), As<Session>());
    return nb::cast(new BorrowedBuffer(call, call.argument(0), session),
                    nb::rv_policy::take_ownership);
}

template <bool (Variable::*Question)() const noexcept>
nb::object ask(const Call& call) {
    const Variable* const variable = variable_of(call.argument(0));
    return to_python(variable != nullptr && (variable->*Question)());
}

nb::object evaluate_into(const Call& call) {
    const Array x = convert(call, call.argument(0), As<Array>());
    const nb::handle object = call.argument(1);
    // What __array__ gives for any other object may be a copy.
    if (PyObject_CheckBuffer(object.ptr()) == 0) {
        fail(PyExc_TypeError,
             "eval_into: the destination is a NumPy array or another buffer, not %s",
             class_name(object));
    }
    const HostBuffer buffer(call, object);
    const std::optional<HostView> view = buffer.view();
    // For a NumPy scalar, which cannot be assigned to, it is a copy too.
    if (!buffer.is_writable() || !nb::hasattr(object, "__setitem__")) {
        fail(PyExc_ValueError, "eval_into: the destination is read-only");
    }
    if (!view || !buffer.is_row_major()) {
        fail(PyExc_ValueError,
             "eval_into: the destination must be C-contiguous, and in this machine's byte order");
    }
    if (view->shape != x.shape() && view->shape != Shape{x.size()}) {
        fail(PyExc_ValueError,
             "eval_into: the destination has shape %s, and the array has shape %s",
             to_string(view->shape).c_str(), to_string(x.shape()).c_str());
    }
    without_gil([&] {
        eval_into(x, const_cast<void*>(view->data), static_cast<std::size_t>(x.size()),
                  view->dtype);
    });
    return nb::none();
}

nb::object from_bytes(const Call& call) {
    const HostBuffer buffer(call, call.argument(0));
    const DType dtype = convert(call, call.argument(1), As<DType>());
    const Shape shape = convert(call, call.argument(2), As<Dims>());
    const std::optional<HostView> view = buffer.view();
    if (!view || view->dtype != uint8 || view->shape.size() != 1 || !buffer.is_row_major() ||
        view->shape[0] % width_of(dtype) != 0) {
        fail(PyExc_ValueError, "%s: the bytes are no run of elements", call.function());
    }
    const HostData values(view->data, view->shape[0] / width_of(dtype), dtype);
    const Session session = call.session();
    return to_python(without_gil([&] { return asarray(values, shape, session); }));
}

}  // namespace

Slots buffer_slots() {
    return {slot(Py_bf_getbuffer, get_buffer), slot(Py_bf_releasebuffer, release_buffer)};
}

void bind_buffers(nb::module_& module) {
    nb::class_<BorrowedBuffer>(module, "BorrowedBuffer", nb::is_final())
        .def("array", &BorrowedBuffer::array)
        .def("end", &BorrowedBuffer::end);
    define_with_gil(module, "borrow", 2, start_borrow);
    define_with_gil(module, "is_borrowed", 1, ask<&Variable::is_borrowed>);
    define_with_gil(module, "has_ended", 1, ask<&Variable::has_ended>);
    define_with_gil(module, "eval_into", 2, evaluate_into);
    define_with_gil(module, "from_bytes", 3, from_bytes);
    define_with_gil(module, "raise_buffer_failure", 1, raise_buffer_failure);
}

}  // namespace keel::python
