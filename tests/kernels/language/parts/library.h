// What the two files of separate_compilation.cu share.
#pragma once

extern __constant__ int scale;
extern __device__ int calls;

template <class T>
__device__ __noinline__ T twice(T value) {
  return value + value;
}

__device__ void scale_in_place(int* value);
__global__ void read_calls(int* out);
void identify_library(int* out);
