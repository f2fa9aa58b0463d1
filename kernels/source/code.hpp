#pragma once

#include <keel/dtype.hpp>

#include <fmt/core.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace keel::kernels::source {

/// The dialect's name for the type in which a primitive dtype is held. A bool is a u8 that is 0
/// or 1.
std::string_view type_name(DType dtype) noexcept;

/// Source text in the making, indented so that a compiler's log or a debug log can be read.
class Code {
public:
    template <typename... Args>
    void line(fmt::format_string<Args...> text, Args&&... args) {
        append_line(fmt::format(text, std::forward<Args>(args)...));
    }

    /// Begins a block, as in `open("if (i < {})", count)`.
    template <typename... Args>
    void open(fmt::format_string<Args...> head, Args&&... args) {
        append_line(fmt::format(head, std::forward<Args>(args)...) + " {");
        ++depth_;
    }
    /// Begins a loop of `variable` from 0 to `count`, which the compiler is to unroll.
    void open_unrolled(std::string_view variable, int count);
    /// Goes from the block of an `if` to that of its `else`.
    void otherwise();
    void close(int blocks = 1);

    const std::string& text() const noexcept { return text_; }

private:
    void append_line(std::string_view line);

    std::string text_;
    std::size_t depth_ = 0;
};

}  // namespace keel::kernels::source
