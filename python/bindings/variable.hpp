#pragma once

#include "bindings/errors.hpp"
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

    /// Needs the GIL. It is a copy, and so stays the same once that is released. Raises ValueError
    /// if the variable has ended.
    Array value() const { return current(); }

    /// The handle itself, for as long as the GIL is held and no Python code runs.
    const Array& current() const {
        if (has_ended()) refuse_use();
        return value_;
    }

    /// Returns `function(value)`. Here and in rebind(), other threads may have the GIL meanwhile.
    template <typename Function>
    Array derive(const Function& function) const {
        if (!is_only_thread()) return without_gil([&, x = value()] { return function(x); });
        const RunsDeferred afterwards;
        return function(current());
    }

    /// Calls `change` on the value. If that throws, it must leave the value as it was.
    template <typename Change>
    void rebind(const Change& change) {
        if (is_only_thread()) {
            const RunsDeferred afterwards;
            if (has_ended()) refuse_use();
            change(value_);
            is_borrowed_ = false;
            return;
        }
        {
            std::unique_lock turn(writers_, std::defer_lock);
            Array changed;
            {
                const ReleasedGil released;
                turn.lock();
                changed = value_;
                if (changed.valid()) change(changed);
            }
            if (has_ended()) refuse_use();
            value_ = std::move(changed);
            is_borrowed_ = false;
        }
        run_deferred();
    }

    /// Whether it is what keel.borrow gave, and has not been written to. These four need the GIL.
    bool is_borrowed() const noexcept { return is_borrowed_; }
    bool has_ended() const noexcept { return !value_.valid(); }
    void mark_borrowed() noexcept { is_borrowed_ = true; }

    /// The name in `with borrow(a) as x` outlives the block, and its value would need a copy of
    /// `a`.
    void end_if_borrowed() {
        std::unique_lock turn(writers_, std::defer_lock);
        {
            const ReleasedGil released;
            turn.lock();
        }
        if (is_borrowed_) value_ = Array();
    }

    /// Why the latest request for a buffer failed, if it did. Needs the GIL.
    Status& buffer_failure() noexcept { return buffer_failure_; }

private:
    [[noreturn]] static void refuse_use() {
        fail(PyExc_ValueError, "%s",
             "this array ended with its `with keel.borrow(...) as x` block. To use its values "
             "afterwards, keep x.copy() from inside the block");
    }

    Array value_;
    bool is_borrowed_ = false;
    std::mutex writers_;  // Never waited for with the GIL.
    Status buffer_failure_;
};

/// Null unless the object is a keel.Array.
Variable* variable_of(nb::handle object) noexcept;

/// A new keel.Array.
nb::object to_python(Array value);

}  // namespace keel::python
