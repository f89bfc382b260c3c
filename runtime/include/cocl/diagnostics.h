// printf, assert and __trap in device code.
#pragma once

#include "threads.h"

// clang packs the arguments and calls vprintf, which the transpiler lowers.
extern "C" __device__ int printf(const char *, ...);

__device__ __attribute__((noreturn)) void __cocl_assert_fail(const char *, const char *, unsigned, const char *)
    __asm("cocl.assert_fail");

// What the C library's assert macro calls.
__COCL_DEVICE __attribute__((noreturn)) void __assert_fail(const char *expression, const char *file,
                                                           unsigned line, const char *function) {
    __cocl_assert_fail(expression, file, line, function);
}

__COCL_DEVICE __attribute__((noreturn)) void __trap() { __builtin_trap(); }
__COCL_DEVICE __attribute__((noreturn)) void __brkpt() { __builtin_trap(); }
