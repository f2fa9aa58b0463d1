#include "base/dtype_traits.hpp"
#include "bindings/function.hpp"
#include "bindings/host_buffer.hpp"
#include "bindings/topics.hpp"

#include <keel/buffers.hpp>
#include <keel/creation.hpp>

#include <memory>

namespace keel::python {
namespace {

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

void bind_buffers(nb::module_& module) {
    nb::class_<BorrowedBuffer>(module, "BorrowedBuffer", nb::is_final())
        .def("array", &BorrowedBuffer::array)
        .def("end", &BorrowedBuffer::end);
    define_with_gil(module, "borrow", 2, start_borrow);
    define_with_gil(module, "is_borrowed", 1, ask<&Variable::is_borrowed>);
    define_with_gil(module, "has_ended", 1, ask<&Variable::has_ended>);
    define_with_gil(module, "eval_into", 2, evaluate_into);
    define_with_gil(module, "from_bytes", 3, from_bytes);
}

}  // namespace keel::python
