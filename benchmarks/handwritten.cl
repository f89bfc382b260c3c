// Eight of the benchmarks as one would write them in OpenCL, with the same blocks and algorithms.

// Not get_global_id: cut to an int, that makes Intel's compiler gather and scatter neighbours.
#define position(axis) ((int)get_group_id(axis) * (int)get_local_size(axis) + (int)get_local_id(axis))

kernel void triad(global float *a, global const float *b, global const float *c, float s, int n) {
    int i = position(0);
    if (i < n) a[i] = b[i] + s * c[i];
}

kernel void stencil(global float *out, global const float *in, int n, float rate) {
    int x = position(0), y = position(1), z = position(2);
    if (x >= n || y >= n || z >= n) return;
    int i = (z * n + y) * n + x;
    float value = in[i];
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1 && z > 0 && z < n - 1) {
        float around = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n];
        value += rate * (around - 6 * value);
    }
    out[i] = value;
}

kernel void convolution(global float *restrict out, global const float *restrict in,
                        constant float *filter, int n) {
    int x = position(0), y = position(1);
    if (x >= n || y >= n) return;
    float sum = 0;
    for (int dy = -3; dy <= 3; ++dy)
        for (int dx = -3; dx <= 3; ++dx)
            sum += filter[(dy + 3) * 7 + dx + 3] * in[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
    out[y * n + x] = sum;
}

kernel void mandelbrot(global float *image, int n, int limit) {
    int column = position(0), row = position(1), steps = 0;
    if (column >= n || row >= n) return;
    double real = -2.1 + 2.8 * column / n, imaginary = -1.4 + 2.8 * row / n, x = 0, y = 0;
    while (steps < limit && x * x + y * y <= 4) {
        double next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
        ++steps;
    }
    image[row * n + column] = steps;
}

kernel void transpose(global float *out, global const float *in, int n) {
    local float staged[32][33];
    int left = get_group_id(0) * 32, top = get_group_id(1) * 32, x = get_local_id(0), y = get_local_id(1);
    for (int k = 0; k < 32; k += 8) staged[y + k][x] = in[(top + y + k) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 32; k += 8) out[(left + y + k) * n + top + x] = staged[x][y + k];
}

kernel void gemm_tiled(global float *c, global const float *a, global const float *b, int n) {
    local float a_tile[32][32], b_tile[32][32];
    int x = get_local_id(0), y = get_local_id(1), column = position(0), row = position(1);
    float sum = 0;
    for (int first = 0; first < n; first += 32) {
        a_tile[y][x] = row < n && first + x < n ? a[row * n + first + x] : 0;
        b_tile[y][x] = first + y < n && column < n ? b[(first + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int k = 0; k < 32; ++k) sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && column < n) c[row * n + column] = sum;
}

kernel void nbody(global float *accelerations, global const float4 *bodies, int n) {
    local float4 staged[128];
    float4 self = bodies[position(0)];
    float x = 0, y = 0, z = 0;
    for (int first = 0; first < n; first += 128) {
        staged[get_local_id(0)] = bodies[first + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 8
        for (int j = 0; j < 128; ++j) {
            float dx = staged[j].x - self.x, dy = staged[j].y - self.y, dz = staged[j].z - self.z;
            float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = staged[j].w * inverse * inverse * inverse;
            x += dx * pull, y += dy * pull, z += dz * pull;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    vstore3((float3)(x, y, z), position(0), accelerations);
}

// OpenCL 1.2 has no shuffles, so this is a tree in local memory.
kernel void reduction(global float *sums, global const float *in, int n) {
    local float parts[256];
    int t = get_local_id(0);
    float sum = 0;
    for (int k = 0; k < 4; ++k) {
        int i = get_group_id(0) * 1024 + k * 256 + t;
        if (i < n) sum += in[i];
    }
    parts[t] = sum;
    for (int width = 128; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < width) parts[t] += parts[t + width];
    }
    if (t == 0) sums[get_group_id(0)] = parts[0];
}
