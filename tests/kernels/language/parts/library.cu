// The second file of separate_compilation.cu. Its static names are also those of the first.
#include "library.h"

__device__ int calls = 1000;
static __device__ int hidden = 2;
static __device__ int which_file() { return hidden * 1000; }

static __global__ void identify(int* out) { out[0] = which_file(); }

__device__ void scale_in_place(int* value) {
  *value *= scale;
  atomicAdd(&calls, 1);
}

__global__ void read_calls(int* out) { *out = twice(calls); }

void identify_library(int* out) { identify<<<1, 1>>>(out); }
