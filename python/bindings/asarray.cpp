#include "bindings/asarray.hpp"

#include "base/dtype_traits.hpp"
#include "bindings/dtypes.hpp"
#include "bindings/host_buffer.hpp"

#include <keel/creation.hpp>
#include <keel/dtype_info.hpp>
#include <keel/manipulation.hpp>

#include <cmath>
#include <complex>
#include <cstring>
#include <vector>

namespace keel::python {
namespace {

bool is_sequence(nb::handle object) noexcept {
    if (is_list_or_tuple(object)) return true;
    return PySequence_Check(object.ptr()) != 0 && !PyUnicode_Check(object.ptr()) &&
           !has_host_buffer(object);
}

// Integers become floats by way of float64, as in NumPy.
template <typename T>
void store(Scalar number, std::byte* destination) noexcept {
    T element{};
    if constexpr (std::is_same_v<T, bool>) {
        element = number.as<double>() != 0 || number.imag() != 0;
    } else if constexpr (std::is_integral_v<T> || ComplexNumber<T>) {
        element = number.as<T>();
    } else {
        element = static_cast<T>(number.as<double>());
    }
    std::memcpy(destination, &element, sizeof(T));
}

// In the order of the enumeration.
constexpr std::array stores{store<bool>,
                            store<std::int8_t>,
                            store<std::int16_t>,
                            store<std::int32_t>,
                            store<std::int64_t>,
                            store<std::uint8_t>,
                            store<std::uint16_t>,
                            store<std::uint32_t>,
                            store<std::uint64_t>,
                            store<float>,
                            store<double>,
                            store<Float16>,
                            store<BFloat16>,
                            store<std::complex<float>>,
                            store<std::complex<double>>};
static_assert(stores.size() == dtype_table.size());

bool is_within(Scalar number, const IntegerInfo& range) noexcept {
    if (number.dtype() == float64) {
        const double whole = std::trunc(number.as<double>());
        return whole >= static_cast<double>(range.min) &&
               whole < static_cast<double>(range.max) + 1;
    }
    const bool is_negative = number.dtype() == int64 && number.as<std::int64_t>() < 0;
    return is_negative ? number.as<std::int64_t>() >= range.min
                       : number.as<std::uint64_t>() <= range.max;
}

/// The numbers in nested sequences, in row-major order.
class Nest {
public:
    explicit Nest(const Call& call) noexcept : call_(call) {}

    /// False if it meets an array that is more than a NumPy scalar.
    bool collect(nb::handle object, std::size_t depth = 0) {
        if (is_number(object)) {
            add(object, depth);
            return true;
        }
        if (!is_sequence(object)) return add_scalar(object, depth);
        // Each row of a sparse matrix may be a matrix again, without end.
        if (!is_list_or_tuple(object) && nb::hasattr(object, "toarray")) {
            fail(PyExc_TypeError, "%s: Keel's arrays are dense, and a %s is not. Pass a.toarray()",
                 call_.function(), class_name(object));
        }
        const nb::tuple items(object);
        check_length(std::ssize(items), depth);
        for (const nb::handle item : items) {
            if (!collect(item, depth + 1)) return false;
        }
        return true;
    }

    Array to_array(std::optional<DType> wanted, const Session& session) const {
        const DType dtype = wanted ? *wanted : own_dtype();
        const std::size_t width = traits(dtype).bytes;
        const IntegerInfo range = is_integer(dtype) ? iinfo(dtype) : IntegerInfo();
        std::vector<std::byte> bytes(numbers_.size() * width);
        for (std::size_t i = 0; i < numbers_.size(); ++i) {
            stores[static_cast<std::size_t>(dtype)](fitted(numbers_[i], dtype, range),
                                                    &bytes[i * width]);
        }
        return without_gil([&] { return asarray(HostData(bytes.data(), shape_, dtype), session); });
    }

private:
    [[noreturn]] void refuse_ragged(std::size_t depth) const {
        fail(PyExc_ValueError,
             "%s: the sequences are ragged: along axis %zu, they do not all follow the shape %s "
             "that the first ones give",
             call_.function(), depth, to_string(shape_).c_str());
    }

    void check_length(std::int64_t length, std::size_t depth) {
        if (depth < shape_.size() ? shape_[depth] != length : has_shape_) refuse_ragged(depth);
        if (depth == max_ndim) {
            fail(PyExc_ValueError, "%s: the sequences are nested more than %d deep",
                 call_.function(), max_ndim);
        }
        if (depth == shape_.size()) shape_.push_back(length);
        has_shape_ |= length == 0;
    }

    void add(nb::handle number, std::size_t depth, std::optional<DType> dtype = {}) {
        if (depth != shape_.size()) refuse_ragged(depth);
        has_shape_ = true;
        numbers_.push_back(nb::borrow(number));
        const DType own = dtype ? *dtype : exact_number(number).value_or(0).dtype();
        has_large_integer_ |= !dtype && own == uint64;
        seen_[static_cast<std::size_t>(dtype || own != uint64 ? own : int64)] = true;
    }

    bool add_scalar(nb::handle object, std::size_t depth) {
        if (variable_of(object) != nullptr) return false;
        if (!has_host_buffer(object)) {
            fail(PyExc_TypeError, "%s: expected an array, a number or a sequence of them, not %s",
                 call_.function(), class_name(object));
        }
        const HostBuffer buffer(call_, object);
        if (!buffer.shape().empty() || !nb::hasattr(object, "item")) return false;
        const nb::object number = object.attr("item")();
        if (is_number(number)) add(number, depth, buffer.dtype());
        return is_number(number);
    }

    DType own_dtype() const {
        std::vector<TypeSource> sources;
        for (const DTypeTraits& entry : dtype_table) {
            if (seen_[static_cast<std::size_t>(entry.dtype)]) sources.emplace_back(entry.dtype);
        }
        const DType dtype = sources.empty() ? float64 : result_type(sources);
        return dtype == int64 && has_large_integer_ ? uint64 : dtype;
    }

    Scalar fitted(nb::handle object, DType dtype, const IntegerInfo& range) const {
        const std::optional<Scalar> number = exact_number(object);
        if (!number && !is_integer(dtype)) return convert(call_, object, As<double>());
        PyObject* error = PyExc_OverflowError;
        if (number && is_complex(number->dtype())) {
            if (is_complex(dtype) || dtype == bool_) return *number;
            error = PyExc_TypeError;
        } else if (number) {
            if (!is_integer(dtype) || is_within(*number, range)) return *number;
            if (std::isnan(number->as<double>())) error = PyExc_ValueError;
        }
        fail(error, "%s: %S does not fit in %S", call_.function(), object.ptr(),
             to_python(dtype).ptr());
    }

    const Call& call_;
    Shape shape_;
    bool has_shape_ = false;  // Whether the last axis is known.
    std::vector<nb::object> numbers_;
    std::array<bool, dtype_table.size()> seen_{};
    bool has_large_integer_ = false;
};

// Arrays within a list are joined on the device, and need not be evaluated for that.
Array stacked(const Call& call, nb::handle sequence, std::optional<DType> dtype,
              const Session& session) {
    if (Py_EnterRecursiveCall(" in asarray") != 0) throw nb::python_error();
    struct Leave {
        ~Leave() { Py_LeaveRecursiveCall(); }
    } const leave;
    std::vector<Array> rows;
    for (const nb::handle item : nb::tuple(sequence)) {
        rows.push_back(copied_array(call, item, dtype, session));
    }
    return without_gil([&] { return stack(rows); });
}

}  // namespace

Array copied_array(const Call& call, nb::handle object, std::optional<DType> dtype,
                   const Session& session) {
    if (const Variable* variable = variable_of(object)) {
        return without_gil([&, x = variable->value()] { return asarray(x, dtype, session); });
    }
    if (!is_number(object) && !is_list_or_tuple(object) && has_host_buffer(object)) {
        Array copy = HostBuffer(call, object).copy(session);
        if (!dtype || copy.dtype() == dtype) return copy;
        return without_gil([&] { return asarray(copy, dtype); });
    }
    Nest nest(call);
    if (nest.collect(object)) return nest.to_array(dtype, session);
    return stacked(call, object, dtype, session);
}

}  // namespace keel::python
