// What borrowing, eval_into, guards and native access cost on the CPU, where they copy nothing.

#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <span>
#include <thread>
#include <vector>

namespace keel {
namespace {

using Catch::Matchers::ContainsSubstring;
using Floats = std::vector<float>;

constexpr std::int64_t count = 1 << 18;
constexpr std::int64_t bytes = 4 * count;

struct OnCpu {
    std::int64_t allocated_by(const std::function<void()>& work) const {
        const std::int64_t before = session.stats().bytes_allocated;
        work();
        return session.stats().bytes_allocated - before;
    }

    Session session{{.device = "cpu"}};
    Session::Scope scope{session};
    Floats memory = Floats(count, 1);
};

TEST_CASE_METHOD(OnCpu, "from borrowed memory into the caller's takes one launch and no buffer") {
    Floats result(count);
    CHECK(allocated_by([&] {
              const Borrow borrow(memory);
              eval_into(borrow.array() * 2 + 1, result);
          }) == 0);
    CHECK(session.stats().launches == 1);
    CHECK(session.stats().transfers == 0);
    CHECK(result == Floats(count, 3));
}

TEST_CASE_METHOD(OnCpu, "eval_into does not store a product or a scan first") {
    const Array column = eval(ones({512, 1}, float32));
    CHECK(allocated_by([&] { eval_into(matmul(column, transpose(column) * 2), memory); }) < bytes);
    CHECK(memory == Floats(count, 2));
    CHECK(allocated_by([&] { eval_into(cumulative_sum(ones({count}, float32)), memory); }) < bytes);
    CHECK(memory.back() == count);
}

TEST_CASE_METHOD(OnCpu, "the end of a borrow stores small results, and copies only for large") {
    Array total;
    Array row;
    CHECK(allocated_by([&] {
              const Borrow borrow({memory.data(), float32, {512, 512}});
              total = sum(borrow.array() * 2);
              row = borrow.array()(7);
          }) < bytes / 100);
    Array first;
    Array second;
    CHECK(allocated_by([&] {
              const Borrow borrow(memory);
              first = borrow.array() + 1;
              second = borrow.array() + 2;
          }) == bytes);
    std::ranges::fill(memory, 0.0f);
    CHECK(total.item<float>() == 2 * count);
    CHECK(row.to_vector<float>() == Floats(512, 1));
    CHECK((first * second).to_vector<float>() == Floats(count, 6));
}

TEST_CASE_METHOD(OnCpu, "nothing is written into memory while it is borrowed") {
    Borrow borrow(memory);
    const Array doubled = borrow.array() * 2;
    CHECK_THROWS_WITH(eval_into(doubled, memory), ContainsSubstring("End the borrow first"));
    CHECK_THROWS_WITH(doubled(slice(1)).copy_to(std::span(memory).last(1)),
                      ContainsSubstring("copy_to: the destination overlaps borrowed memory"));
    CHECK(memory == Floats(count, 1));
    borrow.end();
    eval_into(doubled, memory);
    CHECK(memory == Floats(count, 2));
}

TEST_CASE_METHOD(OnCpu, "a borrow that cannot be copied goes on, or else its readers throw") {
    const Session small({.device = "cpu", .threads = 1, .memory_limit = bytes / 2});
    Array x;
    {
        Borrow borrow(memory, small);
        x = borrow.array();
        CHECK_THROWS_WITH(borrow.end(), ContainsSubstring("out of memory"));
        CHECK(sum(borrow.array()).item<float>() == count);
    }
    CHECK_THROWS_WITH(x(0).item<float>(), ContainsSubstring("lost when their borrow ended"));
    CHECK_THROWS_WITH(sum(x).item<float>(), ContainsSubstring("lost when their borrow ended"));
    CHECK(sum(ones({3}, float32, small)).item<float>() == 3);
}

TEST_CASE_METHOD(OnCpu, "a borrow may end while another thread reads its array") {
    for (int round = 0; round < 20; ++round) {
        Floats batch(count, 1);
        Borrow borrow(batch);
        std::atomic<int> reads = 0;
        std::atomic<int> wrong = 0;
        std::jthread reader([&, x = borrow.array()] {
            for (; reads < 6; ++reads) wrong += static_cast<int>(x.to_vector<float>() != memory);
        });
        while (reads == 0) std::this_thread::yield();
        borrow.end();
        std::ranges::fill(batch, 0.0f);
        reader.join();
        CHECK(wrong == 0);
    }
}

// Keel's own buffers are padded, which would hide a vector that reaches beyond the last element.
TEST_CASE_METHOD(OnCpu,
                 "kernels touch nothing outside the caller's memory, and write to no input") {
    const auto page = static_cast<std::size_t>(getpagesize());
    const std::size_t room = 16 * page;
    auto* const mapping = static_cast<std::byte*>(
        mmap(nullptr, (2 * room) + (3 * page), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    REQUIRE(mapping != MAP_FAILED);
    std::byte* const inputs = mapping + page;
    std::byte* const outputs = inputs + room + page;
    mprotect(outputs, room, PROT_READ | PROT_WRITE);

    const std::vector<std::function<Array(const Array&)>> functions{
        [](const Array& x) { return x * x + x; },
        [](const Array& x) { return where(x > 1, x, x * 2); },
        [](const Array& x) { return tanh(x); },
        [](const Array& x) { return transpose(x); },
        [](const Array& x) { return flip(x); },
        [](const Array& x) { return sum(x); },
        [](const Array& x) { return max(x, 0); },
        [](const Array& x) { return argmax(x, 1); },
        [](const Array& x) { return cumulative_sum(x, 0); },
        [](const Array& x) { return cumulative_sum(x, 1); },
        [](const Array& x) { return sort(x); },
        [](const Array& x) { return matmul(x, transpose(x)); },
        [](const Array& x) { return matmul(transpose(x), x); },
        [](const Array& x) { return matmul(x, x(-1)); },
        [](const Array& x) { return matmul(x(slice(), -1), x); },
    };
    for (const DType dtype : {int8, float16, float32, float64}) {
        for (const Shape& shape : {Shape{1, 1}, Shape{3, 5}, Shape{2, 67}, Shape{37, 41}}) {
            const Array own = eval(astype(reshape(arange(shape[0] * shape[1]) % 3, shape), dtype));
            for (const bool at_end : {false, true}) {
                const auto place = [&](std::byte* area, const Array& array) {
                    return at_end ? area + room - (array.size() * itemsize(array.dtype())) : area;
                };
                mprotect(inputs, room, PROT_READ | PROT_WRITE);
                eval_into(own, place(inputs, own), own.size(), dtype);
                mprotect(inputs, room, PROT_READ);
                const Borrow borrow({place(inputs, own), dtype, shape});
                for (const auto& function : functions) {
                    const Array result = function(borrow.array());
                    std::byte* const written = place(outputs, result);
                    eval_into(result, written, result.size(), result.dtype());
                    CHECK(asarray({written, result.shape(), result.dtype()}).to_vector<double>() ==
                          function(own).to_vector<double>());
                }
            }
        }
    }
    munmap(mapping, (2 * room) + (3 * page));
}

TEST_CASE_METHOD(OnCpu, "a guard copies nothing, and its buffer is reused only after it") {
    Array x = asarray(memory, {512, 512});
    CHECK(allocated_by([&] {
              const ReadGuard whole(x);
              const ReadGuard turned(transpose(x), {.strided = true});
              CHECK(turned.view().data == whole.view().data);
              CHECK(turned.view().strides == Dims{1, 512});
              CHECK_THROWS_WITH(turned.elements<float>(), ContainsSubstring("row-major"));
          }) == 0);
    const auto write = [&] {
        x.at(0, 0) = 5;
        eval(x);
    };
    CHECK(allocated_by(write) == 0);
    const ReadGuard guard(x);
    CHECK(allocated_by(write) == bytes);
}

TEST_CASE_METHOD(OnCpu, "a gradient through what native code has written is an error") {
    const auto loss = [](const Array& x) {
        Array y = exp(x);
        {
            const NativeOutput output(y);
            *static_cast<float*>(output.memory()) = 7;
        }
        CHECK(y(0).item<float>() == 7);
        return sum(y);
    };
    CHECK_THROWS_WITH(grad(loss)(ones({2}, float32)),
                      Catch::Matchers::StartsWith("grad: NativeOutput has no gradient rule"));
}

TEST_CASE_METHOD(OnCpu, "native code writes in place, unless something else sees the elements") {
    CHECK(native_stream(session).api == NativeApi::Host);
    Array x = asarray(memory);
    const auto count_up = [&] {
        const NativeOutput output(x);
        CHECK(!x.valid());
        ++*static_cast<float*>(output.memory());
    };
    CHECK(allocated_by(count_up) == 0);
    const Array pending = x * 10;
    CHECK(allocated_by(count_up) == bytes);
    CHECK(pending(0).item<float>() == 20);
    CHECK(x(0).item<float>() == 3);

    const NativeInput tail(x(slice(1, {})));
    const NativeInput whole(x);
    CHECK(tail.memory() == static_cast<float*>(whole.memory()) + 1);
    CHECK(tail.offset() == 0);

    const Borrow borrow(memory);
    x = borrow.array();
    count_up();
    CHECK((x(0).item<float>() == 2 && memory[0] == 1));
}

}  // namespace
}  // namespace keel
