#pragma once

#include <keel/array.hpp>
#include <keel/export.hpp>
#include <keel/native_stream.hpp>
#include <keel/session.hpp>

#include <cstddef>

// For kernels of your own. Queue them on the session's stream while the guards live, and they run
// after the work that made their inputs and before the work that uses their outputs. The host does
// not wait for any of it.

namespace keel {

/// Throws if the session's backend does not hand out its stream.
KEEL_API NativeStream native_stream(const Session& session);

/// An array's elements in row-major order on its device, for kernels that only read them.
class KEEL_API NativeInput {
public:
    [[nodiscard]] explicit NativeInput(const Array& array);
    NativeInput(const NativeInput&) = delete;
    NativeInput& operator=(const NativeInput&) = delete;
    ~NativeInput();

    /// A CUDA device pointer, a cl_mem or a host pointer. Null for an empty array.
    void* memory() const noexcept { return memory_; }
    /// The elements to skip in a cl_mem. With a pointer it is 0.
    std::size_t offset() const noexcept { return offset_; }

private:
    Array elements_;
    void* memory_ = nullptr;
    std::size_t offset_ = 0;
};

/// Likewise, for kernels that change them. It empties the handle, and gives it the new value when
/// the guard ends. As with `at`, the elements are copied first if anything else can see them.
class KEEL_API NativeOutput {
public:
    [[nodiscard]] explicit NativeOutput(Array& target);
    NativeOutput(const NativeOutput&) = delete;
    NativeOutput& operator=(const NativeOutput&) = delete;
    ~NativeOutput();

    /// As NativeInput's, with the first element at its start.
    void* memory() const noexcept { return memory_; }

private:
    Array& target_;
    Array elements_;
    void* memory_ = nullptr;
};

}  // namespace keel
