#pragma once

#include <keel/dtype.hpp>
#include <keel/shape.hpp>
#include <keel/status.hpp>

#include <fmt/core.h>

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

// Making and throwing statuses, with Keel's types formatted as users see them.

namespace keel {

template <typename T>
struct FormatAsString {
    static constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
    static auto format(const T& value, fmt::format_context& context) {
        // fmt::format_to() would need a symbol of libfmt that GCC and Clang spell differently.
        auto out = context.out();
        for (const char c : keel::to_string(value)) *out++ = c;
        return out;
    }
};

}  // namespace keel

// Each by itself, so that it wins over {fmt}'s own for ranges.
template <>
struct fmt::formatter<keel::DType> : keel::FormatAsString<keel::DType> {};
template <>
struct fmt::formatter<keel::Dims> : keel::FormatAsString<keel::Dims> {};

namespace keel {

template <typename... Args>
Status failure(StatusCode code, fmt::format_string<Args...> message, Args&&... args) {
    return {code, fmt::format(message, std::forward<Args>(args)...)};
}

template <typename... Args>
[[noreturn]] void fail(StatusCode code, fmt::format_string<Args...> message, Args&&... args) {
    throw Error(failure(code, message, std::forward<Args>(args)...));
}

inline void throw_if_failed(const Status& status) {
    if (!status.ok()) throw Error(status);
}

/// The same failure, as "context: message".
Status in_context(std::string_view context, const Status& status);

/// An IoError, in the system's words for this `errno`.
Status io_failure(int error_number);

/// A size for people, such as "512 B" or "1.5 GiB".
std::string format_bytes(std::uint64_t bytes);

}  // namespace keel
