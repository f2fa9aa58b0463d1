#pragma once

#include "backends/cpu/host_memory.hpp"

#include <cstddef>
#include <cstdint>
#include <new>

namespace keel::cpu::fft {

/// Elements that are aligned for vectors, and at first hold anything. Throws std::bad_alloc.
template <typename T>
class HostArray {
public:
    explicit HostArray(std::int64_t size)
        : bytes_(static_cast<std::size_t>(size) * sizeof(T)),
          data_(static_cast<T*>(allocate_host_memory(bytes_))) {
        if (data_ == nullptr) throw std::bad_alloc();
    }
    HostArray(const HostArray&) = delete;
    HostArray& operator=(const HostArray&) = delete;
    ~HostArray() { free_host_memory(data_, bytes_); }

    T* data() noexcept { return data_; }
    const T* data() const noexcept { return data_; }
    T& operator[](std::int64_t place) noexcept { return data_[place]; }
    std::int64_t bytes() const noexcept { return static_cast<std::int64_t>(bytes_); }

private:
    std::size_t bytes_;
    T* data_;
};

}  // namespace keel::cpu::fft
