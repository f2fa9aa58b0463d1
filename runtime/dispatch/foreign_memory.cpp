#include "dispatch/foreign_memory.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/engine.hpp"
#include "dispatch/graph.hpp"
#include "dispatch/transfer.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace keel::graph {
namespace {

// Copies the elements in row-major order, and nothing between them, through a buffer in the cache.
NodeRef pack(const Stretch& stretch, const std::shared_ptr<Engine>& engine) {
    NodeRef data = allocate_data(engine, stretch.dtype, stretch.shape);
    const std::int64_t width = width_of(stretch.dtype);
    const Dims& strides = stretch.layout.strides;
    const std::size_t last = strides.size() - 1;
    std::vector<std::byte> piece(std::min(data->bytes(), std::size_t{256} << 10));
    Dims point = Dims::filled(strides.size(), 0);
    std::int64_t position = stretch.layout.offset;

    for (std::size_t done = 0; done < data->bytes(); done += piece.size()) {
        piece.resize(std::min(piece.size(), data->bytes() - done));
        for (std::int64_t filled = 0; filled < std::ssize(piece);) {
            const std::int64_t room = (std::ssize(piece) - filled) / width;
            const std::int64_t run =
                strides[last] == 1 ? std::min(room, stretch.shape[last] - point[last]) : 1;
            std::memcpy(piece.data() + filled, stretch.start + (position * width),
                        static_cast<std::size_t>(run * width));
            filled += run * width;
            point[last] += run;
            position += run * strides[last];
            for (std::size_t axis = last; axis > 0 && point[axis] == stretch.shape[axis]; --axis) {
                position += strides[axis - 1] - (std::exchange(point[axis], 0) * strides[axis]);
                ++point[axis - 1];
            }
        }
        write_data(*data, done, piece);
    }
    return data;
}

}  // namespace

Stretch::Stretch(std::string_view function, const HostView& view)
    : dtype(checked_dtype(function, view.dtype)), shape(view.shape) {
    check_shape(function, shape);
    if (!view.strides.empty() && view.strides.size() != shape.size()) {
        fail(StatusCode::InvalidArgument, "{}: shape {} has {} axes, and there are {} strides",
             function, shape, shape.size(), view.strides.size());
    }
    if (element_count(shape) == 0) return;
    if (view.data == nullptr) {
        fail(StatusCode::InvalidArgument, "{}: the data for shape {} is null", function, shape);
    }

    layout = dense_layout(shape);
    length = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] == 1) continue;
        if (!view.strides.empty()) layout.strides[axis] = view.strides[axis];
        const std::int64_t longest = (std::int64_t{1} << 53) / shape[axis];
        if (layout.strides[axis] < -longest || layout.strides[axis] > longest) {
            fail(StatusCode::InvalidArgument,
                 "{}: a stride of {} in shape {} reaches beyond any memory", function,
                 layout.strides[axis], shape);
        }
        const std::int64_t reach = layout.strides[axis] * (shape[axis] - 1);
        layout.offset += std::max<std::int64_t>(-reach, 0);
        length += std::max(reach, -reach);
    }
    start = static_cast<const std::byte*>(view.data) - (layout.offset * width_of(dtype));
}

std::size_t Stretch::bytes() const noexcept {
    return static_cast<std::size_t>(length * width_of(dtype));
}

void Stretch::align(std::size_t alignment) noexcept {
    const auto lead = static_cast<std::int64_t>(std::bit_cast<std::uintptr_t>(start) % alignment);
    start -= lead;
    length += lead / width_of(dtype);
    layout.offset += lead / width_of(dtype);
}

bool is_aligned(const void* address, DType dtype) noexcept {
    return std::bit_cast<std::uintptr_t>(address) % traits(real_dtype(dtype)).bytes == 0;
}

bool can_share(const Stretch& stretch, Engine& engine) {
    if (stretch.length == 0 || !engine.executor().uses_host_memory()) return false;
    // Kernels rely on a bool being 0 or 1.
    return stretch.dtype == bool_
               ? std::ranges::max(std::span(stretch.start, stretch.bytes())) <= std::byte{1}
               : is_aligned(stretch.start, stretch.dtype);
}

NodeRef foreign_data(const Stretch& stretch, const std::shared_ptr<Engine>& engine,
                     std::shared_ptr<Foreign> terms) {
    const DeviceSpan span{std::bit_cast<MemoryHandle>(stretch.start), 0, stretch.bytes()};
    const bool is_whole = stretch.length == element_count(stretch.shape) &&
                          is_dense(stretch.shape, stretch.layout.strides);
    return Node::make(engine, stretch.dtype, is_whole ? stretch.shape : Shape{stretch.length},
                      Data{.buffer = Buffer::unowned(span), .foreign = std::move(terms)});
}

NodeRef copy_from_host(const Stretch& stretch, const std::shared_ptr<Engine>& engine) {
    if (stretch.length == 0) return allocate_data(engine, stretch.dtype, stretch.shape);
    if (stretch.length > element_count(stretch.shape)) return pack(stretch, engine);
    // A transposed, flipped or broadcast array stays a view.
    const bool is_whole = is_dense(stretch.shape, stretch.layout.strides);
    NodeRef data =
        allocate_data(engine, stretch.dtype, is_whole ? stretch.shape : Shape{stretch.length});
    write_data(*data, 0, {stretch.start, stretch.bytes()});
    return view(std::move(data), stretch.shape, stretch.layout);
}

NodeRef share_from_host(const Stretch& stretch, const std::shared_ptr<Engine>& engine,
                        std::shared_ptr<const void> owner) {
    if (!can_share(stretch, *engine)) return copy_from_host(stretch, engine);
    auto terms = std::make_shared<Foreign>(Foreign{.owner = std::move(owner)});
    return view(foreign_data(stretch, engine, std::move(terms)), stretch.shape, stretch.layout);
}

}  // namespace keel::graph
