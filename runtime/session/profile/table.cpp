#include "session/profile/table.hpp"

#include "base/failure.hpp"
#include "base/one_line.hpp"
#include "session/profile/event.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

namespace keel::profile {
namespace {

constexpr std::size_t width = 100;

std::string format_time(double seconds) {
    if (seconds < 1e-3) return fmt::format("{:.2f} us", seconds * 1e6);
    if (seconds < 1) return fmt::format("{:.2f} ms", seconds * 1e3);
    return fmt::format("{:.2f} s", seconds);
}

template <typename... Cells>
std::string line_of(const Cells&... cells) {
    constexpr std::string_view cut = "...";
    std::string line = fmt::format("{:>6} {:>8} {:>10} {:>6} {:>10} {:>10} {:>7}  {}", cells...);
    if (line.size() > width) line = line.substr(0, width - cut.size()).append(cut);
    return line + '\n';
}

}  // namespace

void Table::add(const ProfileEvent& event) {
    Key key{event.kernel, event.name};
    if (rows_.size() >= most_rows_ && event.kernel != 0 && !rows_.contains(key)) {
        key = {0, "other kernels"};
    }
    Row& row = rows_[std::move(key)];
    if (row.count++ == 0) row.device = event.device;
    row.seconds += event.seconds;
    row.compile_seconds += event.compile_seconds;
    row.bytes += static_cast<double>(event.bytes_read) + static_cast<double>(event.bytes_written);
}

std::string Table::text(double seconds) const {
    if (empty()) return fmt::format("nothing ran in {}\n", format_time(seconds));
    std::vector<const std::pair<const Key, Row>*> order;
    double busy = 0;
    double compiling = 0;
    bool has_one_device = true;
    for (const auto& entry : rows_) {
        order.push_back(&entry);
        busy += entry.second.seconds;
        compiling += entry.second.compile_seconds;
        has_one_device = has_one_device && entry.second.device == order.front()->second.device;
    }
    std::ranges::sort(order, {}, [](const auto* entry) {
        return std::pair(-entry->second.seconds, entry->first.first);
    });

    std::string text =
        line_of("kernel", "launches", "time", "share", "each", "bytes", "GB/s", "work");
    for (const auto* entry : order) {
        const auto& [kernel, name] = entry->first;
        const Row& row = entry->second;
        text +=
            line_of(kernel > 0 ? std::to_string(kernel) : "", row.count, format_time(row.seconds),
                    fmt::format("{:.1f}%", busy > 0 ? 100 * row.seconds / busy : 0),
                    format_time(row.seconds / static_cast<double>(row.count)),
                    format_bytes(static_cast<std::uint64_t>(std::clamp(row.bytes, 0.0, 1e19))),
                    fmt::format("{:.1f}", bandwidth(row.bytes, row.seconds)),
                    one_line(has_one_device ? name : fmt::format("[{}] {}", row.device, name)));
    }
    return text + fmt::format("{} in all: {} in kernels and copies, {} compiling\n",
                              format_time(seconds), format_time(busy), format_time(compiling));
}

}  // namespace keel::profile
