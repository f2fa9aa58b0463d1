#include "backends/cpu/loops/codegen/assembler.hpp"

#include <xbyak/xbyak.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

namespace keel::cpu::codegen {
namespace {

constexpr bool has_avx512 = vector_bytes == 64;
using Register = std::conditional_t<has_avx512, Xbyak::Zmm, Xbyak::Ymm>;

/// Which elements one trip through the steps takes.
enum class Trip : std::uint8_t {
    Whole,      ///< Registers::unroll vectors.
    Bypassing,  ///< Likewise, with the first store not going through the cache.
    Partial,    ///< One vector or less.
};

class Assembler : public Xbyak::CodeGenerator {
public:
    Assembler(const Passage& passage, const VectorCode& code, const Registers& registers,
              std::vector<std::uint8_t>& text)
        : CodeGenerator(text.size(), text.data()),
          passage_(passage),
          code_(code),
          registers_(registers),
          wide_(passage.width == 8),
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
        and_(stop_, vector_bytes - 1);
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
        if constexpr (has_avx512) {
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
        if (step.op <= VectorOp::Store) mov(rax, pointer_to(step.detail));

        for (int copy = 0; copy < (trip == Trip::Partial ? 1 : registers_.unroll); ++copy) {
            const auto operand = [&](std::size_t i) {
                const bool varies = i < step.arity && !code_[step.operands[i]].is_invariant();
                return Register(firsts[i] + (varies ? copy : 0));
            };
            if (step.op == VectorOp::Store) {
                const bool is_cached = trip == Trip::Bypassing && index != first_store_;
                write_store(step, operand(0), copy, is_cached ? Trip::Whole : trip);
                continue;
            }
            const Register result(registers_.of[index] + copy);
            if (step.op == VectorOp::Load) {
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
        const auto broadcast = [&](const Xbyak::Address& from) {
            wide_ ? vbroadcastsd(to, from) : vbroadcastss(to, from);
        };
        if (code_[index].op == VectorOp::Broadcast) {
            mov(rax, pointer_to(code_[index].detail));
            broadcast(ptr[rax]);
            return;
        }
        const auto earlier =
            std::ranges::count(std::span(code_).first(index), VectorOp::Constant, &VectorStep::op);
        broadcast(ptr[rip + constants_ + static_cast<int>(vector_bytes + (8 * earlier))]);
    }

    void write_load(const VectorStep& step, const Register& to, int copy, Trip trip) {
        if (trip != Trip::Partial) {
            write_prefetch(step, copy);
            vmovups(to, element(copy));
        } else if constexpr (has_avx512) {
            vmovups(to | k2 | T_z, element(0));
        } else {
            vmovups(spare_, ptr[mask_]);
            vmaskmovps(to, spare_, element(0));
        }
    }

    void write_store(const VectorStep& step, const Register& from, int copy, Trip trip) {
        if (trip == Trip::Bypassing) {
            vmovntps(element(copy), from);
        } else if (trip == Trip::Whole) {
            write_prefetch(step, copy);
            vmovups(element(copy), from);
        } else if constexpr (has_avx512) {
            vmovups(element(0) | k2, from);
        } else {
            vmovups(spare_, ptr[mask_]);
            vmaskmovps(element(0), spare_, from);
        }
    }

    void write_prefetch(const VectorStep& step, int copy) {
        if (copy * vector_bytes % cache_line_bytes == 0 &&
            std::ranges::count(passage_.prefetched_tiles, step.detail) > 0) {
            prefetcht0(element(copy + static_cast<int>(passage_.prefetch_distance / vector_bytes)));
        }
    }

    void write_choice(Test kind, const Register& to, const std::array<Register, 4>& operands) {
        const auto& [a, b, yes, no] = operands;
        const auto compare = [&](const auto& mask) {
            const auto predicate = static_cast<std::uint8_t>(kind);
            if (kind == Test::IntEqual) {
                wide_ ? vpcmpeqq(mask, a, b) : vpcmpeqd(mask, a, b);
            } else if (kind == Test::IntLess) {
                wide_ ? vpcmpgtq(mask, b, a) : vpcmpgtd(mask, b, a);
            } else {
                wide_ ? vcmppd(mask, a, b, predicate) : vcmpps(mask, a, b, predicate);
            }
        };
        if constexpr (has_avx512) {
            compare(k1);
            wide_ ? vblendmpd(to | k1, no, yes) : vblendmps(to | k1, no, yes);
        } else {
            compare(spare_);
            vblendvps(to, no, yes, spare_);
        }
    }

    // The instruction overwrites one of its operands.
    void write_multiply_add(const Register& to, const Register& a, const Register& b,
                            const Register& c) {
        if (to == c) {
            wide_ ? vfmadd231pd(to, a, b) : vfmadd231ps(to, a, b);
            return;
        }
        if (to != a && to != b) vmovaps(to, a);
        const Register& other = to == b ? a : b;
        wide_ ? vfmadd213pd(to, other, c) : vfmadd213ps(to, other, c);
    }

    void write_unary(const VectorStep& step, const Register& to, const Register& a) {
        constexpr std::uint8_t nan_below_zero = 0b1100;
        const auto mode = static_cast<std::uint8_t>(step.detail);
        switch (step.op) {
            case VectorOp::Sqrt: wide_ ? vsqrtpd(to, a) : vsqrtps(to, a); break;
            case VectorOp::SignedToFloat: wide_ ? vcvtqq2pd(to, a) : vcvtdq2ps(to, a); break;
            case VectorOp::UnsignedToFloat: wide_ ? vcvtuqq2pd(to, a) : vcvtudq2ps(to, a); break;
            case VectorOp::Exponent: wide_ ? vgetexppd(to, a) : vgetexpps(to, a); break;
            case VectorOp::Mantissa:
                wide_ ? vgetmantpd(to, a, nan_below_zero) : vgetmantps(to, a, nan_below_zero);
                break;
            default:
                if constexpr (has_avx512) {
                    wide_ ? vrndscalepd(to, a, mode) : vrndscaleps(to, a, mode);
                } else {
                    wide_ ? vroundpd(to, a, mode) : vroundps(to, a, mode);
                }
        }
    }

    void write_binary(VectorOp op, const Register& to, const Register& a, const Register& b) {
        using enum VectorOp;
        switch (op) {
            case Add: wide_ ? vaddpd(to, a, b) : vaddps(to, a, b); break;
            case Subtract: wide_ ? vsubpd(to, a, b) : vsubps(to, a, b); break;
            case Multiply: wide_ ? vmulpd(to, a, b) : vmulps(to, a, b); break;
            case Divide: wide_ ? vdivpd(to, a, b) : vdivps(to, a, b); break;
            case Min: wide_ ? vminpd(to, a, b) : vminps(to, a, b); break;
            case Max: wide_ ? vmaxpd(to, a, b) : vmaxps(to, a, b); break;
            case Scale: wide_ ? vscalefpd(to, a, b) : vscalefps(to, a, b); break;
            default: write_integer(op, to, a, b);
        }
    }

    void write_integer(VectorOp op, const Register& to, const Register& a, const Register& b) {
        using enum VectorOp;
        switch (op) {
            case IntAdd: wide_ ? vpaddq(to, a, b) : vpaddd(to, a, b); break;
            case IntSubtract: wide_ ? vpsubq(to, a, b) : vpsubd(to, a, b); break;
            case IntMultiply: wide_ ? vpmullq(to, a, b) : vpmulld(to, a, b); break;
            case ShiftLeft: wide_ ? vpsllvq(to, a, b) : vpsllvd(to, a, b); break;
            case ShiftRight: wide_ ? vpsrlvq(to, a, b) : vpsrlvd(to, a, b); break;
            case ShiftRightSigned: wide_ ? vpsravq(to, a, b) : vpsravd(to, a, b); break;
            case And: vandps(to, a, b); break;
            case Or: vorps(to, a, b); break;
            default: vxorps(to, a, b);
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
    bool wide_;
    std::size_t first_store_;
    Xbyak::Label constants_;

    // The arguments, and registers that a function need not preserve. Places are in bytes.
    Xbyak::Reg64 tiles_ = rdi;
    Xbyak::Reg64 end_ = rsi;
    Xbyak::Reg64 bypasses_ = rdx;
    Xbyak::Reg64 at_ = rcx;
    Xbyak::Reg64 stop_ = r8;
    Xbyak::Reg64 length_ = r9;
    Xbyak::Reg64 mask_ = r10;
    Xbyak::Ymm spare_ = ymm15;
};

}  // namespace

std::vector<std::uint8_t> assemble(const Passage& passage, const VectorCode& code,
                                   const Registers& registers) {
    constexpr std::size_t most_for_frame = 1024;
    constexpr std::size_t most_for_step = 512;
    std::vector<std::uint8_t> text(most_for_frame + (most_for_step * code.size()));
    text.resize(Assembler(passage, code, registers, text).getSize());
    return text;
}

}  // namespace keel::cpu::codegen
