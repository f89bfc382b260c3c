// What every kernel of the libraries starts with.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#ifdef COCL_SIMULATED
#define INLINE static
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define UNROLL _Pragma("unroll")
#define PASTE_(first, second) first##second
#define PASTE(first, second) PASTE_(first, second)

// A CUDA pointer. AT(float, address) is OpenCL's pointer to the same place. It works in a kernel,
// and in a function whose parameters start with MEMORY, which its callers pass as PASS_MEMORY.
typedef ulong Address;
#ifdef COCL_HEAP
#define MEMORY __global uchar *heap, ulong origin,
#define PASS_MEMORY heap, origin,
#define AT(type, address) ((__global type *)(heap + ((address) - origin)))
#else
#define MEMORY
#define PASS_MEMORY
#ifdef COCL_SWAPPED
#define AT(type, address) ((__global type *)COCL_SWAPPED(address))
#else
#define AT(type, address) ((__global type *)(address))
#endif
#endif

// NVIDIA's assembler ignores a limit on registers once it knows the size of a group.
#if defined(COCL_PTX) && MAX_REGISTERS && MAX_REGISTERS < 255
#define ENTRY __kernel
#else
#define ENTRY __kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, GROUP_Z)))
#endif

// Starts an instruction that only sm_90a has. It is a comment until kernels.py sets that target.
#define SM_90A "// sm_90a: "

// 16-bit floats are kept as bits, and computed with as floats. Narrowing rounds to nearest even.
typedef ushort f16;
typedef ushort bf16;

#ifdef COCL_PTX
INLINE float widen_f16(f16 bits) {
    float value;
    __asm__("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

INLINE f16 narrow_f16(float value) {
    f16 bits;
    __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
#else
// Unlike vload_half and vstore_half, these vectorise on CPUs.
INLINE float widen_f16(f16 bits) {
    uint size = bits & 0x7fffu;
    uint normal = (size << 13) + (size >= 0x7c00u ? 0x70000000u : 0x38000000u);
    uint wide = size < 0x400u ? as_uint((float)(int)size * 0x1p-24f) : normal;
    return as_float(wide | (bits & 0x8000u) << 16);
}

INLINE f16 narrow_f16(float value) {
    uint size = as_uint(value) & 0x7fffffffu;
    uint normal = (size - 0x38000000u + 0xfffu + (size >> 13 & 1)) >> 13;
    uint tiny = as_uint(as_float(size) + 0.5f) - as_uint(0.5f);
    uint huge = size > 0x7f800000u ? 0x7fffu : 0x7c00u;
    uint bits = size < 0x38800000u ? tiny : size < 0x47800000u ? normal : huge;
    return bits | (as_uint(value) >> 16 & 0x8000u);
}
#endif

INLINE float widen_bf16(bf16 bits) { return as_float((uint)bits << 16); }

INLINE bf16 narrow_bf16(float value) {
    uint bits = as_uint(value);
    return value != value ? 0x7fffu : (bits + 0x7fffu + (bits >> 16 & 1)) >> 16;
}

#define widen_float(value) (value)
#define widen_double(value) (value)
#define widen_float2(value) (value)
#define widen_double2(value) (value)
#define widen_char(value) ((int)(value))
#define widen_int(value) (value)
#define narrow_float(value) ((float)(value))
#define narrow_double(value) ((double)(value))
#define narrow_float2(value) (value)
#define narrow_double2(value) (value)
#define narrow_char(value) convert_char_sat_rte(value)
#define narrow_int(value) (value)

// Between a stored value and one to compute with. `type` may be a macro.
#define WIDEN(type, stored) PASTE(widen_, type)(stored)
#define NARROW(type, value) PASTE(narrow_, type)(value)
