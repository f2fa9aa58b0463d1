#pragma once

#include <keel/dtype.hpp>

#include <array>
#include <bit>
#include <optional>
#include <string_view>
#include <utility>

// What reading and writing safetensors must agree on.

namespace keel::io {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

/// The header's one key that is not a tensor's name.
inline constexpr std::string_view metadata_key = "__metadata__";

inline constexpr auto safetensors_dtypes = std::to_array<std::pair<std::string_view, DType>>({
    {"BOOL", bool_},
    {"I8", int8},
    {"I16", int16},
    {"I32", int32},
    {"I64", int64},
    {"U8", uint8},
    {"U16", uint16},
    {"U32", uint32},
    {"U64", uint64},
    {"F16", float16},
    {"BF16", bfloat16},
    {"F32", float32},
    {"F64", float64},
    {"C64", complex64},
});

constexpr std::optional<DType> dtype_of_code(std::string_view code) noexcept {
    for (const auto& [name, dtype] : safetensors_dtypes) {
        if (name == code) return dtype;
    }
    return std::nullopt;
}

constexpr std::optional<std::string_view> code_of_dtype(DType dtype) noexcept {
    for (const auto& [name, named] : safetensors_dtypes) {
        if (named == dtype) return name;
    }
    return std::nullopt;
}

}  // namespace keel::io
