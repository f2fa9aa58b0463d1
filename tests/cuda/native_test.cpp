// An application's own CUDA code beside Keel's. The test driver reports work that is out of order.

#include "interop/dlpack_abi.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <cuda.h>

#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace keel {
namespace {

using Numbers = std::vector<std::int32_t>;

struct OnCuda {
    OnCuda() { REQUIRE(cuCtxSetCurrent(static_cast<CUcontext>(native.context)) == CUDA_SUCCESS); }

    Numbers read(const void* memory, std::size_t count) const {
        Numbers numbers(count);
        const auto address = std::bit_cast<CUdeviceptr>(memory);
        CHECK(cuMemcpyDtoHAsync(numbers.data(), address, 4 * count, stream) == CUDA_SUCCESS);
        CHECK(cuStreamSynchronize(stream) == CUDA_SUCCESS);
        return numbers;
    }

    Session session{{.device = "cuda", .probe_in_process = true}};
    Session::Scope scope{session};
    NativeStream native = native_stream(session);
    CUstream stream = static_cast<CUstream>(native.stream);
};

TEST_CASE_METHOD(OnCuda, "work on the session's stream runs between Keel's kernels") {
    CHECK(native.api == NativeApi::Cuda);
    Array x = arange(4, int32) + 257;
    const Array before = x;
    {
        const NativeOutput output(x);
        const auto address = std::bit_cast<CUdeviceptr>(output.memory());
        CHECK(cuMemsetD8Async(address, 0, 8, stream) == CUDA_SUCCESS);
    }
    CHECK((x + before).to_vector<std::int32_t>() == Numbers{257, 258, 518, 520});
    const NativeInput input(x(slice(1, {})));
    CHECK(read(input.memory(), 3) == Numbers{0, 259, 260});
}

TEST_CASE_METHOD(OnCuda, "an exported tensor is ready for any other stream") {
    const Array x = eval(arange(6, int32) * 2)(slice(3, {}));
    auto* const managed = dlpack::opened(to_dlpack(x));
    CHECK(managed->tensor.device_type == dlpack::DeviceType::Cuda);
    CHECK(session.stats().transfers == 0);
    REQUIRE(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS);
    CHECK(read(managed->tensor.data, 3) == Numbers{6, 8, 10});
    cuStreamDestroy(stream);
    dlpack::release(managed);
}

TEST_CASE_METHOD(OnCuda, "another library's tensor on the device comes in without the host") {
    Numbers numbers(65);
    std::iota(numbers.begin(), numbers.end(), 0);
    for (const bool copy : {true, false}) {
        CUdeviceptr memory = 0;
        REQUIRE(cuMemAlloc(&memory, 4 * numbers.size()) == CUDA_SUCCESS);
        cuMemcpyHtoDAsync(memory, numbers.data(), 4 * numbers.size(), stream);
        cuStreamSynchronize(stream);
        std::array<std::int64_t, 1> shape{64};
        dlpack::ManagedTensor managed{
            .context = &memory,
            .deleter =
                [](DLManagedTensorVersioned* self) {
                    void* const context = dlpack::opened(self)->context;
                    cuMemFree(std::exchange(*static_cast<CUdeviceptr*>(context), 0));
                },
            // Where no vector can be loaded.
            .tensor = {.data = std::bit_cast<void*>(memory + 4),
                       .device_type = dlpack::DeviceType::Cuda,
                       .ndim = 1,
                       .bits = 32,
                       .shape = shape.data()}};

        const std::int64_t transfers = session.stats().transfers;
        Array x = from_dlpack(reinterpret_cast<DLManagedTensorVersioned*>(&managed), {}, {copy});
        CHECK((memory == 0) == copy);
        x = eval(x - 1);
        CHECK(memory == 0);
        CHECK(session.stats().transfers == transfers);
        CHECK(x.to_vector<std::int32_t>() == Numbers(numbers.begin(), numbers.end() - 1));
    }
}

}  // namespace
}  // namespace keel
