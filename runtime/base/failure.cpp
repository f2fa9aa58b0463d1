#include "base/failure.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <system_error>

namespace keel {

Status in_context(std::string_view context, const Status& status) {
    return {status.code(), fmt::format("{}: {}", context, status.message()), status.hint(),
            status.error_number()};
}

Status io_failure(int error_number) {
    return {StatusCode::IoError, std::generic_category().message(error_number), {}, error_number};
}

std::string format_bytes(std::uint64_t bytes) {
    if (bytes < 1024) return fmt::format("{} B", bytes);
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    const auto steps = static_cast<int>((std::bit_width(bytes) - 1) / 10);
    return fmt::format("{:.1f} {}", std::ldexp(static_cast<double>(bytes), -10 * steps),
                       units.at(steps - 1));
}

}  // namespace keel
