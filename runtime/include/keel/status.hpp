#pragma once

#include <keel/export.hpp>

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace keel {

enum class StatusCode : std::uint8_t {
    Ok,
    InvalidArgument,  ///< A shape, value, option or environment variable is not allowed.
    InvalidType,      ///< A function does not take this dtype.
    InvalidAxis,      ///< The array has no such axis.
    OutOfRange,       ///< An index lies outside the array.
    Overflow,         ///< A number does not fit in the dtype that it must have.
    NumericalError,   ///< A matrix is singular, or a factorisation of it fails in another way.
    OutOfMemory,
    Unavailable,         ///< The device or driver is not there, which is normal.
    DeviceError,         ///< The device or driver is there, and failed.
    DeviceLost,          ///< As DeviceError, and the session's arrays are gone for good.
    Unsupported,         ///< The request is valid, but this device or Keel cannot meet it.
    IoError,             ///< A file cannot be opened, read or written.
    InvalidData,         ///< A file is truncated, or is not what it claims to be.
    CommunicationError,  ///< MPI failed, or another rank has left.
    Internal,            ///< A fault in Keel.
};

/// The code in words, such as "out of memory".
KEEL_API std::string_view to_string(StatusCode code) noexcept;

/// Success, or the cause of a failure with an optional hint at the cure. Cheap to copy.
class KEEL_API [[nodiscard]] Status {
public:
    Status() noexcept = default;
    Status(StatusCode code, std::string message, std::string hint = {}, int error_number = 0);

    bool ok() const noexcept { return failure_ == nullptr; }
    explicit operator bool() const noexcept { return ok(); }

    StatusCode code() const noexcept;
    const std::string& message() const noexcept;
    const std::string& hint() const noexcept;
    /// The `errno` behind an IoError, such as ENOENT. Otherwise 0.
    int error_number() const noexcept;

private:
    struct Failure;
    std::shared_ptr<const Failure> failure_;
};

/// The message followed by the hint, or "ok".
KEEL_API std::string to_string(const Status& status);
KEEL_API std::ostream& operator<<(std::ostream& out, const Status& status);
KEEL_API std::ostream& operator<<(std::ostream& out, StatusCode code);

/// What array functions throw.
class KEEL_API Error : public std::runtime_error {
public:
    explicit Error(Status status);

    const Status& status() const noexcept { return status_; }
    StatusCode code() const noexcept { return status_.code(); }

private:
    Status status_;
};

/// A value, or the status that says why there is none. Reaching for a missing value throws Error.
template <typename T>
class [[nodiscard]] Result {
public:
    template <std::convertible_to<T> U = T>
    Result(U&& value) : value_(std::in_place, std::forward<U>(value)) {}
    Result(Status failure)
        : status_(failure.ok() ? Status(StatusCode::Internal, "a result holds no value")
                               : std::move(failure)) {}

    bool ok() const noexcept { return value_.has_value(); }
    explicit operator bool() const noexcept { return ok(); }
    const Status& status() const noexcept { return status_; }

    T& value() & { return value_of(*this); }
    const T& value() const& { return value_of(*this); }
    T value() && { return std::move(value_of(*this)); }

    T& operator*() & { return value(); }
    const T& operator*() const& { return value(); }
    T operator*() && { return std::move(value()); }
    T* operator->() { return &value(); }
    const T* operator->() const { return &value(); }

private:
    template <typename Self>
    static auto& value_of(Self& self) {
        if (!self.value_.has_value()) throw Error(self.status_);
        return *self.value_;
    }

    std::optional<T> value_;
    Status status_;
};

}  // namespace keel
