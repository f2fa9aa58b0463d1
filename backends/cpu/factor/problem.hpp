#pragma once

#include "backends/cpu/factor/crew.hpp"
#include "backends/cpu/factor/matrix.hpp"

#include <keel/kernel.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace keel::cpu::factor {

/// One place in the stack of a Factor launch. `T` is double or Complex, and elements of single
/// precision are converted as they pass.
class Problem {
public:
    Problem(const kernels::Kernel& kernel, const kernels::Arguments& arguments, std::int64_t place,
            const Crew& crew) noexcept
        : kernel_(kernel), arguments_(arguments), place_(place), crew_(crew) {}

    const Crew& crew() const noexcept { return crew_; }
    std::int64_t m() const noexcept { return arguments_.extents[1]; }
    std::int64_t n() const noexcept { return arguments_.extents[2]; }
    std::int64_t r() const noexcept { return arguments_.extents[3]; }
    bool wants_vectors() const noexcept { return kernel_.outputs.size() > 1; }

    /// The first input, of (m, n), or the second, of (m, r).
    template <typename T>
    Matrix<T> load(std::size_t input) const;

    template <typename T>
    void store(std::size_t output, const Matrix<T>& matrix) const {
        store(output, matrix.elements(), matrix.rows());
    }
    /// Also takes int64.
    template <typename T>
    void store(std::size_t output, const std::vector<T>& values) const {
        store(output, std::span(values), std::ssize(values));
    }
    template <typename T>
    void store_number(std::size_t output, const T& value) const {
        store(output, std::span(&value, 1), 1);
    }

private:
    template <typename T>
    void store(std::size_t output, std::span<const T> columns, std::int64_t rows) const;

    const kernels::Kernel& kernel_;
    const kernels::Arguments& arguments_;
    std::int64_t place_;
    const Crew& crew_;
};

}  // namespace keel::cpu::factor
