#include "benchmarks/baselines/packet_loops.hpp"

#include "backends/cpu/loops/vector_math.hpp"
#include "benchmarks/formulas.hpp"

#include <Eigen/Core>

#include <cstddef>

namespace keel::bench {
namespace {

namespace eigen = Eigen::internal;

/// One register of T, with the operators that the formulas use.
template <typename T>
struct Packet {
    using Register = typename eigen::packet_traits<T>::type;
    static constexpr std::int64_t lanes = eigen::packet_traits<T>::size;

    Packet(Register contents) : value(contents) {}
    Packet(double scalar = 0) : value(eigen::pset1<Register>(static_cast<T>(scalar))) {}

    static Packet load(const T* source) { return eigen::ploadu<Register>(source); }

    // clang-format off
    friend Packet operator+(Packet a, Packet b) { return eigen::padd(a.value, b.value); }
    friend Packet operator-(Packet a, Packet b) { return eigen::psub(a.value, b.value); }
    friend Packet operator*(Packet a, Packet b) { return eigen::pmul(a.value, b.value); }
    friend Packet operator/(Packet a, Packet b) { return eigen::pdiv(a.value, b.value); }
    friend Packet fma(Packet a, Packet b, Packet c) { return eigen::pmadd(a.value, b.value, c.value); }
    friend Packet sqrt(Packet x) { return eigen::psqrt(x.value); }

    // Keel's own functions, so that the comparison is of the loops and not of their accuracy.
    friend Packet exp(Packet x) { return cpu::math::exp(cpu::Vector<T>(x.value)); }
    friend Packet log(Packet x) { return cpu::math::log(cpu::Vector<T>(x.value)); }
    friend Packet tanh(Packet x) { return cpu::math::tanh(cpu::Vector<T>(x.value)); }
    friend Packet erf(Packet x) { return cpu::math::erf(cpu::Vector<T>(x.value)); }
    // clang-format on

    Register value;
};

using Floats = Packet<float>;

// Flattened, so that the whole formula stays in registers whatever its length.
template <typename T, auto Formula, std::size_t... Input>
[[gnu::flatten]] void chain(T* out, const T* const* inputs, std::int64_t begin, std::int64_t end) {
    const T* const sources[] = {inputs[Input]...};
    for (std::int64_t i = begin; i < end; i += Packet<T>::lanes) {
        eigen::pstore(out + i, Formula(Packet<T>::load(sources[Input] + i)...).value);
    }
}

template <typename T>
constexpr ChainLoops<T> chains{
    .arithmetic = chain<T, formulas::arithmetic<Packet<T>>, 0, 1, 2, 3, 4>,
    .gelu = chain<T, formulas::gelu<Packet<T>>, 0>,
    .black_scholes = chain<T, formulas::black_scholes<Packet<T>>, 0, 1, 2>,
    .horner = chain<T, formulas::horner<Packet<T>>, 0>,
};

void stencil(float* out, const float* grid, std::int64_t columns, std::int64_t begin,
             std::int64_t end) {
    const std::int64_t pitch = columns + 2;
    for (std::int64_t row = begin; row < end; ++row) {
        const float* centre = grid + (row + 1) * pitch + 1;
        for (std::int64_t i = 0; i < columns; i += Floats::lanes) {
            const auto at = [&](std::int64_t offset) { return Floats::load(centre + i + offset); };
            const Floats mean = formulas::stencil(at(-pitch), at(pitch), at(-1), at(1), at(0));
            eigen::pstore(out + row * columns + i, mean.value);
        }
    }
}

double read(const float* values, std::int64_t begin, std::int64_t end) {
    constexpr int streams = 2;
    constexpr int unroll = 8 / streams;
    const std::int64_t length = (end - begin) / streams;
    Floats sums[streams][unroll];
    for (std::int64_t i = begin; i < begin + length; i += unroll * Floats::lanes) {
        for (int s = 0; s < streams; ++s) {
            for (int u = 0; u < unroll; ++u) {
                sums[s][u] = sums[s][u] + Floats::load(values + s * length + i + u * Floats::lanes);
            }
        }
    }
    double total = 0;
    for (const auto& stream : sums) {
        for (const Floats& sum : stream) total += eigen::predux(sum.value);
    }
    return total;
}

constexpr PacketLoops loops{
    .float32 = chains<float>,
    .float64 = chains<double>,
    .stencil = stencil,
    .read = read,
};

}  // namespace
}  // namespace keel::bench

const keel::bench::PacketLoops* keel_bench_packet_loops() {
    return &keel::bench::loops;
}
