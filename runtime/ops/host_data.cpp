#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "dispatch/transfer.hpp"

#include <keel/creation.hpp>
#include <keel/host_data.hpp>

namespace keel {

HostData::HostData(const std::vector<bool>& values)
    : dtype_(bool_), shape_(values.size()), owned_(values.begin(), values.end()) {}

void HostData::append(const void* data, std::size_t bytes) {
    const auto* first = static_cast<const std::uint8_t*>(data);
    owned_.insert(owned_.end(), first, first + bytes);
}

void HostData::check_row_length(std::size_t length) const {
    if (static_cast<std::int64_t>(length) != shape_.back()) {
        fail(StatusCode::InvalidArgument, "asarray: one row has {} elements, and another has {}",
             shape_.back(), length);
    }
}

Array asarray(const HostData& values, OptionalSession session) {
    return asarray(values, values.shape(), std::nullopt, session);
}

Array asarray(const HostData& values, std::optional<DType> dtype, OptionalSession session) {
    return asarray(values, values.shape(), dtype, session);
}

Array asarray(const HostData& values, const Shape& shape, std::optional<DType> dtype,
              OptionalSession session) {
    const DType given = checked_dtype("asarray", values.dtype());
    const DType wanted = checked_dtype("asarray", dtype.value_or(given));
    check_shape("asarray", values.shape());
    if (values.data() == nullptr && element_count(values.shape()) > 0) {
        fail(StatusCode::InvalidArgument, "asarray: the data for shape {} is null", values.shape());
    }
    NodeRef node = graph::allocate_data(engine_of(session), given,
                                        resolve_reshape("asarray", values.shape(), shape));
    graph::write_data(*node, 0, {static_cast<const std::byte*>(values.data()), node->bytes()});
    return to_array(converted("asarray", std::move(node), wanted));
}

Array asarray(const Array& x, std::optional<DType> dtype, OptionalSession session) {
    Node& node = node_of("asarray", x);
    const Array values = to_array(converted(
        "asarray", NodeRef(node), checked_dtype("asarray", dtype.value_or(node.dtype()))));
    return values.to(session.has_value() ? session.get() : x.session());
}

}  // namespace keel
