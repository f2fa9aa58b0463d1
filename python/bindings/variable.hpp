#pragma once

#include "bindings/gil.hpp"

#include <keel/array.hpp>
#include <keel/status.hpp>

#include <nanobind/nanobind.h>

#include <mutex>
#include <utility>

namespace keel::python {

namespace nb = nanobind;

/// What a keel.Array is: a handle that `x[i] = v` and `+=` rebind, while other threads may use it.
///
/// Readers copy the handle with the GIL, and writers replace it with the GIL. Writers also take
/// turns, so that none is lost.
class Variable {
public:
    explicit Variable(Array value) noexcept : value_(std::move(value)) {}
    Variable(const Variable&) = delete;
    Variable& operator=(const Variable&) = delete;
    ~Variable() {
        value_ = Array();
        run_deferred();
    }

    /// Needs the GIL. It is a copy, and so stays the same once that is released.
    Array value() const noexcept { return value_; }

    /// Calls `change` on the value, without the GIL. If that throws, the value stays.
    template <typename Change>
    void rebind(const Change& change) {
        {
            std::unique_lock turn(writers_, std::defer_lock);
            Array changed;
            {
                const ReleasedGil released;
                turn.lock();
                changed = value_;
                change(changed);
            }
            value_ = std::move(changed);
        }
        run_deferred();
    }

    /// Why the latest request for a buffer failed, if it did. Needs the GIL.
    Status& buffer_failure() noexcept { return buffer_failure_; }

private:
    Array value_;
    std::mutex writers_;  // Never waited for with the GIL.
    Status buffer_failure_;
};

/// Null unless the object is a keel.Array.
Variable* variable_of(nb::handle object) noexcept;

/// A new keel.Array.
nb::object to_python(Array value);

}  // namespace keel::python
