#include "session/profile/trace.hpp"

#include "base/failure.hpp"
#include "session/profile/event.hpp"

#include <fmt/format.h>

#include <cmath>
#include <iterator>

namespace keel::profile {
namespace {

std::string json_string(std::string_view text) {
    std::string result = "\"";
    for (const char c : text) {
        if (static_cast<unsigned char>(c) < ' ') {
            result += fmt::format("\\u{:04x}", static_cast<int>(c));
            continue;
        }
        if (c == '"' || c == '\\') result += '\\';
        result += c;
    }
    return result + '"';
}

// JSON has no infinity and no NaN.
double finite(double number) noexcept {
    return std::isfinite(number) ? number : 0;
}

// Leaves the object of its arguments open.
void begin_span(std::string& trace, std::int64_t track, std::string_view name,
                std::string_view category, double start, double seconds) {
    fmt::format_to(std::back_inserter(trace),
                   ",\n"
                   R"({{"ph":"X","pid":1,"tid":{},"name":{},"cat":"{}","ts":{:.3f},"dur":{:.3f},)"
                   R"("args":{{)",
                   track, json_string(name), category, finite(start * 1e6), finite(seconds * 1e6));
}

}  // namespace

std::string trace_opening() {
    return R"({"displayTimeUnit":"ns","traceEvents":[)"
           "\n"
           R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"Keel"}})";
}

void append_track(std::string& trace, std::int64_t track, std::string_view name) {
    fmt::format_to(std::back_inserter(trace),
                   ",\n"
                   R"({{"ph":"M","pid":1,"tid":{},"name":"thread_name","args":{{"name":{}}}}})",
                   track, json_string(name));
}

void append_event(std::string& trace, std::int64_t track, const ProfileEvent& event,
                  std::string_view listing) {
    const auto out = std::back_inserter(trace);
    if (event.compile_seconds > 0) {
        begin_span(trace, track, "compile", "compile", event.start - event.compile_seconds,
                   event.compile_seconds);
        fmt::format_to(out, R"("kernel":{}}}}})", event.kernel);
    }
    const bool is_kernel = event.kernel != 0;
    begin_span(trace, track, event.name, is_kernel ? "kernel" : "copy", event.start, event.seconds);
    if (is_kernel) {
        fmt::format_to(out, R"("kernel":{},"extents":"{}",)", event.kernel, event.extents);
    }
    if (!listing.empty()) fmt::format_to(out, R"("listing":{},)", json_string(listing));
    const double bytes =
        static_cast<double>(event.bytes_read) + static_cast<double>(event.bytes_written);
    fmt::format_to(out, R"("device":{},"bytes_read":{},"bytes_written":{},"GB/s":{:.3f}}}}})",
                   json_string(event.device), event.bytes_read, event.bytes_written,
                   finite(bandwidth(bytes, event.seconds)));
}

}  // namespace keel::profile
