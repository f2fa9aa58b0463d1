#pragma once

#include <keel/dtype.hpp>

#include <cstdint>

namespace keel {

/// Calls `visitor.template operator()<T>()` with the C++ type of `dtype`, which must be primitive.
template <typename Visitor>
constexpr decltype(auto) visit_dtype(DType dtype, const Visitor& visitor) {
    switch (dtype) {
        case DType::Bool: return visitor.template operator()<bool>();
        case DType::Int8: return visitor.template operator()<std::int8_t>();
        case DType::Int16: return visitor.template operator()<std::int16_t>();
        case DType::Int32: return visitor.template operator()<std::int32_t>();
        case DType::Int64: return visitor.template operator()<std::int64_t>();
        case DType::UInt8: return visitor.template operator()<std::uint8_t>();
        case DType::UInt16: return visitor.template operator()<std::uint16_t>();
        case DType::UInt32: return visitor.template operator()<std::uint32_t>();
        case DType::UInt64: return visitor.template operator()<std::uint64_t>();
        case DType::Float32: return visitor.template operator()<float>();
        default: break;
    }
    return visitor.template operator()<double>();
}

}  // namespace keel
