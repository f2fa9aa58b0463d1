// The test driver's own tests: each plants a fault that Keel must not have, and expects it caught.

#include "driver/machine.hpp"
#include "support/catch.hpp"

#include <cublas_v2.h>
#include <cuda.h>
#include <fmt/core.h>
#include <nvrtc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace {

using Catch::Matchers::ContainsSubstring;
using Words = std::vector<std::uint32_t>;

std::string to_ptx(const std::string& body) {
    const std::string source = fmt::format(
        "extern \"C\" __global__ void __launch_bounds__(64) k(unsigned* p) {{"
        "__shared__ unsigned s[64]; const unsigned t = threadIdx.x; {} }}",
        body);
    nvrtcProgram program = nullptr;
    nvrtcCreateProgram(&program, source.c_str(), "test.cu", 0, nullptr, nullptr);
    const std::array options{"--gpu-architecture=compute_80"};
    REQUIRE(nvrtcCompileProgram(program, options.size(), options.data()) == NVRTC_SUCCESS);
    std::size_t size = 0;
    nvrtcGetPTXSize(program, &size);
    std::string ptx(size, '\0');
    nvrtcGetPTX(program, ptx.data());
    nvrtcDestroyProgram(&program);
    return ptx;
}

/// A GPU of its own, since a lost one stays lost, with a stream and 64 words of memory.
struct Gpu {
    static constexpr std::size_t bytes = 64 * 4;

    Gpu() {
        keel::test_cuda::Settings& settings = keel::test_cuda::machine().settings;
        settings.gpus.resize(64, settings.gpus.front());
        settings.log = log;
        unsetenv("CUDA_VISIBLE_DEVICES");
        static CUdevice next = 0;
        REQUIRE(cuInit(0) == CUDA_SUCCESS);
        REQUIRE(cuDevicePrimaryCtxRetain(&context, next++) == CUDA_SUCCESS);
        cuCtxSetCurrent(context);
        cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
        cuMemAlloc(&memory, bytes);
    }
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;
    ~Gpu() { CHECK(complaints() == ""); }

    /// What the driver has logged since the last time.
    std::string complaints() const {
        std::ostringstream text;
        text << std::ifstream(log).rdbuf();
        unlink(log.c_str());
        return text.str();
    }

    CUresult launch(const std::string& body, unsigned threads = 64) {
        CUmodule module = nullptr;
        CUfunction function = nullptr;
        if (const CUresult code = cuModuleLoadData(&module, to_ptx(body).c_str())) return code;
        cuModuleGetFunction(&function, module, "k");
        void* parameter = &memory;
        return cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, stream, &parameter, nullptr);
    }

    Words read() const {
        Words words(64);
        cuMemcpyDtoHAsync(words.data(), memory, bytes, stream);
        REQUIRE(cuStreamSynchronize(stream) == CUDA_SUCCESS);
        return words;
    }

    std::string log =
        std::filesystem::temp_directory_path() / fmt::format("keel-cuda-driver-{}", getpid());
    CUcontext context = nullptr;
    CUstream stream = nullptr;
    CUdeviceptr memory = 0;
};

}  // namespace

TEST_CASE_METHOD(Gpu, "a kernel with barriers, shuffles and divergent loops is right") {
    REQUIRE(launch("unsigned sum = 0; for (unsigned i = 1; i <= t; ++i) sum += i * i;"
                   "s[t] = sum; __syncthreads();"
                   "p[t] = __shfl_down_sync(~0u, s[63 - t], 1);") == CUDA_SUCCESS);
    const Words found = read();
    for (std::uint32_t t = 0; t < 64; ++t) {
        const std::uint32_t n = 63 - (t % 32 == 31 ? t : t + 1);
        CHECK(found[t] == n * (n + 1) * (2 * n + 1) / 6);
    }
}

TEST_CASE_METHOD(Gpu, "instructions round, flush and saturate as the PTX manual says") {
    // With operands that are constants, which the compiler leaves alone in inline assembly.
    const std::vector<std::pair<const char*, std::uint32_t>> cases{
        {"add.rn.f32 %0, 0f3F800000, 0f33800000", 0x3F800000},  // 1 + 2^-24 is a tie.
        {"add.rp.f32 %0, 0f3F800000, 0f33800000", 0x3F800001},
        {"add.rz.f32 %0, 0f3F800000, 0fB0800000", 0x3F7FFFFF},
        {"fma.rn.f32 %0, 0f3F800001, 0f3F800001, 0fBF800002", 0x28800000},  // 2^-46
        {"div.rn.f32 %0, 0f3F800000, 0f40400000", 0x3EAAAAAB},
        {"div.rm.f32 %0, 0f3F800000, 0f40400000", 0x3EAAAAAA},
        {"div.approx.f32 %0, 0f40000000, 0f7F000000", 0},
        {"sqrt.rn.f32 %0, 0f40000000", 0x3FB504F3},
        {"sqrt.rn.f32 %0, 0fBF800000", 0x7FFFFFFF},
        {"mul.rn.f32 %0, 0f80800000, 0f3F000000", 0x80400000},
        {"mul.rn.ftz.f32 %0, 0f80800000, 0f3F000000", 0x80000000},
        {"min.f32 %0, 0f7FC00000, 0f3F800000", 0x3F800000},
        {"max.f32 %0, 0f80000000, 0f00000000", 0},
        {"cvt.sat.f32.f32 %0, 0f40000000", 0x3F800000},
        {"cvt.rni.s32.f32 %0, 0f40200000", 2},
        {"cvt.rmi.s32.f32 %0, 0fBF000000", 0xFFFFFFFF},
        {"cvt.rzi.s32.f32 %0, 0f4F000000", 0x7FFFFFFF},
        {"cvt.rzi.u32.f32 %0, 0fBF800000", 0},
        {"cvt.rzi.s32.f32 %0, 0f7FC00000", 0},
        {"cvt.rzi.s32.f64 %0, 0d7FF8000000000000", 0x80000000},
        {"cvt.rn.f32.u32 %0, 0xFFFFFFFF", 0x4F800000},
        {"cvt.rz.f32.u32 %0, 0xFFFFFFFF", 0x4F7FFFFF},
        {"shl.b32 %0, 1, 32", 0},
        {"shr.s32 %0, -8, 40", 0xFFFFFFFF},
        {"mul.hi.s32 %0, -2, 3", 0xFFFFFFFF},
        {"rem.s32 %0, -7, 2", 0xFFFFFFFF},
        {"bfe.s32 %0, 0xA0, 4, 4", 0xFFFFFFFA},
        {"bfi.b32 %0, 0xFF, 0, 4, 4", 0xF0},
        {"prmt.b32 %0, 0x80332211, 0x77665544, 0xB740", 0xFF774411},
        {"shf.l.wrap.b32 %0, 0x80000000, 1, 33", 3},
        {"add.cc.u32 %0, -1, 1; addc.u32 %0, 5, 0", 6}};
    std::string body;
    for (std::size_t i = 0; i < cases.size(); ++i) {
        body += fmt::format(R"(asm volatile("{};" : "=r"(p[{}]));)", cases[i].first, i);
    }
    REQUIRE(launch(body, 1) == CUDA_SUCCESS);
    const Words found = read();
    for (std::size_t i = 0; i < cases.size(); ++i) {
        INFO(cases[i].first);
        CHECK(found[i] == cases[i].second);
    }
}

TEST_CASE("a faulty kernel loses the device, when something waits for it") {
    struct Case {
        const char* body;
        CUresult code;
        const char* complaint;
    };
    constexpr CUresult failed = CUDA_ERROR_LAUNCH_FAILED;
    const Case planted = GENERATE_COPY(
        Case{"((char*)p)[t + 193] = 1;", CUDA_ERROR_ILLEGAL_ADDRESS, "outside every allocation"},
        Case{"p[t] = (p - 1)[t];", CUDA_ERROR_ILLEGAL_ADDRESS, "outside every allocation"},
        Case{"s[t + 1] = t; __syncthreads(); p[t] = s[t];", CUDA_ERROR_ILLEGAL_ADDRESS,
             "of shared memory"},
        Case{"*(uint4*)(p + 2) = make_uint4(t, t, t, t);", CUDA_ERROR_MISALIGNED_ADDRESS,
             "not aligned to 16"},
        Case{"s[t] = t; p[t] = s[t ^ 1];", failed, "a race"},
        Case{"s[t] = t; __syncthreads(); p[t] = s[63 - t]; s[t] = 0;", failed, "a race"},
        Case{"if (t > 0) s[t] = t; __syncthreads(); p[t] = s[63 - t];", failed, "unwritten"},
        Case{"if (t < 32) __syncthreads();", failed, "divergent bar.sync"},
        Case{"if (t % 2) __syncthreads();", failed, "divergent bar.sync"},
        Case{"if (t < 16) p[t] = __shfl_down_sync(~0u, t, 8);", failed, "take part"});
    INFO(planted.body);
    Gpu gpu;
    REQUIRE(gpu.launch(planted.body) == CUDA_SUCCESS);
    CHECK(gpu.complaints() == "");
    CHECK(cuStreamSynchronize(gpu.stream) == planted.code);
    CHECK_THAT(gpu.complaints(), ContainsSubstring(planted.complaint));
    CHECK(cuMemAlloc(&gpu.memory, 4) == planted.code);
}

TEST_CASE_METHOD(Gpu, "unknown instructions, and blocks beyond the launch bounds, are refused") {
    CHECK(launch("atomicXor(p, t);") == CUDA_ERROR_INVALID_PTX);
    CHECK_THAT(complaints(), ContainsSubstring("unknown instruction atom.global.xor.b32"));
    CHECK(launch("p[0] = 1;", 65) == CUDA_ERROR_INVALID_VALUE);
    CHECK_THAT(complaints(), ContainsSubstring("launch bounds"));
}

TEST_CASE_METHOD(Gpu, "streams that share memory need an event between them") {
    CUstream other = nullptr;
    CUevent event = nullptr;
    cuStreamCreate(&other, CU_STREAM_NON_BLOCKING);
    cuEventCreate(&event, CU_EVENT_DISABLE_TIMING);
    cuMemsetD8Async(memory, 1, bytes, other);
    cuEventRecord(event, other);
    CHECK(cuEventQuery(event) == CUDA_ERROR_NOT_READY);
    SECTION("with one, the work is in order") {
        cuStreamWaitEvent(stream, event, 0);
        CHECK(read() == Words(64, 0x01010101));
    }
    SECTION("without, the one that runs second is caught") {
        REQUIRE(launch("p[t] ^= 1;") == CUDA_SUCCESS);
        CHECK(cuStreamSynchronize(stream) == CUDA_SUCCESS);
        CHECK(cuStreamSynchronize(other) == CUDA_ERROR_LAUNCH_FAILED);
        CHECK_THAT(complaints(), ContainsSubstring("on another stream, with no synchronisation"));
    }
}

TEST_CASE_METHOD(Gpu, "a copy touches the host's memory only when the host waits") {
    CHECK(read() == Words(64, 0xFFFFFFFF));
    void* pinned = nullptr;
    cuMemHostAlloc(&pinned, 8, 0);
    auto* const words = static_cast<std::uint32_t*>(pinned);
    words[0] = words[1] = 1;
    cuMemcpyHtoDAsync(memory, words, 4, stream);
    cuMemcpyDtoHAsync(words + 1, memory, 4, stream);
    words[0] = 2;
    CHECK(words[1] == 1);
    cuStreamSynchronize(stream);
    CHECK(words[1] == 2);

    CHECK(cuMemcpyDtoHAsync(words, memory, 9, stream) == CUDA_ERROR_INVALID_VALUE);
    CHECK_THAT(complaints(), ContainsSubstring("overruns its pinned memory"));
    CHECK(cuMemcpyHtoDAsync(memory + bytes - 7, words, 8, stream) == CUDA_ERROR_INVALID_VALUE);
    CHECK_THAT(complaints(), ContainsSubstring("outside every allocation"));
}

TEST_CASE_METHOD(Gpu, "memory may not be freed under queued work, or twice") {
    REQUIRE(launch("p[t] = t;") == CUDA_SUCCESS);
    CHECK(cuMemFree(memory) == CUDA_ERROR_INVALID_VALUE);
    CHECK_THAT(complaints(), ContainsSubstring("has not waited for a kernel"));
    CHECK(cuMemFree(memory) == CUDA_ERROR_INVALID_VALUE);
    CHECK_THAT(complaints(), ContainsSubstring("not the start"));
}

TEST_CASE_METHOD(Gpu, "a call needs the right context, thread and process") {
    CUresult code = CUDA_SUCCESS;
    std::thread([&] { code = cuMemsetD8Async(memory, 0, bytes, stream); }).join();
    CHECK(code == CUDA_ERROR_INVALID_CONTEXT);
    CHECK_THAT(complaints(), ContainsSubstring("no context is current"));

    const pid_t child = fork();
    if (child == 0) _exit(cuStreamSynchronize(stream));
    int status = 0;
    waitpid(child, &status, 0);
    CHECK(WEXITSTATUS(status) == CUDA_ERROR_NOT_INITIALIZED);
    CHECK_THAT(complaints(), ContainsSubstring("forked child"));

    const Gpu other;
    CHECK(cuMemsetD8Async(other.memory, 0, bytes, stream) == CUDA_ERROR_INVALID_HANDLE);
    CHECK_THAT(complaints(), ContainsSubstring("another context"));
    CHECK(cuMemsetD8Async(memory, 0, bytes, other.stream) == CUDA_ERROR_INVALID_VALUE);
    CHECK_THAT(complaints(), ContainsSubstring("outside every allocation"));
}

TEST_CASE_METHOD(Gpu, "cuBLAS is column-major, and checks its arguments") {
    cublasHandle_t handle = nullptr;
    REQUIRE(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS);
    cublasSetStream(handle, stream);
    const std::array<float, 9> values{1, 2, 3, 4, 5, 6, 1, 10, 100};
    cuMemcpyHtoDAsync(memory, values.data(), sizeof(values), stream);
    const auto at = [&](std::size_t word) { return std::bit_cast<void*>(memory + (4 * word)); };
    // (2, 3) by (3, 1).
    const auto multiply = [&](cublasOperation_t on_a, std::int64_t lda, std::size_t result) {
        const std::array<float, 2> factors{1, 0};
        return cublasGemmEx_64(handle, on_a, CUBLAS_OP_N, 2, 1, 3, factors.data(), at(0),
                               CUDA_R_32F, lda, at(6), CUDA_R_32F, 3, &factors[1], at(result),
                               CUDA_R_32F, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    };
    REQUIRE(multiply(CUBLAS_OP_N, 2, 10) == CUBLAS_STATUS_SUCCESS);
    REQUIRE(multiply(CUBLAS_OP_T, 3, 12) == CUBLAS_STATUS_SUCCESS);
    const Words found = read();
    const std::array<float, 4> right{531, 642, 321, 654};
    for (std::size_t i = 0; i < 4; ++i) CHECK(std::bit_cast<float>(found[10 + i]) == right.at(i));

    CHECK(multiply(CUBLAS_OP_T, 2, 10) == CUBLAS_STATUS_INVALID_VALUE);
    CHECK_THAT(complaints(), ContainsSubstring("lda is 2, and must be at least 3"));
    CHECK(multiply(CUBLAS_OP_N, 2, 63) == CUBLAS_STATUS_INVALID_VALUE);
    CHECK_THAT(complaints(), ContainsSubstring("outside every allocation"));
    CHECK(multiply(CUBLAS_OP_N, 2, 8) == CUBLAS_STATUS_INVALID_VALUE);
    CHECK_THAT(complaints(), ContainsSubstring("overlaps an operand"));
    CHECK(cublasSetWorkspace(handle, at(32), 16) == CUBLAS_STATUS_INVALID_VALUE);
    CHECK_THAT(complaints(), ContainsSubstring("not aligned to 256"));

    // A workspace that holds the operands, until a stream is set.
    REQUIRE(cublasSetWorkspace(handle, at(0), bytes) == CUBLAS_STATUS_SUCCESS);
    CHECK(multiply(CUBLAS_OP_N, 2, 10) == CUBLAS_STATUS_INVALID_VALUE);
    CHECK_THAT(complaints(), ContainsSubstring("the workspace is in use"));
    cublasSetStream(handle, stream);
    CHECK(multiply(CUBLAS_OP_N, 2, 10) == CUBLAS_STATUS_SUCCESS);
}
