#include "base/failure.hpp"
#include "io/archive_writers.hpp"
#include "io/naming.hpp"
#include "io/npy/npy.hpp"
#include "io/npz/zip_writer.hpp"
#include "io/stored_array.hpp"

#include <vector>

namespace keel::io {
namespace {

constexpr std::size_t max_name_bytes = ZipWriter::max_name_bytes - 4;  // Without ".npy".

std::string start_of_member(const std::string& name, const Array& array) {
    if (name.size() > max_name_bytes || name.find('\0') != std::string::npos) {
        fail(StatusCode::InvalidArgument,
             "a name in a .npz has at most {} bytes, and no null character", max_name_bytes);
    }
    return npy_start(array.dtype(), array.shape());
}

}  // namespace

void write_npz(OutputFile& file, Members arrays, bool compress) {
    if (!file.is_seekable()) fail(StatusCode::Unsupported, "a .npz cannot be written to a pipe");
    // Whatever the format cannot hold is refused before any array is computed.
    std::vector<std::string> starts;
    for (const auto& member : arrays) {
        starts.push_back(about_part("member", member.first,
                                    [&] { return start_of_member(member.first, member.second); }));
    }

    ZipWriter zip(file);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const auto& [name, array] = arrays[i];
        zip.open_member(name + ".npy", stored_bytes(array.dtype(), array.shape()), compress);
        zip.append(std::as_bytes(std::span(starts[i])));
        write_elements(array, [&](std::span<const std::byte> piece) { zip.append(piece); });
        zip.close_member();
    }
    zip.finish();
}

}  // namespace keel::io
