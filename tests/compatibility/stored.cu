// The source of the stored modules. Each was made by the last compiler of its format:
//     cocl-compile -ptx -DFORMAT=2 stored.cu -o format2.ptx
#include <cstdio>

struct Step {
    char scale;
    double offset;
};

__constant__ int weights[2] = {3, 5};
__device__ int totals[2], *second = totals + 1;

#if FORMAT >= 2
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
#endif

__global__ void mix(const int *in, double *out, Step step) {
    extern __shared__ int held[];
    held[threadIdx.x] = in[threadIdx.x] * weights[threadIdx.x % 2];
    __syncthreads();
    int value = __shfl_xor_sync(~0u, held[blockDim.x - 1 - threadIdx.x], 1);
    out[threadIdx.x] = value * step.scale + step.offset;
    atomicAdd(second, 1);
    if (threadIdx.x > 0) return;
    printf("%s %d\n", "format", FORMAT);
#if FORMAT >= 2
    volatile int *cell = new int;
    *cell = fibonacci(in[10]);
    totals[0] = *cell;
    delete cell;
#endif
}
