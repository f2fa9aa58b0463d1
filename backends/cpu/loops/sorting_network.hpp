#pragma once

#include "backends/cpu/loops/key_register.hpp"
#include "backends/cpu/loops/shuffle.hpp"

#include <algorithm>
#include <cstdint>

namespace keel::cpu {

/// Batcher's bitonic sort of the keys in `Rows` registers, a power of two. It sorts down the
/// columns and then from each column to the next, so that most comparisons need no shuffle.
template <typename Key, int Rows>
class SortingNetwork {
public:
    /// The keys must need all of the first half of the registers.
    [[gnu::flatten, gnu::noinline]] static void sort(Key* keys, int count) noexcept {
        SortingNetwork network;
        const auto start = [count](int row) { return std::min(row * size, count); };
#pragma GCC unroll 16
        for (int row = 0; row < Rows; ++row) {
            network.rows_[row] = row < Rows / 2 ? Register::read(keys + row * size)
                                                : Register::read_first(keys + start(row),
                                                                       start(row + 1) - start(row));
        }
        network.template sort_runs<Rows * size>();
        if constexpr (size > 1) network.columns_to_rows();
#pragma GCC unroll 16
        for (int row = 0; row < Rows; ++row) {
            if (row < Rows / 2) {
                Register::write(keys + row * size, network.rows_[row]);
            } else {
                Register::write_first(keys + start(row), network.rows_[row],
                                      start(row + 1) - start(row));
            }
        }
    }

private:
    using Register = KeyRegister<Key>;
    using Keys = typename Register::Keys;
    static constexpr int size = Register::size;

    // Key number `i` is in row `i % Rows` and lane `i / Rows`.
    template <int Length>
    void sort_runs() noexcept {
        if constexpr (Length > 1) {
            sort_runs<Length / 2>();
            compare<Length / 2, Length - 1>();
            clean<Length / 4>();
        }
    }

    template <int Distance>
    void clean() noexcept {
        if constexpr (Distance > 0) {
            compare<Distance, Distance>();
            clean<Distance / 2>();
        }
    }

    // Orders each key `i` with key `i ^ Bits`. `Top` is the highest of those bits.
    template <int Top, int Bits>
    void compare() noexcept {
#pragma GCC unroll 16
        for (int row = 0; row < Rows; ++row) {
            const int other = row ^ (Bits % Rows);
            if (other < row) continue;
            if constexpr (Top < Rows) {
                Register::order(rows_[row], rows_[other]);
            } else {
                const Keys own = rows_[row];
                const Keys facing = Register::template flip<Bits / Rows>(rows_[other]);
                rows_[row] = Register::template extremes<Top / Rows>(own, facing);
                if (other == row) continue;
                rows_[other] = Register::template flip<Bits / Rows>(own ^ facing ^ rows_[row]);
            }
        }
    }

    void columns_to_rows() noexcept {
#pragma GCC unroll 4
        for (int round = 1; round < Rows; round *= 2) {
            const SortingNetwork old = *this;
#pragma GCC unroll 8
            for (int row = 0; row < Rows / 2; ++row) {
                const Keys a = old.rows_[row];
                const Keys b = old.rows_[row + Rows / 2];
                rows_[2 * row] = interleave<Key, 0>(a, b);
                rows_[2 * row + 1] = interleave<Key, 1>(a, b);
            }
        }
    }

    Keys rows_[Rows];
};

/// The most keys that sort_few() takes.
template <typename Key>
inline constexpr int few_keys = 16 * KeyRegister<Key>::size;

template <typename Key, int Rows = few_keys<Key> / KeyRegister<Key>::size>
void sort_few(Key* keys, std::int64_t count) noexcept {
    if constexpr (Rows > 1) {
        if (count <= Rows / 2 * KeyRegister<Key>::size) {
            sort_few<Key, Rows / 2>(keys, count);
            return;
        }
    }
    SortingNetwork<Key, Rows>::sort(keys, static_cast<int>(count));
}

}  // namespace keel::cpu
