#pragma once

#include "backends/cpu/loops/codegen/vector_code.hpp"
#include "backends/cpu/loops/simd.hpp"

#include <xbyak/xbyak.h>

#include <array>
#include <cstdint>
#include <span>
#include <type_traits>

namespace keel::cpu::codegen {

inline constexpr bool has_masks = vector_bytes == 64;
using Register = std::conditional_t<has_masks, Xbyak::Zmm, Xbyak::Ymm>;

/// Writes the processor's instructions for the steps that go from registers to registers.
class InstructionWriter : public Xbyak::CodeGenerator {
protected:
    /// `wide` says that elements have 8 bytes and not 4.
    InstructionWriter(std::span<std::uint8_t> text, bool wide)
        : CodeGenerator(text.size(), text.data()), wide_(wide) {}

    void write_broadcast(const Register& to, const Xbyak::Address& from) {
        wide_ ? vbroadcastsd(to, from) : vbroadcastss(to, from);
    }

    /// Within each 16 bytes: the sums of the pairs of `a`, then those of `b`. `to` may be neither.
    void write_pair_sums(const Register& to, const Register& a, const Register& b,
                         const Register& clobbered) {
        wide_ ? vunpckhpd(to, a, b) : vshufps(to, a, b, 0b11'01'11'01);
        wide_ ? vunpcklpd(clobbered, a, b) : vshufps(clobbered, a, b, 0b10'00'10'00);
        write_binary(VectorOp::Add, to, clobbered, to);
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
        if constexpr (has_masks) {
            compare(k1);
            wide_ ? vblendmpd(to | k1, no, yes) : vblendmps(to | k1, no, yes);
        } else {
            compare(spare());
            vblendvps(to, no, yes, spare());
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
            case VectorOp::RoughRsqrt: wide_ ? vrsqrt14pd(to, a) : vrsqrt14ps(to, a); break;
            case VectorOp::Exponent: wide_ ? vgetexppd(to, a) : vgetexpps(to, a); break;
            case VectorOp::Mantissa:
                wide_ ? vgetmantpd(to, a, nan_below_zero) : vgetmantps(to, a, nan_below_zero);
                break;
            default:
                if constexpr (has_masks) {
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

    /// Stands in for the mask registers, where there are none.
    const Xbyak::Ymm& spare() const noexcept { return ymm15; }

private:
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

    bool wide_;
};

}  // namespace keel::cpu::codegen
