// Loading a CSV file, against a plain loop of strtod that knows the table's form and checks
// nothing.

#include "benchmarks/harness/check.hpp"
#include "benchmarks/harness/process.hpp"
#include "benchmarks/workloads.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace keel::bench {
namespace {

constexpr int cells = 1'000'000;
constexpr int columns = 10;

void read_with_strtod(const std::string& path, std::vector<double>& values) {
    std::string text(std::filesystem::file_size(path), '\0');
    std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text));
    char* next = text.data();
    for (double& value : values) {
        value = std::strtod(next, &next);
        ++next;
    }
}

// Without a limit on decimals, each number has the 16 or 17 digits that tell it from its
// neighbours.
Contest prepare(std::optional<int> decimals, const Machine& machine) {
    const auto folder = std::make_shared<TemporaryFolder>();
    const std::string path = folder->path() / "table.csv";
    const double scale = std::pow(10.0, decimals.value_or(0));
    std::vector<double> references(cells);
    std::string text;
    for (int i = 0; i < cells; ++i) {
        const double value = 200 * std::sin(i);
        references[i] = decimals ? std::round(value * scale) / scale : value;
        text += fmt::format("{}{}", references[i], (i + 1) % columns == 0 ? '\n' : ',');
    }
    std::ofstream(path, std::ios::binary) << text;

    const auto values = std::make_shared<std::vector<double>>(cells);
    Contest contest{
        .keel = [folder, path,
                 session = machine.session] { return load_table(path, {}, session).values; },
        .baseline = [=] { read_with_strtod(path, *values); },
        .baseline_name = "strtod loop",
    };
    check("Keel", contest.keel().to_vector<double>(), references, 0);
    contest.baseline();
    check("the baseline", *values, references, 0);
    return contest;
}

}  // namespace

void add_tables(Workloads& workloads) {
    const auto add = [&](const char* name, std::optional<int> decimals) {
        workloads.push_back({.name = name,
                             .prepare = [=](const Machine& on) { return prepare(decimals, on); },
                             .target = 1.0});
    };
    add("load_table/whole/1M", 0);
    add("load_table/3_decimals/1M", 3);
    add("load_table/17_digits/1M", std::nullopt);
}

}  // namespace keel::bench
