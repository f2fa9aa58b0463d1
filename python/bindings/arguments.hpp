#pragma once

#include "bindings/errors.hpp"
#include "bindings/variable.hpp"

#include <keel/array.hpp>
#include <keel/session.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// Python objects as the parameters of C++ functions. Each convert() needs the GIL, raises an error
// that names the function, and gives a value that refers to no Python object.

namespace keel::python {

/// What becomes of a Python int beyond 64 bits. Beside a floating dtype it is always a float.
enum class HugeInteger : std::uint8_t {
    Overflows,
    Rounds,   ///< The result is floating anyway.
    Exceeds,  ///< It is only compared, and lies beyond every element.
};

/// One call from Python. An argument's meaning may depend on the others.
class Call {
public:
    Call(const char* function, std::span<PyObject* const> arguments,
         HugeInteger huge = HugeInteger::Overflows) noexcept
        : function_(function), arguments_(arguments), huge_(huge) {}

    const char* function() const noexcept { return function_; }
    nb::handle argument(std::size_t place) const noexcept { return arguments_[place]; }

    /// Where lists and NumPy arrays go: the first keel.Array's session, else the default.
    Session session() const;
    /// Where only numbers are given, makes Keel put the result there too.
    void place_numbers() const;
    HugeInteger huge() const;

private:
    const char* function_;
    std::span<PyObject* const> arguments_;
    HugeInteger huge_;
    mutable std::optional<Session::Scope> scope_;
};

template <typename T>
using As = std::type_identity<T>;

/// An Operand that owns its array.
struct HeldOperand {
    Array array{};
    Scalar number = 0;

    operator Operand() const noexcept { return array.valid() ? Operand(array) : Operand(number); }
};

/// Whether it is a Python number. NumPy's scalars are not: they have a dtype.
bool is_number(nb::handle value) noexcept;
/// Whether it is of a kind that asarray() takes.
bool is_array_like(nb::handle value) noexcept;
inline bool is_list_or_tuple(nb::handle value) noexcept {
    return PyList_Check(value.ptr()) || PyTuple_Check(value.ptr());
}

/// Raises TypeError for a numpy.ma.MaskedArray, whose mask would be lost.
void refuse_masked(const char* function, nb::handle value);

/// A Python number. Empty for an int beyond 64 bits.
std::optional<Scalar> exact_number(nb::handle value);

bool convert(const Call& call, nb::handle value, As<bool> type);
std::int64_t convert(const Call& call, nb::handle value, As<std::int64_t> type);
double convert(const Call& call, nb::handle value, As<double> type);
std::string convert(const Call& call, nb::handle value, As<std::string> type);
Scalar convert(const Call& call, nb::handle value, As<Scalar> type);
Dims convert(const Call& call, nb::handle value, As<Dims> type);
Axes convert(const Call& call, nb::handle value, As<Axes> type);
Axis convert(const Call& call, nb::handle value, As<Axis> type);
OptionalAxis convert(const Call& call, nb::handle value, As<OptionalAxis> type);
Array convert(const Call& call, nb::handle value, As<Array> type);
HeldOperand convert(const Call& call, nb::handle value, As<Operand> type);
/// Also takes a dtype's name, NumPy's dtypes, and Python's four types of number.
DType convert(const Call& call, nb::handle value, As<DType> type);
/// Also takes a device's name, and None for the default.
Session convert(const Call& call, nb::handle value, As<Session> type);

/// The names of an enumeration's values, in its order, as "left, right".
template <typename Enum>
inline constexpr std::string_view choices;

/// Empty if there are too few.
std::string_view choice_at(std::string_view names, int place) noexcept;
int place_of_choice(const Call& call, nb::handle value, std::string_view names);

template <typename Enum>
    requires std::is_enum_v<Enum>
Enum convert(const Call& call, nb::handle value, As<Enum> /*type*/) {
    static_assert(!choices<Enum>.empty());
    return static_cast<Enum>(place_of_choice(call, value, choices<Enum>));
}

template <typename T>
auto convert(const Call& call, nb::handle value, As<std::optional<T>> /*type*/) {
    std::optional<decltype(convert(call, value, As<T>()))> result;
    if (!value.is_none()) result = convert(call, value, As<T>());
    return result;
}

/// The items of any iterable but a string, in a tuple, which no other code can change meanwhile.
nb::tuple items_of(const Call& call, nb::handle value);

template <typename T>
std::vector<T> convert(const Call& call, nb::handle value, As<std::vector<T>> /*type*/) {
    std::vector<T> result;
    for (const nb::handle item : items_of(call, value)) {
        result.push_back(convert(call, item, As<T>()));
    }
    return result;
}

}  // namespace keel::python
