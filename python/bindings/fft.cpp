#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <keel/fft.hpp>

namespace keel::python {

template <>
inline constexpr std::string_view choices<fft::Norm> = "backward, ortho, forward";

namespace {

template <auto Function>
Array along_one(const Array& x, std::optional<std::int64_t> n, Axis axis, fft::Norm norm) {
    return Function(x, axis, {n, norm});
}

template <auto Function>
Array along_several(const Array& x, const std::optional<Shape>& s, const Axes& axes,
                    fft::Norm norm) {
    return Function(x, axes, {s, norm});
}

template <auto Function>
Array frequencies(std::int64_t n, double d, std::optional<DType> dtype, const Session& session) {
    return Function(n, dtype, session, {d});
}

}  // namespace

void bind_fft(nb::module_& module) {
    define(module, "fft", along_one<fft::fft>);
    define(module, "ifft", along_one<fft::ifft>);
    define(module, "rfft", along_one<fft::rfft>);
    define(module, "irfft", along_one<fft::irfft>);
    define(module, "hfft", along_one<fft::hfft>);
    define(module, "ihfft", along_one<fft::ihfft>);
    define(module, "fftn", along_several<fft::fftn>);
    define(module, "ifftn", along_several<fft::ifftn>);
    define(module, "rfftn", along_several<fft::rfftn>);
    define(module, "irfftn", along_several<fft::irfftn>);
    define(module, "fftfreq", frequencies<fft::fftfreq>);
    define(module, "rfftfreq", frequencies<fft::rfftfreq>);
    define(module, "fftshift", fft::fftshift);
    define(module, "ifftshift", fft::ifftshift);
}

}  // namespace keel::python
