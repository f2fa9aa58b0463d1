#include "fuzz/parsers.hpp"

#include "session/device_list.hpp"
#include "support/temporary_folder.hpp"

#include <keel/keel.hpp>

#include <array>
#include <fstream>
#include <functional>
#include <iterator>
#include <stdexcept>

namespace keel::fuzz {
namespace {

using namespace std::string_literals;
using Inputs = std::vector<std::string>;

const Session& small_session() {
    static const Session session({.device = "cpu", .threads = 1, .memory_limit = 32 << 20});
    return session;
}

std::string path_of(const std::string& name) {
    static const testing::TemporaryFolder folder;
    return folder.path() / name;
}

std::string file_with(std::string_view bytes) {
    const std::string path = path_of("input");
    // A new file, since arrays may still map the last.
    std::filesystem::remove(path);
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
}

std::string saved(const std::string& name, const std::function<void(const std::string&)>& save) {
    const Session::Scope scope(small_session());
    save(path_of(name));
    std::ifstream file(path_of(name), std::ios::binary);
    return {std::istreambuf_iterator(file), {}};
}

bool accepts(const std::function<void()>& step) {
    const Session::Scope scope(small_session());
    try {
        step();
        return true;
    } catch (const Error& error) {
        if (error.code() == StatusCode::Internal || error.status().message().empty()) throw;
        return false;
    }
}

/// Reads every element, unless there are too many to wait for.
void touch(const Array& array) {
    if (array.size() <= 1 << 16) count_nonzero(array).item<std::int64_t>();
}

void require(bool condition, const char* complaint) {
    if (!condition) throw std::logic_error(complaint);
}

// A file's format is known from its start, so each of these keeps to files that start as its own.

bool parse_npy(std::string_view input) {
    return input.starts_with("\x93NUMPY") && accepts([&] { touch(load(file_with(input))); });
}

bool parse_archive(std::string_view input) {
    bool is_whole = true;
    return accepts([&] {
               const Archive archive(file_with(input), {.map = input.size() % 16 < 8});
               for (const std::string& name : archive.names()) {
                   is_whole &= accepts([&] {
                       const Array member = archive.load(name);
                       require(member.shape() == archive.shape(name) &&
                                   member.dtype() == archive.dtype(name),
                               "a member is not what the archive says");
                       touch(member);
                   });
               }
           }) &&
           is_whole;
}

bool parse_npz(std::string_view input) {
    return input.starts_with("PK") && parse_archive(input);
}

bool parse_safetensors(std::string_view input) {
    return !input.starts_with("PK") && parse_archive(input);
}

/// The first byte chooses the options.
bool parse_table(std::string_view input) {
    if (input.empty()) return false;
    const auto bits = static_cast<unsigned char>(input.front());
    LoadTableOptions options{.dtype = std::array{float64, float16, int8, uint64}.at(bits % 4)};
    if ((bits & 4) != 0) options.delimiter = (bits & 8) != 0 ? ';' : ' ';
    if ((bits & 8) != 0) options.decimal = ',';
    if ((bits & 16) != 0) options.header = (bits & 32) != 0;
    if ((bits & 64) != 0) options.columns = {-1, 0};
    if ((bits & 128) != 0) {
        options.thousands = '\'';
        options.missing = {"-999"};
        options.skip_lines = 1;
    }
    return accepts([&] {
        const Table table = load_table(file_with(input.substr(1)), options);
        require(table.values.ndim() == 2 && table.values.dtype() == options.dtype &&
                    (table.names.empty() || std::ssize(table.names) == table.values.shape(1)),
                "a table's parts do not agree");
        touch(table.values);
    });
}

/// The first byte gives the ranks of up to four operands, whose axes all have two elements.
bool parse_einsum(std::string_view input) {
    if (input.empty()) return false;
    return accepts([&] {
        std::vector<Array> operands;
        for (unsigned ranks = static_cast<unsigned char>(input.front()); ranks != 0; ranks /= 4) {
            operands.push_back(ones(Shape::filled(ranks % 4, 2), int32));
        }
        const Array result = einsum(input.substr(1), operands);
        const int first = ravel(result)(0).item<int>();
        // Each element counts the terms of its sum.
        require(first > 0 && (first & (first - 1)) == 0 && all(result == first).item<bool>(),
                "a sum of ones is wrong");
    });
}

bool parse_devices(std::string_view input) {
    const Result<std::vector<DeviceChoice>> choices = parse_device_list(input);
    if (!choices) return accepts([&] { choices.value(); });
    std::string spelt;
    for (const DeviceChoice& choice : *choices) spelt += (spelt.empty() ? "" : ",") + choice.id();
    const std::vector<DeviceChoice> again = parse_device_list(spelt).value();
    require(again.size() == choices->size() && again.back().id() == choices->back().id(),
            "a list does not read back");
    return true;
}

Inputs npy_examples() {
    Inputs examples;
    for (const DType dtype : {bool_, int16, float16, float64, complex64}) {
        examples.push_back(
            saved("a.npy", [&](const auto& path) { save(path, ones({2, 3}, dtype)); }));
    }
    const std::string header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 2), }\n";
    examples.push_back("\x93NUMPY\x02\x00"s + static_cast<char>(header.size()) + "\0\0\0"s +
                       header + "12345678");
    return examples;
}

std::string archive_example(const std::string& name, const SaveOptions& options) {
    return saved(name, [&](const std::string& path) {
        save(path, {{"a", arange(40, int8)}, {"b/c", ones({2, 2}, float32)}, {"", zeros(0)}},
             options);
    });
}

Inputs npz_examples() {
    return {archive_example("a.npz", {}), archive_example("a.npz", {.compress = true})};
}

Inputs safetensors_examples() {
    // The index names shards that stay beside the input.
    return {archive_example("a.safetensors", {.metadata = {{"key", "value"}}}),
            archive_example("a.safetensors.index.json", {.shard_bytes = 32})};
}

Inputs table_examples() {
    return {"\000a,b\n1,2.5e3\n-inf,nan\n"s,
            "\0\xEF\xBB\xBF# note\r\n\"x y\";\"z\"\r\n1,5;2\r\n3,25;\r\n"s,
            "\0\xFF\xFE\x31\0\t\0\x32\0\n\0"s, "\x46 1  2 3\n 4 5 6\n",
            "\x80title\n1'000,-999\n2,3\n"};
}

Inputs einsum_examples() {
    return {"\x0Aij,jk->ik", "\x02ii", "\x0F...ij,...jk->...ik", "\033iaB, aB ,i->"};
}

Inputs device_examples() {
    return {"auto", " CUDA:1 , gpu,cpu", "opencl:12,my-plugin_2"};
}

}  // namespace

std::span<const Parser> parsers() {
    static constexpr std::array<Parser, 6> all{
        {{"npy", parse_npy, npy_examples},
         {"npz", parse_npz, npz_examples},
         {"safetensors", parse_safetensors, safetensors_examples},
         {"csv", parse_table, table_examples},
         {"einsum", parse_einsum, einsum_examples},
         {"devices", parse_devices, device_examples}}};
    return all;
}

}  // namespace keel::fuzz
