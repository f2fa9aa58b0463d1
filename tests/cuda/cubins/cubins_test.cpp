#include "backends/cuda/compiler.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "cuda/cubins/sample.hpp"
#include "kernels/opcode.hpp"
#include "support/catch.hpp"

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace keel::cuda {
namespace {

using Catch::Matchers::ContainsSubstring;
namespace sample = kernels::sample;

constexpr Version any_driver{99'000};
constexpr std::string_view no_spills = " 0 bytes spill stores, 0 bytes spill loads";

/// What NVRTC and its assembler say of a source that compiles.
std::string log_of(const Compiler& compiler, const std::string& source,
                   std::vector<const char*> words = {}) {
    const Nvrtc& nvrtc = **Nvrtc::load(compiler.version().major());
    const std::vector<std::string> options = compiler.options(Format::Cubin);
    words.push_back("--ptxas-options=-v");
    for (const std::string& option : options) words.push_back(option.c_str());

    nvrtcProgram program = nullptr;
    nvrtc.create_program(&program, source.c_str(), "keel.cu", 0, nullptr, nullptr);
    const nvrtcResult outcome =
        nvrtc.compile_program(program, static_cast<int>(words.size()), words.data());
    std::size_t size = 0;
    nvrtc.log_size(program, &size);
    std::string log(size, '\0');
    nvrtc.get_log(program, log.data());
    nvrtc.destroy_program(&program);
    INFO(log);
    REQUIRE(outcome == NVRTC_SUCCESS);
    return log;
}

std::string ptx_of(const sample::Launch& launch) {
    return *Compiler::choose(90, any_driver)
                ->compile(sample::sources_of(launch).at(0), Format::Ptx);
}

std::size_t count(std::string_view text, std::string_view part) {
    std::size_t found = 0;
    for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) {
        ++found;
    }
    return found;
}

TEST_CASE("the sample has every kind of kernel, combiner, opcode and dtype") {
    std::set<kernels::KernelKind> kinds;
    std::set<kernels::Combiner> combiners;
    std::set<kernels::Opcode> opcodes;
    std::set<DType> dtypes;
    for (const auto& [kernel, arguments] : sample::everything()) {
        kinds.insert(kernel.kind);
        combiners.insert(kernel.combiner);
        for (const kernels::Program* program : {&kernel.body, &kernel.finish}) {
            for (const kernels::Instruction& step : program->code) {
                opcodes.insert(step.opcode);
                dtypes.insert(step.dtype);
            }
        }
    }
    CHECK(kinds.size() == 7);
    CHECK(combiners.size() == 8);
    // Lowering leaves none of those from this one on.
    CHECK(opcodes.size() == static_cast<std::size_t>(kernels::Opcode::MakeComplex));
    CHECK(dtypes.size() == 11);
}

TEST_CASE("every kind of kernel compiles to a cubin with no warning and no spill") {
    const int architecture = GENERATE(75, 90, 120);
    const Compiler compiler = *Compiler::choose(architecture, any_driver);
    if (compiler.formats().front() != Format::Cubin) {
        KEEL_SKIP("this NVRTC does not know one of the architectures");
    }
    std::set<std::string> sources;
    for (const sample::Launch& launch : sample::everything()) {
        for (const std::string& source : sample::sources_of(launch)) sources.insert(source);
    }
    REQUIRE(sources.size() > 100);
    for (const std::string& source : sources) {
        const std::string log = log_of(compiler, source);
        INFO("sm_" << architecture << ":\n" << source << log);
        CHECK(count(log, "warning") == 0);
        CHECK(count(log, no_spills) > 0);
        CHECK(count(log, no_spills) == count(log, "spill stores"));
    }
}

TEST_CASE("a warning and a spill would show in the log") {
    const Compiler compiler = *Compiler::choose(90, any_driver);
    const std::string source =
        R"(extern "C" __global__ void crowded(volatile float* x, unsigned n) {
        float held[100];
        _Pragma("unroll") for (int i = 0; i < 100; ++i) held[i] = x[i];
        _Pragma("unroll") for (int i = 0; i < 100; ++i) x[i] = held[99 - i] + (n < 0);
    })";
    const std::string log = log_of(compiler, source, {"--maxrregcount=32"});
    CHECK_THAT(log, ContainsSubstring("warning"));
    CHECK(count(log, no_spills) < count(log, "spill stores"));
}

TEST_CASE("a contiguous float32 map moves 16 bytes at once, and contracts nothing") {
    const std::string ptx = ptx_of(sample::contiguous_map());
    INFO(ptx);
    CHECK(count(ptx, "ld.global.v4.") == 3);
    CHECK(count(ptx, "st.global.v4.") == 1);
    // The driver's own compiler may contract an operation that names no rounding.
    CHECK(count(ptx, "mul.rn.f32") >= 4);
    CHECK(count(ptx, "mul.f32") + count(ptx, "fma.") + count(ptx, ".ftz") == 0);
}

TEST_CASE("a sum along rows reads 16 bytes at once, and combines by shuffles") {
    const std::string ptx = ptx_of(sample::sum_of_rows());
    INFO(ptx);
    CHECK(count(ptx, "ld.global.v4.") > 0);
    CHECK(count(ptx, "shfl.sync.down") >= 10);
}

TEST_CASE("a softmax reads and writes 16 bytes at once, and keeps its exponentials") {
    const std::string ptx = ptx_of(sample::softmax());
    INFO(ptx);
    CHECK(count(ptx, "ld.global.v4.") > 0);
    CHECK(count(ptx, "st.global.v4.") == 1);
    CHECK(count(ptx, "shfl.sync.down") == 10);
    CHECK(count(ptx, "ex2.approx") == 4);
}

}  // namespace
}  // namespace keel::cuda
