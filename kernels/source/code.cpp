#include "kernels/source/code.hpp"

#include "base/dtype_traits.hpp"

#include <algorithm>
#include <array>

namespace keel::kernels::source {

std::string_view type_name(DType dtype) noexcept {
    static constexpr auto names = std::to_array<std::string_view>(
        {"u8", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"});
    static_assert(std::ssize(names) ==
                  std::ranges::count_if(dtype_table, is_primitive, &DTypeTraits::dtype));
    return names[static_cast<std::size_t>(dtype)];
}

void Code::open_unrolled(std::string_view variable, int count) {
    line("#pragma unroll");
    open("for (int {0} = 0; {0} < {1}; ++{0})", variable, count);
}

void Code::otherwise() {
    --depth_;
    open("}} else");
}

void Code::close(int blocks) {
    for (; blocks > 0; --blocks) {
        --depth_;
        append_line("}");
    }
}

void Code::append_line(std::string_view line) {
    text_.append(4 * depth_, ' ').append(line).push_back('\n');
}

}  // namespace keel::kernels::source
