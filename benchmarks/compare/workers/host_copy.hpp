#pragma once

#include "benchmarks/baselines/host_buffer.hpp"
#include "benchmarks/compare/workers/serve.hpp"

#include <algorithm>

namespace keel::compare {

template <typename T>
bench::HostBuffer<T> host_copy(const Input& input) {
    const bench::HostBuffer<T> buffer(input.size());
    std::copy_n(input.elements<T>().begin(), input.size(), buffer.begin());
    return buffer;
}

}  // namespace keel::compare
