#pragma once

#include "bindings/arguments.hpp"
#include "bindings/dtypes.hpp"
#include "bindings/gil.hpp"

#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>

// The functions of keel._core take every argument, by position: names, defaults and documentation
// are the package's. So all functions of one C++ type share their code.

namespace keel::python {

inline nb::object to_python(bool value) {
    return nb::bool_(value);
}
inline nb::object to_python(std::uint64_t value) {
    return nb::int_(value);
}
inline nb::object to_python(const std::string& text) {
    return to_str(text);
}
/// A tuple.
nb::object to_python(const Dims& dims);

/// A tuple.
template <typename T>
nb::object to_python(const std::vector<T>& values) {
    nb::list items;
    for (const T& value : values) items.append(to_python(value));
    return nb::tuple(items);
}

struct FunctionOptions {
    HugeInteger huge = HugeInteger::Overflows;
    bool factorises = false;  ///< Whether a refused argument is a LinAlgError.
};

namespace erased {

using Target = void (*)();
using Invoker = nb::object (*)(const Call& call, Target target);

void define(nb::module_& module, const char* name, std::size_t arity, Invoker invoker,
            Target target, FunctionOptions options);

template <typename Result, typename... Parameters>
nb::object invoke(const Call& call, Target target) {
    const auto run = [function = reinterpret_cast<Result (*)(Parameters...)>(target)](
                         const auto&... values) -> nb::object {
        if constexpr (std::is_void_v<Result>) {
            without_gil([&] { function(values...); });
            return nb::none();
        } else {
            return to_python(without_gil([&] { return function(values...); }));
        }
    };
    return [&]<std::size_t... Place>(std::index_sequence<Place...>) {
        return run(convert(call, call.argument(Place), As<std::remove_cvref_t<Parameters>>())...);
    }(std::index_sequence_for<Parameters...>());
}

}  // namespace erased

/// Adds a function that converts its arguments, and then calls `function` without the GIL.
template <typename Result, typename... Parameters>
void define(nb::module_& module, const char* name, Result (*function)(Parameters...),
            FunctionOptions options = {}) {
    erased::define(module, name, sizeof...(Parameters), erased::invoke<Result, Parameters...>,
                   reinterpret_cast<erased::Target>(function), options);
}

template <typename Lambda>
    requires std::is_class_v<Lambda>
void define(nb::module_& module, const char* name, Lambda function, FunctionOptions options = {}) {
    define(module, name, +function, options);
}

/// Likewise for several functions of one type.
template <typename Function>
void define_all(nb::module_& module, std::initializer_list<std::pair<const char*, Function*>> table,
                FunctionOptions options = {}) {
    for (const auto& [name, function] : table) define(module, name, function, options);
}

/// Adds a function that converts its own arguments, and so is called with the GIL.
void define_with_gil(nb::module_& module, const char* name, std::size_t arity,
                     nb::object (*function)(const Call& call));

}  // namespace keel::python
