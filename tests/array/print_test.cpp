#include "dispatch/meter.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <complex>
#include <limits>

// The expected texts are what NumPy 2.4 prints.

namespace keel::testing {
namespace {

TEST_CASE("elements are printed in NumPy's notation") {
    constexpr double inf = std::numeric_limits<double>::infinity();
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    CHECK(to_string(asarray({98.0F, 63.0F})) == "[98. 63.]");
    CHECK(to_string(asarray({14.0F / 3, 4.0F})) == "[4.6666665 4.       ]");
    CHECK(to_string(asarray({1.0 / 3, -20.5})) == "[  0.33333333 -20.5       ]");
    CHECK(to_string(asarray({1e-5, 1.5, -1e100})) == "[ 1.0e-005  1.5e+000 -1.0e+100]");
    CHECK(to_string(asarray({1.0, 2000.0})) == "[1.e+00 2.e+03]");
    CHECK(to_string(asarray({nan, 1.25, -inf})) == "[ nan 1.25 -inf]");
    CHECK(to_string(asarray({-0.0, 0.0})) == "[-0.  0.]");
    CHECK(to_string(asarray({true, false})) == "[ True False]");
    CHECK(to_string(asarray({{1, -20}, {300, 4}})) ==
          "[[  1 -20]\n"
          " [300   4]]");
    CHECK(to_string(asarray({65}, uint8)) == "[65]");
    CHECK(to_string(asarray(3.0)) == "3.0");
    CHECK(to_string(asarray(0.1F)) == "0.1");
    CHECK(to_string(asarray(1e20)) == "1e+20");
    CHECK(to_string(asarray(true)) == "True");
    CHECK(to_string(zeros({2, 0})) == "[]");
}

TEST_CASE("halves are printed with the fewest digits that tell them apart") {
    constexpr double inf = std::numeric_limits<double>::infinity();
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    CHECK(to_string(asarray({0.1, 1.5, -2.25}, float16)) == "[ 0.1   1.5  -2.25]");
    CHECK(to_string(asarray({1.0 / 3, 100.0}, float16)) == "[  0.3333 100.    ]");
    CHECK(to_string(asarray({1000, 2000}, float16)) == "[1.e+03 2.e+03]");
    CHECK(to_string(asarray({65504, 1}, float16)) == "[6.55e+04 1.00e+00]");
    CHECK(to_string(asarray({6e-8, 1.0}, float16)) == "[6.e-08 1.e+00]");
    CHECK(to_string(asarray({nan, -inf, 0.5}, float16)) == "[ nan -inf  0.5]");
    CHECK(to_string(asarray(0.1, float16)) == "0.1");
    CHECK(to_string(asarray(999, float16)) == "999.0");
    CHECK(to_string(asarray(2048, float16)) == "2.048e+03");
    // NumPy has no bfloat16. The neighbours of 171/512 are 0.332 and 0.336.
    CHECK(to_string(asarray({0.1, 1.0 / 3}, bfloat16)) == "[0.1   0.334]");
}

TEST_CASE("complex numbers are printed with each part aligned") {
    using namespace std::complex_literals;
    constexpr double inf = std::numeric_limits<double>::infinity();
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    CHECK(to_string(asarray({1.0 + 2i, -3.5 - 0.25i})) == "[ 1. +2.j   -3.5-0.25j]");
    CHECK(to_string(asarray({1.0 / 3 + 1i, 2.0 - 1i / 3.0}, complex64)) ==
          "[0.33333334+1.j         2.        -0.33333334j]");
    CHECK(to_string(asarray({1e10 + 1i, 1.0 + 2i})) == "[1.e+10+1.j 1.e+00+2.j]");
    CHECK(to_string(asarray({std::complex(nan, 1.0), std::complex(1.0, -inf),
                             std::complex(-0.0, nan)})) == "[nan +1.j  1.-infj -0.+nanj]");
    CHECK(to_string(asarray({{1i, 10.0 + 0i}, {-1.0 + 0i, 2.0 - 30i}}, complex64)) ==
          "[[ 0. +1.j 10. +0.j]\n"
          " [-1. +0.j  2.-30.j]]");
    CHECK(to_string(arange(12) * (1.0 + 1i)) ==
          "[ 0. +0.j  1. +1.j  2. +2.j  3. +3.j  4. +4.j  5. +5.j  6. +6.j  7. +7.j\n"
          "  8. +8.j  9. +9.j 10.+10.j 11.+11.j]");
    CHECK(to_string(asarray(1.0 + 2i)) == "(1+2j)");
    CHECK(to_string(asarray(2i)) == "2j");
    CHECK(to_string(asarray(0.1 - 0.5i, complex64)) == "(0.1-0.5j)");
    CHECK(to_string(asarray(std::complex(-0.0, 0.0))) == "(-0+0j)");
    CHECK(to_string(asarray(std::complex(1e20, nan))) == "(1e+20+nanj)");
    CHECK(to_string(zeros(0, complex64)) == "[]");
}

TEST_CASE("rows are nested, wrapped and summarised as in NumPy") {
    CHECK(to_string(reshape(arange(8), {2, 2, 2})) ==
          "[[[0 1]\n"
          "  [2 3]]\n"
          "\n"
          " [[4 5]\n"
          "  [6 7]]]");
    CHECK(to_string(arange(30)) ==
          "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n"
          " 24 25 26 27 28 29]");
    CHECK(to_string(arange(2000)) == "[   0    1    2 ... 1997 1998 1999]");
    CHECK(to_string(reshape(arange(2000), {100, 20})) ==
          "[[   0    1    2 ...   17   18   19]\n"
          " [  20   21   22 ...   37   38   39]\n"
          " [  40   41   42 ...   57   58   59]\n"
          " ...\n"
          " [1940 1941 1942 ... 1957 1958 1959]\n"
          " [1960 1961 1962 ... 1977 1978 1979]\n"
          " [1980 1981 1982 ... 1997 1998 1999]]");
}

TEST_CASE("printing a large array copies only its edges to the host") {
    const Meter meter;
    const Array a = ramp({500, 500});
    CHECK(meter([&] { to_string(a); }).bytes_transferred == 6 * 6 * 4);
}

}  // namespace
}  // namespace keel::testing
