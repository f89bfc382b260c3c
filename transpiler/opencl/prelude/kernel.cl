// What every kernel starts with. docs/module-format.md lists the macros that the runtime may define.

#define COCL_EXTENSIONS
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#ifndef COCL_ATTRIBUTES
#define COCL_ATTRIBUTES
#endif
#ifdef COCL_SUBGROUPS
#define COCL_KERNEL_ATTRIBUTES COCL_ATTRIBUTES __attribute__((intel_reqd_sub_group_size(32)))
#else
#define COCL_KERNEL_ATTRIBUTES COCL_ATTRIBUTES
#endif
#ifndef COCL_PROLOGUE
#define COCL_PROLOGUE
#endif

#ifndef COCL_STACK_BYTES
#define COCL_STACK_BYTES 4096
#endif

// In heap mode a pointer loaded from memory is derived from the heap, whatever it came from.
#ifdef COCL_HEAP
#define COCL_RESTRICT
#else
#define COCL_RESTRICT restrict
#endif
#ifdef COCL_DISTINCT
#define COCL_MAYBE_RESTRICT COCL_RESTRICT
#else
#define COCL_MAYBE_RESTRICT
#endif

// Outside heap mode the base is NULL, and only `restrict` has a use for it.
#if defined(COCL_PTX) && !defined(COCL_HEAP) && !defined(COCL_DISTINCT)
#define COCL_POINTER(base, offset) (offset)
#else
#define COCL_POINTER(base, offset) (base + offset)
#endif

// NVIDIA's driver takes larger static arrays than arguments.
#ifdef COCL_SHARED_BYTES
#define COCL_DYNAMIC_SHARED(name, argument) __local uint4 name[(COCL_SHARED_BYTES + 15) / 16]
#else
#define COCL_DYNAMIC_SHARED(name, argument) __local uint4 *name = argument
#endif

// Only if it sees that they are aligned does NVIDIA's assembler load four constants at once.
#ifdef COCL_PTX
#define COCL_ALIGN_CONSTANTS(constants) constants = (__constant uchar *)((ulong)constants & -16)
#else
#define COCL_ALIGN_CONSTANTS(constants)
#endif
