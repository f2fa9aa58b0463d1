#pragma once

#include "conformance/programs/terms.hpp"

#include <keel/buffers.hpp>

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <vector>

namespace keel::reference {

/// A term's elements in the program's own memory, which Keel borrows.
class Loan {
public:
    explicit Loan(const Term& x)
        : memory_(elements_of(x.actual)),
          original_(memory_),
          borrow_(HostView{memory_.data(), x.dtype(), x.shape()}) {}

    Array array() const { return borrow_.array(); }

    /// Throws if Keel has written to the memory. Then spoils it for whatever still reads it.
    void end() {
        borrow_.end();
        if (memory_ != original_) throw std::runtime_error("borrowed memory was written to");
        std::ranges::fill(memory_, std::byte{0x55});
    }

private:
    static std::vector<std::byte> elements_of(const Array& x) {
        const auto count = static_cast<std::size_t>(x.size());
        std::vector<std::byte> bytes(count * itemsize(x.dtype()));
        eval_into(x, bytes.data(), count, x.dtype());
        return bytes;
    }

    std::vector<std::byte> memory_;
    std::vector<std::byte> original_;
    Borrow borrow_;
};

}  // namespace keel::reference
