// That elements are read from the right place and written to the right place.

#include "cli/check/groups.hpp"
#include "cli/check/sample.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/evaluation.hpp>
#include <keel/host_data.hpp>
#include <keel/manipulation.hpp>
#include <keel/operators.hpp>

#include <functional>

namespace keel::cli {
namespace {

using std::int64_t;

/// A view of a sample, and the position in that sample of each of the view's elements.
struct View {
    Array array;
    std::function<int64_t(int64_t)> source;
};

void check_difference(std::string formula, const Sample<float>& sample, const View& a,
                      const View& b) {
    verify({{std::move(formula), a.array - b.array,
             [&](int64_t i) { return Expected{sample[a.source(i)] - sample[b.source(i)]}; },
             [&](int64_t i) { return Numbers{sample[a.source(i)], sample[b.source(i)]}; }}});
}

template <typename T>
Check copy_of(std::string formula, Array copy, const std::vector<T>& values, int64_t offset = 0) {
    return {std::move(formula), std::move(copy),
            [&values, offset](int64_t i) { return to_expected(values[offset + i]); },
            [&values, offset](int64_t i) { return Numbers{Number(values[offset + i])}; }};
}

}  // namespace

void check_transfers() {
    const auto bytes = scattered_sample<std::uint8_t>({1021}, 0, 255, 1);
    const auto words = scattered_sample<int64_t>({140'001}, -0x1p62, 0x1p62, 2);
    const Session cpu({.device = "cpu"});
    verify({
        copy_of("x, uploaded and read", bytes.array, bytes.values),
        copy_of("x[3:500], uploaded and read", bytes.array(slice(3, 500)), bytes.values, 3),
        copy_of("x, uploaded and read", words.array, words.values),
        copy_of("x, moved to the CPU and back", words.array.to(cpu).to(Session::current()),
                words.values),
    });
}

void check_layouts() {
    constexpr int64_t rows = 67;
    constexpr int64_t columns = 131;
    constexpr int64_t size = rows * columns;
    const auto sample = scattered_sample<float>({size}, -100, 100, 1);
    const Array& x = sample.array;
    const auto run = [&](int64_t start, int64_t count) {
        return View{x(slice(start, start + count)), [start](int64_t i) { return start + i; }};
    };
    const auto check = [&](const char* formula, const View& a, const View& b) {
        check_difference(formula, sample, a, b);
    };

    check("x[:n] - x[64:], at aligned offsets", run(0, 8192), run(64, 8192));
    check("x[1:] - x[3:], at odd offsets", run(1, 8189), run(3, 8189));
    check("x[::-1] - x", {flip(x), [](int64_t i) { return size - 1 - i; }}, run(0, size));
    check("x[:, None] - x, broadcast",
          {x(slice(rows), newaxis), [](int64_t i) { return i / columns; }},
          {x(slice(columns)), [](int64_t i) { return i % columns; }});
    check("transpose(x) - x",
          {transpose(reshape(x, {columns, rows})),
           [](int64_t i) { return i % columns * rows + i / columns; }},
          {reshape(x, {rows, columns}), std::identity()});
    check("permute_dims(x, (1, 0, 2)) - x[::2]",
          {permute_dims(reshape(x(slice(5 * 7 * 12)), {5, 7, 12}), {1, 0, 2}),
           [](int64_t i) { return (i / 12 % 5 * 7 + i / 60) * 12 + i % 12; }},
          {reshape(x(slice(0, 2 * 7 * 5 * 12, 2)), {7, 5, 12}), [](int64_t i) { return 2 * i; }});
}

void check_slice_writes() {
    constexpr int64_t rows = 37;
    constexpr int64_t columns = 53;
    std::vector<std::int32_t> host = scattered<std::int32_t>(rows * columns, -1e6, 1e6, 1);
    const std::vector<std::int32_t> original = host;
    Array x = asarray(host, {rows, columns});
    const auto check = [&](const char* formula) {
        verify({{formula, x, [&](int64_t i) { return to_expected(host[i]); },
                 [&](int64_t i) { return Numbers{static_cast<Number>(original[i])}; }}});
    };

    x.at(slice(1, -1), slice(2, {}, 3)) += 1000;
    for (int64_t row = 1; row < rows - 1; ++row) {
        for (int64_t column = 2; column < columns; column += 3) {
            host[row * columns + column] += 1000;
        }
    }
    check("x[1:-1, 2::3] += 1000");

    x.at(slice(1, {})) = x(slice(-1));
    for (int64_t i = rows * columns - 1; i >= columns; --i) host[i] = host[i - columns];
    check("then x[1:] = x[:-1]");
}

}  // namespace keel::cli
