// Loading 64 MiB that are in the page cache, against a plain read into memory already at hand.

#include "benchmarks/baselines/host_buffer.hpp"
#include "benchmarks/harness/check.hpp"
#include "benchmarks/workloads.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>

namespace keel::bench {
namespace {

constexpr std::int64_t elements = std::int64_t{16} << 20;
constexpr std::int64_t distinct_values = 1000;

struct Format {
    const char* name;
    const char* ending;
    bool compress = false;
    bool map = false;
};

constexpr auto formats = std::to_array<Format>({
    {.name = "npy", .ending = "npy"},
    {.name = "npz", .ending = "npz"},
    {.name = "npz_deflated", .ending = "npz", .compress = true},
    {.name = "safetensors", .ending = "safetensors"},
    {.name = "safetensors_mapped", .ending = "safetensors", .map = true},
});

// A file without a name, which goes with the process however that ends.
class ScratchFile {
public:
    ScratchFile(const Format& format, const Array& array) {
        const std::string named = std::filesystem::temp_directory_path() /
                                  fmt::format("keel-bench-{}.{}", getpid(), format.ending);
        if (format.compress) {
            save(named, {{"arr_0", array}}, {.compress = true});
        } else {
            save(named, array);
        }
        descriptor_ = open(named.c_str(), O_RDONLY | O_CLOEXEC);
        if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), named);
        unlink(named.c_str());
    }
    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;
    ~ScratchFile() { close(descriptor_); }

    std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

    void read_into(const HostBuffer<char>& buffer) const {
        if (pread(descriptor_, buffer.data(), buffer.size(), 0) != std::ssize(buffer)) {
            throw std::runtime_error("the baseline could not read the whole file");
        }
    }

private:
    int descriptor_ = -1;
};

Contest prepare(const Format& format, const Machine& machine) {
    const Array values =
        random::integers(1, 0, distinct_values, {elements}, int32, machine.session);
    const auto file = std::make_shared<ScratchFile>(format, astype(values, float32));
    const bool is_archive = Archive::recognizes(file->path());
    const auto load_it = [=, session = machine.session] {
        return is_archive ? Archive(file->path(), {.map = format.map}).load("arr_0", session)
                          : load(file->path(), session);
    };
    check("Keel", load_it().to_vector<double>(), values.to_vector<double>(), 0);

    const HostBuffer<char> buffer(std::filesystem::file_size(file->path()));
    return {
        // A mapping reads nothing until it is used, so a sum is part of its time.
        .keel = [=] { return format.map ? sum(load_it()) : load_it(); },
        .baseline = [=] { file->read_into(buffer); },
        .baseline_name = "read()",
    };
}

}  // namespace

void add_files(Workloads& workloads) {
    for (const Format& format : formats) {
        workloads.push_back({
            .name = fmt::format("load/{}", format.name),
            .prepare = [&format](const Machine& on) { return prepare(format, on); },
            .work = static_cast<double>(elements * sizeof(float)),
            .rate_unit = "GB/s",
        });
    }
}

}  // namespace keel::bench
