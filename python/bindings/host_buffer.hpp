#pragma once

#include "bindings/arguments.hpp"

#include <keel/host_view.hpp>

#include <memory>
#include <optional>

namespace keel::python {

/// Whether the object has the buffer protocol, or an `__array__` that leads to it.
bool has_host_buffer(nb::handle object) noexcept;

/// Another object's elements, which stay where they are while this lives. Needs the GIL.
class HostBuffer {
public:
    /// Raises TypeError if Keel has no dtype for them, or if they have a mask.
    HostBuffer(const Call& call, nb::handle object);

    DType dtype() const noexcept { return dtype_; }
    Shape shape() const;
    bool is_writable() const noexcept { return buffer_->readonly == 0; }
    bool is_row_major() const noexcept;

    /// Empty if the byte order is not the host's, or a stride is no whole number of elements.
    std::optional<HostView> view() const;

    Array copy(const Session& session) const;

private:
    struct Release {
        void operator()(Py_buffer* buffer) const noexcept;
    };

    std::unique_ptr<Py_buffer, Release> buffer_;
    DType dtype_ = uint8;
    bool is_swapped_ = false;
};

}  // namespace keel::python
