#pragma once

#include "support/catch.hpp"

#include <keel/distributed.hpp>
#include <keel/keel.hpp>

#include <array>
#include <complex>
#include <cstdint>
#include <string>
#include <vector>

// Cases use CHECK rather than REQUIRE, so that a rank that finds a fault stays in step.

namespace keel::distributed::testing {

using Catch::Matchers::ContainsSubstring;
using Values = std::vector<std::complex<double>>;

inline constexpr std::array all_dtypes{bool_,   int8,    int16,    int32,     int64,
                                       uint8,   uint16,  uint32,   uint64,    float32,
                                       float64, float16, bfloat16, complex64, complex128};

inline const Group& world() {
    static const Group group = Group::world({.strict = true});
    return group;
}

struct Job {
    const Group& group = world();
    Session::Scope scope{group.session()};
    int rank = group.rank();
    int size = group.size();
    int last = size - 1;
    int next = (rank + 1) % size;
    int previous = (rank + last) % size;

    /// What the step throws, which must be the same on every rank, and leave the group working.
    template <typename Step>
    std::string common_error(StatusCode code, const Step& step) const {
        std::string message = error_of(code, step);
        const std::vector<std::uint8_t> own(message.begin(), message.end());
        CHECK(broadcast(rank == 0 ? asarray(own) : Array(), group).to_vector<std::uint8_t>() ==
              own);
        return message;
    }

    template <typename Step>
    static std::string error_of(StatusCode code, const Step& step) {
        try {
            step();
        } catch (const Error& error) {
            CHECK(error.code() == code);
            return error.what();
        }
        FAIL_CHECK("nothing was thrown");
        return "";
    }
};

/// Element `i` of a rank's array. The numbers are small, so every dtype holds them and their sums.
inline std::complex<double> value_at(int rank, std::int64_t i, DType dtype) {
    const auto number = static_cast<double>(((i * 5) + (i / 7) + rank) % 4);
    if (dtype == bool_) return number < 2 ? 0 : 1;
    return {number, dtype == complex64 || dtype == complex128 ? rank - number : 0};
}

inline Values values_of(int rank, std::int64_t count, DType dtype) {
    Values values;
    for (std::int64_t i = 0; i < count; ++i) values.push_back(value_at(rank, i, dtype));
    return values;
}

inline Array array_of(int rank, const Shape& shape, DType dtype) {
    std::int64_t count = 1;
    for (const std::int64_t length : shape) count *= length;
    const Array values = asarray(values_of(rank, count, dtype), shape);
    return astype(dtype == complex64 || dtype == complex128 ? values : real(values), dtype);
}

inline void check_array(const Array& x, const Shape& shape, DType dtype, const Values& values) {
    CHECK(x.shape() == shape);
    CHECK(x.dtype() == dtype);
    CHECK(x.to_vector<std::complex<double>>() == values);
}

inline void check_same(const Array& x, const Array& expected) {
    check_array(x, expected.shape(), expected.dtype(), expected.to_vector<std::complex<double>>());
}

/// Reading it is an error, which only its evaluation finds.
inline Array with_bad_index() {
    return take(arange(4, float64), asarray({0, 9}));
}

}  // namespace keel::distributed::testing
