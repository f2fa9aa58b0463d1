#include "array/element_format.hpp"
#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "dispatch/graph.hpp"
#include "dispatch/transfer.hpp"

#include <keel/array.hpp>

#include <ostream>
#include <utility>

namespace keel {
namespace {

// NumPy's defaults.
constexpr std::int64_t most_shown_whole = 1000;
constexpr std::int64_t edge = 3;
constexpr std::int64_t line_width = 75;

// Cuts the middle out of each long axis, so that only what is shown is copied to the host.
NodeRef edges_of(NodeRef node) {
    for (std::size_t axis = 0; axis < node->shape().size(); ++axis) {
        Shape shape = node->shape();
        if (shape[axis] <= 2 * edge) continue;
        const Layout head = dense_layout(shape);
        const Layout tail{head.strides, (shape[axis] - edge) * head.strides[axis]};
        shape[axis] = edge;
        node =
            graph::concat({graph::view(node, shape, head), graph::view(node, shape, tail)}, axis);
    }
    return node;
}

std::vector<Value> read_values(Node& node) {
    std::vector<std::byte> bytes(node.bytes());
    graph::Reader(node).read(0, bytes);
    const std::size_t width = traits(node.dtype()).bytes;
    std::vector<Value> values(bytes.size() / width);
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = Value::load(node.dtype(), &bytes[i * width]);
    return values;
}

/// Lays formatted elements out in nested brackets.
class Printer {
public:
    Printer(const Shape& shape, const Shape& shown, std::vector<std::string> elements)
        : shape_(shape), shown_(shown), elements_(std::move(elements)) {}

    std::string print() && {
        print_axis(0);
        return std::move(text_);
    }

private:
    // NOLINTNEXTLINE(misc-no-recursion): once for each axis.
    void print_axis(std::size_t axis) {
        const bool innermost = axis + 1 == shape_.size();
        text_ += '[';
        for (std::int64_t i = 0; i < shown_[axis]; ++i) {
            const bool after_gap = i == edge && shown_[axis] < shape_[axis];
            if (innermost) {
                if (after_gap) add_word("...", false);
                add_word(elements_[next_++], i == 0);
                continue;
            }
            if (i > 0) new_line(axis, shape_.size() - axis - 1);
            if (after_gap) {
                text_ += "...";
                new_line(axis, shape_.size() - axis - 1);
            }
            print_axis(axis + 1);
        }
        text_ += ']';
    }

    void new_line(std::size_t axis, std::size_t count) {
        text_.append(count, '\n');
        line_start_ = text_.size();
        text_.append(axis + 1, ' ');
    }

    void add_word(const std::string& word, bool is_first) {
        // Room is kept for the closing brackets.
        const std::size_t length = text_.size() - line_start_ + 1 + word.size() + shape_.size();
        if (!is_first && std::cmp_greater(length, line_width)) {
            text_.erase(text_.find_last_not_of(' ') + 1);
            new_line(shape_.size() - 1, 1);
        } else if (!is_first) {
            text_ += ' ';
        }
        text_ += word;
    }

    const Shape& shape_;
    const Shape& shown_;
    std::vector<std::string> elements_;
    std::size_t next_ = 0;
    std::string text_;
    std::size_t line_start_ = 0;
};

}  // namespace

std::string to_string(const Array& array) {
    Node& node = node_of("to_string", array);
    if (node.size() == 0) return "[]";
    const NodeRef shown = node.size() > most_shown_whole ? edges_of(NodeRef(node)) : NodeRef(node);
    const std::vector<Value> values = read_values(*shown);
    if (node.shape().empty()) return format_single(values.front());
    return Printer(node.shape(), shown->shape(), format_elements(values)).print();
}

std::ostream& operator<<(std::ostream& out, const Array& array) {
    return out << to_string(array);
}

}  // namespace keel
