#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <keel/random.hpp>

namespace keel::python {
namespace {

using OptionalDType = std::optional<DType>;

/// Any integer of 64 bits, signed or not.
struct Seed {
    std::uint64_t bits;
};

Seed convert(const Call& call, nb::handle value, As<Seed> /*type*/) {
    if (PyIndex_Check(value.ptr()) == 0) {
        fail(PyExc_TypeError, "%s: a key is an integer, not %s", call.function(),
             class_name(value));
    }
    const std::optional<Scalar> seed = exact_number(checked(PyNumber_Index(value.ptr())));
    if (!seed) fail(PyExc_OverflowError, "%s: a key has at most 64 bits", call.function());
    return {seed->as<std::uint64_t>()};
}

}  // namespace

void bind_random(nb::module_& module) {
    define(module, "fold_in",
           [](Seed key, Seed number) { return random::fold_in(key.bits, number.bits).seed(); });
    define(module, "split_key", [](Seed key, std::int64_t count) {
        std::vector<std::uint64_t> seeds;
        for (const random::Key part : random::split(key.bits, count)) seeds.push_back(part.seed());
        return seeds;
    });
    define(
        module, "uniform",
        [](Seed key, const Shape& shape, OptionalDType dtype, const Session& session, double low,
           double high) { return random::uniform(key.bits, shape, dtype, session, {low, high}); });
    define(
        module, "normal",
        [](Seed key, const Shape& shape, OptionalDType dtype, const Session& session, double loc,
           double scale) { return random::normal(key.bits, shape, dtype, session, {loc, scale}); });
    define(module, "integers",
           [](Seed key, Scalar low, Scalar high, const Shape& shape, OptionalDType dtype,
              const Session& session) {
               return random::integers(key.bits, low, high, shape, dtype, session);
           });
    define(module, "bernoulli", [](Seed key, double p, const Shape& shape, const Session& session) {
        return random::bernoulli(key.bits, p, shape, session);
    });
    define(module, "bernoulli_each",
           [](Seed key, const Array& p) { return random::bernoulli(key.bits, p); });
    define(module, "permutation", [](Seed key, std::int64_t count, const Session& session) {
        return random::permutation(key.bits, count, session);
    });
    define(module, "permutation_of", [](Seed key, const Array& x, Axis axis) {
        return random::permutation(key.bits, x, axis);
    });
}

}  // namespace keel::python
