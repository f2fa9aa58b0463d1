#include "backends/cpu/loops/codegen/assembler.hpp"

#include "backends/cpu/loops/codegen/instructions.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

namespace keel::cpu::codegen {
namespace {

/// Which elements one trip through the steps takes.
enum class Trip : std::uint8_t {
    Whole,      ///< Registers::unroll vectors.
    Bypassing,  ///< Likewise, with the first store not going through the cache.
    Partial,    ///< One vector or less.
};

class Assembler : public InstructionWriter {
public:
    Assembler(const Passage& passage, const VectorCode& code, const Registers& registers,
              std::vector<std::uint8_t>& text)
        : InstructionWriter(text, passage.width == 8),
          passage_(passage),
          code_(code),
          registers_(registers),
          terms_per_sum_(terms_per_sum(passage, registers)),
          first_store_(code.size() - passage.stores.size()) {
        setDefaultJmpNEAR(true);
        write_function();
        write_constants();
    }

private:
    // Partial trips lead up to where the first store is aligned, and later take what is left.
    void write_function() {
        Xbyak::Label partial;
        Xbyak::Label whole;
        Xbyak::Label done;
        dd(0xFA1E0FF3);  // endbr64, which older versions of Xbyak lack.
        shl(end_, std::countr_zero(static_cast<unsigned>(passage_.width)));
        for (std::size_t i = 0; i < code_.size(); ++i) {
            if (code_[i].is_invariant() && registers_.of[i] != Registers::none)
                fetch_invariant(Register(registers_.of[i]), i);
        }
        xor_(at_, at_);
        mov(stop_, pointer_to(passage_.stores[0].tile));
        neg(stop_);
        // Sums must start at the first element.
        const bool sums = std::ranges::any_of(passage_.stores, &Passage::Store::is_summed);
        and_(stop_, sums ? 0 : vector_bytes - 1);
        cmp(end_, trip_bytes());
        cmovl(stop_, end_);

        L(partial);
        cmp(at_, stop_);
        jge(whole);
        write_partial_trip();
        jmp(partial);

        L(whole);
        cmp(at_, end_);
        jge(done);
        write_whole_trips();
        mov(stop_, end_);
        jmp(partial);

        L(done);
        vzeroupper();
        ret();
    }

    void write_partial_trip() {
        mov(length_, stop_);
        sub(length_, at_);
        mov(eax, vector_bytes);
        cmp(length_, rax);
        cmovg(length_, rax);
        if constexpr (has_masks) {
            mov(mask_, length_);
            shr(mask_, 2);
            mov(eax, -1);
            bzhi(rax, rax, mask_);
            kmovw(k2, eax);
        } else {
            lea(mask_, ptr[rip + constants_]);
            sub(mask_, length_);
        }
        write_steps(0, code_.size(), Trip::Partial);
        add(at_, length_);
    }

    void write_whole_trips() {
        Xbyak::Label trip;
        Xbyak::Label bypass;
        Xbyak::Label test_end;
        Xbyak::Label done;
        lea(stop_, ptr[end_ - trip_bytes()]);
        jmp(test_end);
        L(bypass);
        write_steps(first_store_, code_.size(), Trip::Bypassing);
        add(at_, trip_bytes());
        cmp(at_, stop_);
        jg(done);

        L(trip);
        write_steps(0, first_store_, Trip::Whole);
        test(bypasses_, bypasses_);
        jnz(bypass);
        write_steps(first_store_, code_.size(), Trip::Whole);
        add(at_, trip_bytes());
        L(test_end);
        cmp(at_, stop_);
        jle(trip);
        L(done);
    }

    // Before them lie a vector of ones and after them one of zeros, from which AVX2 reads masks.
    void write_constants() {
        while (getSize() % vector_bytes != 0) int3();
        for (int i = 0; i < vector_bytes; ++i) db(0xFF);
        L(constants_);
        for (int i = 0; i < vector_bytes; ++i) db(0);
        for (const VectorStep& step : code_) {
            if (step.op == VectorOp::Constant) dq(step.detail);
        }
        L(negative_zero_);
        dq(std::uint64_t{1} << ((8 * passage_.width) - 1));

        // For each word of the sums in order, where write_pair_sums() leaves it.
        L(order_of_sums_);
        const int words = 4 / terms_per_sum_;
        for (int source = 0; source < terms_per_sum_; ++source) {
            for (int i = 0; i < words * vector_bytes / 16; ++i) {
                dd((i / words * 4) + (source * words) + (i % words));
            }
        }
    }

    void write_steps(std::size_t first, std::size_t last, Trip trip) {
        for (std::size_t i = first; i < last; ++i) {
            if (!code_[i].is_invariant()) write_step(i, trip);
        }
    }

    void write_step(std::size_t index, Trip trip) {
        const VectorStep& step = code_[index];
        std::array<int, 4> firsts{};
        int scratch = registers_.first_scratch;
        for (std::size_t i = 0; i < step.arity; ++i) {
            firsts[i] = registers_.of[step.operands[i]];
            if (firsts[i] != Registers::none) continue;
            firsts[i] = scratch++;
            fetch_invariant(Register(firsts[i]), step.operands[i]);
        }
        if (step.op <= VectorOp::StoreSums) mov(rax, pointer_to(step.detail));

        for (int copy = 0; copy < (trip == Trip::Partial ? 1 : registers_.unroll); ++copy) {
            const auto operand = [&](std::size_t i, int later = 0) {
                const bool varies = i < step.arity && !code_[step.operands[i]].is_invariant();
                return Register(firsts[i] + (varies ? copy + later : 0));
            };
            const Register result(std::max(registers_.of[index], 0) + copy);
            if (step.op == VectorOp::StoreSums) {
                const auto term = [&](int i) { return operand(0, i % terms_per_sum_); };
                if (copy % terms_per_sum_ == 0)
                    write_sums({term(0), term(1), term(2), term(3)}, copy, trip);
            } else if (step.op == VectorOp::Store) {
                const bool is_cached = trip == Trip::Bypassing && index != first_store_;
                write_store(step, operand(0), copy, is_cached ? Trip::Whole : trip);
            } else if (step.op == VectorOp::Load) {
                write_load(step, result, copy, trip);
            } else if (step.op == VectorOp::Choose) {
                write_choice(static_cast<Test>(step.detail), result,
                             {operand(0), operand(1), operand(2), operand(3)});
            } else if (step.op == VectorOp::MultiplyAdd) {
                write_multiply_add(result, operand(0), operand(1), operand(2));
            } else if (step.arity == 1) {
                write_unary(step, result, operand(0));
            } else {
                write_binary(step.op, result, operand(0), operand(1));
            }
        }
    }

    void fetch_invariant(const Register& to, std::size_t index) {
        if (code_[index].op == VectorOp::Broadcast) {
            mov(rax, pointer_to(code_[index].detail));
            write_broadcast(to, ptr[rax]);
            return;
        }
        const auto earlier =
            std::ranges::count(std::span(code_).first(index), VectorOp::Constant, &VectorStep::op);
        write_broadcast(to, ptr[rip + constants_ + static_cast<int>(vector_bytes + (8 * earlier))]);
    }

    void write_load(const VectorStep& step, const Register& to, int copy, Trip trip) {
        if (trip != Trip::Partial) {
            write_prefetch(step, copy);
            vmovups(to, element(copy));
        } else if constexpr (has_masks) {
            vmovups(to | k2 | T_z, element(0));
        } else {
            vmovups(spare(), ptr[mask_]);
            vmaskmovps(to, spare(), element(0));
        }
    }

    void write_store(const VectorStep& step, const Register& from, int copy, Trip trip) {
        if (trip == Trip::Bypassing) {
            vmovntps(element(copy), from);
        } else if (trip == Trip::Whole) {
            write_prefetch(step, copy);
            vmovups(element(copy), from);
        } else if constexpr (has_masks) {
            vmovups(element(0) | k2, from);
        } else {
            vmovups(spare(), ptr[mask_]);
            vmaskmovps(element(0), spare(), from);
        }
    }

    void write_sums(std::array<Register, 4> terms, int copy, Trip trip) {
        // The last may hold the terms, which are then all the same.
        const Register first(registers_.first_scratch + 1);
        const Register second(registers_.first_scratch + 2);
        const Register last(registers_.first_scratch);
        if (trip == Trip::Partial) {
            write_broadcast(first, ptr[rip + negative_zero_]);
            if constexpr (has_masks) {
                vblendmps(last | k2, first, terms[0]);
            } else {
                vmovups(spare(), ptr[mask_]);
                vblendvps(last, first, terms[0], spare());
            }
            terms.fill(last);
        }
        Register sums = terms[0];
        if (terms_per_sum_ >= 2) {
            write_pair_sums(first, terms[0], terms[1], second);
            sums = first;
        }
        if (terms_per_sum_ == 4) {
            write_pair_sums(second, terms[2], terms[3], last);
            write_pair_sums(last, first, second, first);
            sums = last;
        }
        vmovups(second, ptr[rip + order_of_sums_]);
        vpermps(second, second, sums);
        mov(r11, at_);
        shr(r11, std::countr_zero(static_cast<unsigned>(terms_per_sum_)));
        vmovups(ptr[rax + r11 + static_cast<std::size_t>(copy / terms_per_sum_ * vector_bytes)],
                second);
    }

    void write_prefetch(const VectorStep& step, int copy) {
        if (copy * vector_bytes % cache_line_bytes == 0 &&
            std::ranges::count(passage_.prefetched_tiles, step.detail) > 0) {
            prefetcht0(element(copy + static_cast<int>(passage_.prefetch_distance / vector_bytes)));
        }
    }

    int trip_bytes() const noexcept { return registers_.unroll * vector_bytes; }
    Xbyak::Address pointer_to(std::uint64_t tile) const { return ptr[tiles_ + (8 * tile)]; }
    /// In the tile whose address is in rax.
    Xbyak::Address element(int vector) const {
        return ptr[rax + at_ + (static_cast<std::size_t>(vector) * vector_bytes)];
    }

    const Passage& passage_;
    const VectorCode& code_;
    const Registers& registers_;
    int terms_per_sum_;
    std::size_t first_store_;
    Xbyak::Label constants_;
    Xbyak::Label negative_zero_;
    Xbyak::Label order_of_sums_;

    // The arguments, and registers that a function need not preserve. Places are in bytes.
    Xbyak::Reg64 tiles_ = rdi;
    Xbyak::Reg64 end_ = rsi;
    Xbyak::Reg64 bypasses_ = rdx;
    Xbyak::Reg64 at_ = rcx;
    Xbyak::Reg64 stop_ = r8;
    Xbyak::Reg64 length_ = r9;
    Xbyak::Reg64 mask_ = r10;
};

}  // namespace

std::vector<std::uint8_t> assemble(const Passage& passage, const VectorCode& code,
                                   const Registers& registers) {
    constexpr std::size_t most_for_frame = 1024;
    constexpr std::size_t most_for_step = 640;
    std::vector<std::uint8_t> text(most_for_frame + (most_for_step * code.size()));
    text.resize(Assembler(passage, code, registers, text).getSize());
    return text;
}

}  // namespace keel::cpu::codegen
