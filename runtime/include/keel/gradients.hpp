#pragma once

#include <keel/array.hpp>
#include <keel/export.hpp>

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// Reverse-mode gradients of ordinary functions, which may loop, branch on what they read, and take
// gradients themselves. A gradient has the dtype, shape and session of its array. None flows
// through integers, bools, or numbers that have been read to the host.

namespace keel {

namespace graph {
class Tape;
}

/// What a gradient is taken with respect to: real floats, in one array or in a list.
template <typename T>
concept ArrayOrList = std::same_as<T, Array> || std::same_as<T, std::vector<Array>>;

template <ArrayOrList X>
struct ValueAndGrad {
    Array value;
    X grad;
};

template <ArrayOrList Y, ArrayOrList X>
struct Vjp {
    Y value;
    /// From a cotangent like `value` to one like the input. It may be called any number of times,
    /// and keeps what it needs of the function's intermediate results.
    std::function<X(const Y&)> pullback;
};

namespace detail {

/// One call of a function whose gradient is wanted. Errors begin with `function`.
class KEEL_API TracedCall {
public:
    TracedCall(const char* function, const std::vector<Array>& inputs);

    /// Whether the array depends on the input of a call that has not finished.
    static bool is_active_on(const Array& x);

    /// What the function is to be called with.
    const std::vector<Array>& inputs() const noexcept { return inputs_; }
    /// Ends the trace, with what the function gave.
    void finish(const std::vector<Array>& outputs);
    std::vector<Array> pull_back(const std::vector<Array>& cotangents) const;
    /// For a single output of a single element.
    std::vector<Array> gradients() const;

private:
    std::string function_;
    std::shared_ptr<graph::Tape> tape_;
    std::vector<Array> inputs_;
    std::vector<Array> outputs_;
};

template <ArrayOrList X>
std::vector<Array> to_list(const X& x) {
    return {x};
}

template <ArrayOrList X>
X from_list(std::vector<Array> list) {
    if constexpr (std::same_as<X, Array>) {
        return std::move(list.front());
    } else {
        return list;
    }
}

template <typename Function, ArrayOrList X, typename... More>
ValueAndGrad<X> differentiate(const char* name, const Function& function, const X& x,
                              const More&... more) {
    TracedCall call(name, to_list(x));
    Array value = function(from_list<X>(call.inputs()), more...);
    call.finish({value});
    return {std::move(value), from_list<X>(call.gradients())};
}

}  // namespace detail

/// For a function `(x, more...)` that gives one float: the function of the same arguments that
/// gives that value, and its gradient with respect to `x`.
template <typename Function>
auto value_and_grad(Function function) {
    return [function = std::move(function)]<ArrayOrList X = std::vector<Array>>(
               const X& x, const auto&... more) {
        return detail::differentiate("value_and_grad", function, x, more...);
    };
}

/// Likewise for the gradient alone. `grad(grad(f))` is the second derivative.
template <typename Function>
auto grad(Function function) {
    return [function = std::move(function)]<ArrayOrList X = std::vector<Array>>(
               const X& x, const auto&... more) {
        return detail::differentiate("grad", function, x, more...).grad;
    };
}

/// Calls the function, which gives an array or a list, and makes ready to multiply vectors by its
/// Jacobian at `x` from the left.
template <typename Function, ArrayOrList X = std::vector<Array>>
auto vjp(const Function& function, const X& x) {
    using Y = std::remove_cvref_t<std::invoke_result_t<const Function&, const X&>>;
    detail::TracedCall call("vjp", detail::to_list(x));
    Y value = function(detail::from_list<X>(call.inputs()));
    call.finish(detail::to_list(value));
    auto pullback = [call = std::move(call)](const Y& cotangent) {
        return detail::from_list<X>(call.pull_back(detail::to_list(cotangent)));
    };
    return Vjp<Y, X>{std::move(value), std::move(pullback)};
}

/// The same value, which gradients treat as a constant. It copies nothing.
KEEL_API Array stop_gradient(const Array& x);

}  // namespace keel
