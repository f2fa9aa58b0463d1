#include "ops/linalg/subscripts.hpp"

#include "base/failure.hpp"
#include "base/shape_rules.hpp"

#include <algorithm>
#include <optional>
#include <string>

namespace keel {
namespace {

constexpr bool is_letter(char c) noexcept {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

std::string name_of(Label label) {
    return label < max_ndim ? "an axis of ..." : fmt::format("'{}'", static_cast<char>(label));
}

// What stands for one operand, or for the result.
struct Word {
    Labels letters;
    std::optional<std::size_t> ellipsis;  // How many letters come before it.

    Labels spread(std::size_t ellipsis_axes) const {
        Labels labels = letters;
        for (Label label = 0; label < ellipsis_axes; ++label) {
            labels.insert(labels.begin() + static_cast<std::ptrdiff_t>(*ellipsis), label);
        }
        return labels;
    }
};

class Parser {
public:
    Parser(std::string_view text, const std::vector<Shape>& shapes) : text_(text), shapes_(shapes) {
        result_.sizes.fill(1);
    }

    Subscripts parse() && {
        const std::size_t arrow = text_.find("->");
        std::string_view rest = text_.substr(0, arrow);
        const auto words = static_cast<std::size_t>(std::ranges::count(rest, ',')) + 1;
        if (words != shapes_.size()) {
            refuse(fmt::format("are for {} {}, not {}", words, words == 1 ? "operand" : "operands",
                               shapes_.size()));
        }
        for (std::size_t operand = 0; operand < words; ++operand) {
            const std::string_view word = rest.substr(0, rest.find(','));
            add_input(read(word), operand);
            rest.remove_prefix(std::min(word.size() + 1, rest.size()));
        }
        result_.output = arrow == std::string_view::npos
                             ? implicit_output()
                             : explicit_output(read(text_.substr(arrow + 2)));
        check_shape("einsum", result_.shape_of(result_.output));
        return std::move(result_);
    }

private:
    [[noreturn]] void refuse(const std::string& cause) const {
        fail(StatusCode::InvalidArgument, "einsum: subscripts \"{}\" {}", text_, cause);
    }

    Word read(std::string_view text) const {
        Word word;
        for (; !text.empty(); text.remove_prefix(1)) {
            if (is_letter(text.front())) {
                word.letters.push_back(static_cast<Label>(text.front()));
            } else if (text.starts_with("...") && !word.ellipsis) {
                word.ellipsis = word.letters.size();
                text.remove_prefix(2);
            } else if (text.front() != ' ') {
                refuse(fmt::format("have \"{}\" where only letters and one ... may stand", text));
            }
        }
        return word;
    }

    void add_input(const Word& word, std::size_t operand) {
        const Shape& shape = shapes_[operand];
        const std::size_t named = word.letters.size();
        if (word.ellipsis ? named > shape.size() : named != shape.size()) {
            refuse(fmt::format("name {} {} of operand {}, which has shape {}", named,
                               named == 1 ? "axis" : "axes", operand, shape));
        }
        ellipsis_axes_ = std::max(ellipsis_axes_, shape.size() - named);
        const Labels& labels = result_.inputs.emplace_back(word.spread(shape.size() - named));
        for (std::size_t axis = 0; axis < labels.size(); ++axis) {
            const Label label = labels[axis];
            if (shape[std::ranges::find(labels, label) - labels.begin()] != shape[axis]) {
                refuse(fmt::format("repeat {} over axes of different sizes in shape {}",
                                   name_of(label), shape));
            }
            std::int64_t& size = result_.sizes[label];
            if (size == 1) size = shape[axis];
            if (size != shape[axis] && shape[axis] != 1) {
                refuse(fmt::format("give {} size {}, but size {} in operand {}, of shape {}",
                                   name_of(label), size, shape[axis], operand, shape));
            }
            ++uses_[label];
        }
    }

    Labels implicit_output() const {
        Word word{{}, 0};
        for (Label label = max_ndim; label < label_count; ++label) {
            if (uses_[label] == 1) word.letters.push_back(label);
        }
        return word.spread(ellipsis_axes_);
    }

    Labels explicit_output(const Word& word) const {
        for (const Label label : word.letters) {
            if (uses_[label] == 0) {
                refuse(fmt::format("have {} in the result but in no operand", name_of(label)));
            }
            if (std::ranges::count(word.letters, label) > 1) {
                refuse(fmt::format("repeat {} in the result", name_of(label)));
            }
        }
        if (ellipsis_axes_ > 0 && !word.ellipsis) {
            refuse("need ... in the result too, for the axes that it stands for");
        }
        return word.spread(ellipsis_axes_);
    }

    std::string_view text_;
    const std::vector<Shape>& shapes_;
    Subscripts result_;
    std::array<std::int64_t, label_count> uses_{};
    std::size_t ellipsis_axes_ = 0;
};

}  // namespace

Shape Subscripts::shape_of(const Labels& labels) const {
    Shape shape;
    for (const Label label : labels) shape.push_back(sizes[label]);
    return shape;
}

Subscripts parse_subscripts(std::string_view text, const std::vector<Shape>& shapes) {
    return Parser(text, shapes).parse();
}

}  // namespace keel
