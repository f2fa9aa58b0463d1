#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <keel/indexing.hpp>
#include <keel/manipulation.hpp>

namespace keel::python {

template <>
inline constexpr std::string_view choices<PadMode> = "constant, edge, reflect, symmetric, wrap";

namespace {

// As in NumPy, one number stands for both ends.
Array padded(const Array& x, const std::vector<Dims>& pairs, PadMode mode, Scalar value) {
    std::vector<Padding> widths;
    for (const Dims& pair : pairs) {
        if (pair.empty() || pair.size() > 2) {
            throw Error({StatusCode::InvalidArgument,
                         "pad: an axis has two ends, and its widths are " + to_string(pair)});
        }
        widths.push_back({pair[0], pair.back()});
    }
    return pad(x, widths, {mode, value});
}

}  // namespace

void bind_manipulation(nb::module_& module) {
    define_all<Array(const Array&, const Dims&)>(module, {{"broadcast_to", broadcast_to},
                                                          {"permute_dims", permute_dims},
                                                          {"reshape", reshape},
                                                          {"tile", tile}});
    define_all<Array(const Array&, const Axes&)>(module, {{"expand_dims", expand_dims},
                                                          {"flip", flip},
                                                          {"squeeze", squeeze},
                                                          {"transpose", transpose}});
    define(module, "ravel", ravel);
    define(module, "matrix_transpose", matrix_transpose);
    define(module, "swapaxes", swapaxes);
    define(module, "moveaxis", moveaxis);
    define(module, "broadcast_shapes", broadcast_shapes);
    define(module, "broadcast_arrays", broadcast_arrays);
    define(module, "sliding_window_view", sliding_window_view);
    define(module, "unstack", unstack);
    define(module, "split", [](const Array& x, std::int64_t sections, Axis axis) {
        return split(x, sections, axis);
    });
    define(module, "split_at", [](const Array& x, const Dims& positions, Axis axis) {
        return split(x, std::vector(positions.begin(), positions.end()), axis);
    });
    define(module, "concat", concat);
    define(module, "stack", stack);
    define(module, "roll", roll);
    define(module, "repeat", repeat);
    define(module, "pad", padded);
    define(module, "take", take);
    define(module, "take_along_axis", take_along_axis);
    define(module, "put_along_axis", put_along_axis);
}

}  // namespace keel::python
