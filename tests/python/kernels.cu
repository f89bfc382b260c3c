// The kernels of test_launches.py.
#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include <cstdio>

extern "C" __global__ void saxpy(float a, const float *x, float *y, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}

// One thread, so that the result is defined where the arrays overlap.
__global__ void running_copy(const int *from, int *to, int n) {
    for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}

struct Base {
    short id;
};
struct Particle : Base {
    static const int kinds = 3;
    double mass;
    float2 place;
    char tag[3];
};
struct View {
    const Particle *items;
    int count;
};
union Bits {
    int integer;
    float real;
};
enum class Colour : unsigned char { red, green };

__global__ void unpack(double *out, Particle one, View many, Bits bits, Colour colour, bool flag,
                       __half half, long long wide, float2 complex, const float4 *quads) {
    Particle last = many.items[many.count - 1];
    double values[] = {double(one.id), one.mass, one.place.y, double(one.tag[2]), last.mass,
                       last.place.x, bits.real, double(colour), double(flag), float(half),
                       double(wide), complex.y, quads ? quads[1].w : -1};
    for (double value : values) *out++ = value;
}

namespace state {
__constant__ float weights[2][3] = {{1, 2, 3}, {4, 5, 6}};
__device__ Particle chosen;
template <class T> __device__ T calls;
static __device__ int hidden[3] = {0, 1, 2};

template <class T, int Row> __global__ void weigh(T *out) {
    out[threadIdx.x] = T(weights[Row][hidden[threadIdx.x]] * chosen.mass);
    atomicAdd(&calls<T>, 1);
}
}  // namespace state

struct Node {
    Node *next;
};
__global__ void overloaded(Node **list, Bits *bits) {}
__global__ void overloaded(float *) {}

__global__ void reverse(int *data, int n) {
    extern __shared__ int held[];
    for (int i = threadIdx.x; i < n; i += blockDim.x) held[i] = data[i];
    cooperative_groups::this_grid().sync();
    for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = held[n - 1 - i];
}

__global__ void report(int *out, int value) {
    printf("got %d\n", value);
    *out = value;
    assert(value != 13);
    if (value == 14) __trap();
}
