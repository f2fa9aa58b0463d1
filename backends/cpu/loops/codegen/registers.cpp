#include "backends/cpu/loops/codegen/registers.hpp"

#include <algorithm>
#include <cstddef>

namespace keel::cpu::codegen {
namespace {

/// Numbers the values that vary, so that two share a number only if they are not alive together.
/// A result may take the number of an operand. Returns how many numbers that takes.
int number_values(const VectorCode& code, std::vector<int>& numbers) {
    std::vector<std::size_t> last_use(code.size());
    for (std::size_t i = 0; i < code.size(); ++i) {
        for (const std::uint32_t input : code[i].inputs()) last_use[input] = i;
    }
    int count = 0;
    std::vector<int> free;
    for (std::size_t i = 0; i < code.size(); ++i) {
        for (const std::uint32_t input : code[i].inputs()) {
            if (code[input].is_invariant() || last_use[input] != i) continue;
            free.push_back(numbers[input]);
            last_use[input] = 0;  // In case it is named twice.
        }
        if (code[i].is_invariant() || code[i].is_store()) continue;
        if (free.empty()) free.push_back(count++);
        numbers[i] = free.back();
        free.pop_back();
    }
    return count;
}

int scratch_needed(const VectorCode& code) {
    std::ptrdiff_t most = 0;
    for (const VectorStep& step : code) {
        if (step.op == VectorOp::StoreSums) most = std::max<std::ptrdiff_t>(most, 3);
        most = std::max(most, std::ranges::count_if(step.inputs(), [&](std::uint32_t input) {
                            return code[input].is_invariant();
                        }));
    }
    return static_cast<int>(most);
}

}  // namespace

std::optional<Registers> assign_registers(const VectorCode& code, int available) {
    // A longer loop would not stay in the processor's cache of decoded instructions.
    constexpr int longest_loop = 1024;
    Registers registers{.unroll = 4, .of = std::vector(code.size(), Registers::none)};
    const int alive = number_values(code, registers.of);
    const int scratch = scratch_needed(code);
    if (alive + scratch > available) return std::nullopt;
    while (registers.unroll > 1 && ((alive * registers.unroll) + scratch > available ||
                                    std::ssize(code) * registers.unroll > longest_loop)) {
        registers.unroll /= 2;
    }

    registers.first_scratch = alive * registers.unroll;
    int next = registers.first_scratch + scratch;
    for (std::size_t i = 0; i < code.size(); ++i) {
        if (registers.of[i] != Registers::none) {
            registers.of[i] *= registers.unroll;
        } else if (code[i].is_invariant() && next < available) {
            registers.of[i] = next++;
        }
    }
    return registers;
}

}  // namespace keel::cpu::codegen
