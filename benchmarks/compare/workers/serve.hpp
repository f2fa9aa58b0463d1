#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// The loop of a worker in C++. compare/worker.py describes the requests.

namespace keel::compare {

/// A row-major array, whose elements last only while the program is being prepared.
struct Input {
    const void* data;
    std::string dtype;  ///< NumPy's name for it.
    std::vector<std::int64_t> shape;

    std::int64_t size() const;

    template <typename T>
    std::span<const T> elements() const {
        return {static_cast<const T*>(data), static_cast<std::size_t>(size())};
    }
};

struct Task {
    std::vector<Input> inputs;
    std::map<std::string, std::int64_t> parameters;

    bool is_float64() const { return inputs.at(0).dtype == "float64"; }
};

/// Where a run hands in its results, in row-major order. While it is timed, they are ignored.
class Results {
public:
    using Writer = std::function<void(std::string_view dtype, const void* data, std::size_t count,
                                      std::size_t element_bytes)>;

    Results() = default;
    explicit Results(Writer writer) : writer_(std::move(writer)) {}

    bool wanted() const { return static_cast<bool>(writer_); }

    void add(std::string_view dtype, const void* data, std::size_t count,
             std::size_t element_bytes) const;

    /// For any contiguous array of floats, doubles or 64-bit integers.
    template <typename Array>
    void add(const Array& array) const {
        using T = std::remove_cvref_t<decltype(*array.data())>;
        const char* real = sizeof(T) == 4 ? "float32" : "float64";
        add(std::is_integral_v<T> ? "int64" : real, array.data(), array.size(), sizeof(T));
    }

private:
    Writer writer_;
};

/// What is timed. It owns its inputs, and leaves them as they are.
using Run = std::function<void(const Results&)>;
/// Ways of writing one program, by name, of which the fastest counts. None means sitting out.
using Forms = std::map<std::string, Run>;
/// What it does before it returns is not timed.
using Program = std::function<Forms(const Task&)>;

struct Library {
    std::string version;
    std::map<std::string, Program> programs;
    /// Drops what the library has kept from a workload.
    std::function<void()> release = [] {};
};

/// Answers requests until there are no more, and returns the status for main().
int serve(int argc, char** argv, const std::function<Library(int threads)>& open_library);

}  // namespace keel::compare
