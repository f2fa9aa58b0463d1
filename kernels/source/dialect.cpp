#include "kernels/source/dialect.hpp"

namespace keel::kernels::source {

// Oclgrind, which builds without optimisation, cannot run an inlined function that returns a
// struct.
const Dialect& opencl_dialect() noexcept {
    static constexpr Dialect dialect{
        .prelude = R"(#pragma OPENCL FP_CONTRACT OFF
#define NUMBER(type, name) typedef type name; typedef type##2 name##x2; typedef type##4 name##x4;
NUMBER(uchar, u8) NUMBER(ushort, u16) NUMBER(uint, u32) NUMBER(ulong, u64)
NUMBER(char, i8) NUMBER(short, i16) NUMBER(int, i32) NUMBER(long, i64) NUMBER(float, f32)
#define KERNEL(size) __kernel __attribute__((reqd_work_group_size(size, 1, 1))) void
#ifdef __NO_INLINE__
#define FUNCTION
#else
#define FUNCTION __attribute__((always_inline))
#endif
#define GLOBAL __global
#define LOCAL __local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define THREAD get_local_id(0)
#define GROUP get_group_id(0)
#define GROUPS get_num_groups(0)
#define high_product(a, b) mul_hi((u32)(a), (u32)(b))
#define f32_from_bits as_float
#define bits_of_f32 as_uint
#define swap_u32(place, old, to) atomic_cmpxchg((volatile __global u32*)(place), (u32)(old), (u32)(to))
#define atomic_add_u32(place, value) atomic_add((volatile __global u32*)(place), (u32)(value))
)",
        .float64_prelude = R"(#pragma OPENCL EXTENSION cl_khr_fp64 : enable
NUMBER(double, f64)
#define f64_from_bits as_double
#define bits_of_f64 as_ulong
)",
        .wide_atomics_prelude = R"(#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define swap_u64(place, old, to) atom_cmpxchg((volatile __global u64*)(place), (u64)(old), (u64)(to))
#define atomic_add_u64(place, value) atom_add((volatile __global u64*)(place), (u64)(value))
)",
        .needs_mended_maths = true};
    return dialect;
}

// Vectors are our own, since CUDA's differ in name and alignment from one version to the next.
// Generated code defines names that it may not use, which is NVRTC's warning 177.
// Without a least number of groups, the assembler spills registers to fit more of them.
const Dialect& cuda_dialect() noexcept {
    static constexpr Dialect dialect{.prelude = R"(#pragma nv_diag_suppress 177
template <class T> struct alignas(2 * sizeof(T)) Two { T x, y; };
template <class T> struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) Four { T x, y, z, w; };
#define NUMBER(T, name) typedef T name; typedef Two<T> name##x2; typedef Four<T> name##x4;
NUMBER(unsigned char, u8) NUMBER(unsigned short, u16) NUMBER(unsigned, u32)
NUMBER(unsigned long, u64) NUMBER(signed char, i8) NUMBER(short, i16) NUMBER(int, i32)
NUMBER(long, i64) NUMBER(float, f32)
#define KERNEL(size) extern "C" __global__ void __launch_bounds__(size, 1)
#define FUNCTION __device__ __forceinline__
#define GLOBAL
#define LOCAL __shared__
#define BARRIER() __syncthreads()
#define THREAD threadIdx.x
#define GROUP blockIdx.x
#define GROUPS gridDim.x
#define high_product(a, b) __umulhi((u32)(a), (u32)(b))
#define f32_from_bits __uint_as_float
#define bits_of_f32 __float_as_uint
#define swap_u32(place, old, wanted) atomicCAS((u32*)(place), (u32)(old), (u32)(wanted))
#define atomic_add_u32(place, value) atomicAdd((u32*)(place), (u32)(value))
#define atomic_add_f32 atomicAdd
#define shuffle_down(value, distance) __shfl_down_sync(0xFFFFFFFFu, value, distance)
)",
                                     .float64_prelude = R"(NUMBER(double, f64)
#define f64_from_bits(bits) __longlong_as_double((long long)(bits))
#define bits_of_f64(value) (u64)__double_as_longlong(value)
#define atomic_add_f64 atomicAdd
)",
                                     .wide_atomics_prelude = R"(typedef unsigned long long Wide;
#define swap_u64(place, old, wanted) (u64)atomicCAS((Wide*)(place), (Wide)(old), (Wide)(wanted))
#define atomic_add_u64(place, value) atomicAdd((Wide*)(place), (Wide)(value))
)",
                                     .adds_floats_atomically = true,
                                     .warp_size = 32};
    return dialect;
}

}  // namespace keel::kernels::source
