#pragma once

#include <keel/status.hpp>

#include <exception>
#include <new>

/// Returns from the enclosing function if `expression`, a Status or a Result, has failed.
#define KEEL_TRY(expression)                                               \
    do {                                                                   \
        if (const auto& keel_outcome = (expression); !keel_outcome.ok()) { \
            return ::keel::status_of(keel_outcome);                        \
        }                                                                  \
    } while (false)

namespace keel {

inline Status status_of(const Status& status) noexcept {
    return status;
}

template <typename T>
Status status_of(const Result<T>& result) noexcept {
    return result.status();
}

/// Calls `step`, which returns a Status or a Result, and turns what it throws into a failure.
template <typename Step>
auto catching(const Step& step) -> decltype(step()) {
    try {
        return step();
    } catch (const Error& error) {
        return error.status();
    } catch (const std::bad_alloc&) {
        return Status(StatusCode::OutOfMemory, "no host memory");  // Short, so as to need none.
    } catch (const std::exception& error) {
        return Status(StatusCode::DeviceError, error.what());
    } catch (...) {
        return Status(StatusCode::DeviceError, "an exception of unknown type was thrown");
    }
}

}  // namespace keel
