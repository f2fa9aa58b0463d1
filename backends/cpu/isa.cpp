#include "backends/cpu/isa.hpp"

#include "backends/cpu/loops/loops.hpp"
#include "base/environment.hpp"
#include "base/host.hpp"
#include "base/logging.hpp"
#include "base/try.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <string>

namespace keel::cpu {
namespace {

constexpr std::array<std::string_view, 3> isa_names{"baseline", "avx2", "avx512"};

// These checks include whether the operating system saves the registers.
Isa highest_supported_isa() noexcept {
#if defined(__x86_64__) && !defined(KEEL_BASELINE_ONLY)
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Isa::Baseline;
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return avx512 ? Isa::Avx512 : Isa::Avx2;
#else
    return Isa::Baseline;
#endif
}

// A module is never unloaded.
const Loops* load_module(Isa isa) {
    const std::string path =
        fmt::format("{}/keel/cpu-{}.so", host::library_folder(), to_string(isa));
    void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = module != nullptr ? dlsym(module, "keel_cpu_loops") : nullptr;
    const Loops* loops = entry != nullptr ? reinterpret_cast<const Loops* (*)()>(entry)() : nullptr;
    if (loops != nullptr && loops->version == loops_version) return loops;

    const char* cause = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it per thread.
    write_log(LogLevel::Warning, "cpu: running without {}, and so slower: {}. Install Keel again.",
              to_string(isa), loops == nullptr && cause != nullptr ? cause : path + " is stale");
    return nullptr;
}

}  // namespace

std::string_view to_string(Isa isa) noexcept {
    return isa_names[static_cast<std::size_t>(isa)];
}

Result<Isa> highest_allowed_isa() {
    const auto cap = read_choice("KEEL_CPU_ISA", isa_names);
    KEEL_TRY(cap);
    return std::min(highest_supported_isa(), static_cast<Isa>(cap->value_or(isa_names.size() - 1)));
}

LoadedLoops load_loops(Isa isa) {
    static std::array<std::once_flag, isa_names.size()> tried;
    static std::array<const Loops*, isa_names.size()> modules{};
    for (auto level = static_cast<std::size_t>(isa); level > 0; --level) {
        std::call_once(tried[level],
                       [&] { modules[level] = load_module(static_cast<Isa>(level)); });
        if (modules[level] != nullptr) return {static_cast<Isa>(level), modules[level]};
    }
    return {Isa::Baseline, &own_loops()};
}

}  // namespace keel::cpu
