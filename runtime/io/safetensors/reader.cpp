#include "array/handle.hpp"
#include "dispatch/foreign_memory.hpp"
#include "io/archive_reader.hpp"
#include "io/safetensors/header.hpp"

namespace keel::io {
namespace {

class SafetensorsReader final : public ArchiveReader {
public:
    SafetensorsReader(const std::string& path, std::unique_ptr<InputFile> file,
                      const ArchiveOptions& options)
        : ArchiveReader(path), file_(std::move(file)) {
        SafetensorsHeader header = read_safetensors_header(*file_);
        tensors_ = std::move(header.tensors);
        for (const Tensor& tensor : tensors_) add_name(tensor.name);
        set_metadata(std::move(header.metadata));
        if (options.map) pages_ = file_->map(header.file_bytes);
    }

    StoredArray describe(std::size_t member) const override { return *tensors_[member].stored; }

    Array load(std::size_t member, const Session& session) const override {
        const Tensor& tensor = tensors_[member];
        const StoredArray& stored = *tensor.stored;
        // To touch a page that is no longer in the file would kill the process.
        if (pages_ && tensor.offset + tensor.bytes <= file_->version().size) {
            const graph::Stretch stretch(
                "load", {pages_.get() + tensor.offset, stored.dtype, stored.shape});
            const std::shared_ptr<graph::Engine> engine = engine_of(session);
            if (graph::can_share(stretch, *engine)) {
                return to_array(graph::share_from_host(stretch, engine, pages_));
            }
        }
        // A copy from the pages would make them resident too, and so take twice the memory.
        FilePart source(*file_, tensor.offset, tensor.bytes);
        return read_elements(source, stored, session);
    }

private:
    std::unique_ptr<InputFile> file_;
    std::vector<Tensor> tensors_;
    std::shared_ptr<const std::byte> pages_;
};

}  // namespace

std::unique_ptr<ArchiveReader> open_safetensors(const std::string& path,
                                                std::unique_ptr<InputFile> file,
                                                const ArchiveOptions& options) {
    return std::make_unique<SafetensorsReader>(path, std::move(file), options);
}

}  // namespace keel::io
