// One fault in each kernel or call. The test finds a line by the name in its comment.
#include <cstdio>
#include <cstring>

__device__ int table[8];
__device__ int counter;

__global__ void past_end(char *bytes, int n) {
  if (threadIdx.x <= n) bytes[threadIdx.x] = 1;  // past_end
}

__global__ void before_start(const double *in, double *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] +
           in[i - 1];  // before_start
}

__global__ void after_free(char *bytes, int *out) {
  *out = bytes[0];  // after_free
}

__device__ void bump(float *cell) {
  atomicAdd(cell, 1.0f);  // loaded_pointer
}

__global__ void loaded_pointer(float **rows) { bump(rows[blockIdx.y] + 2 * blockIdx.y + 2); }

__global__ void managed(int *numbers) {
  numbers[threadIdx.x] += 1;  // managed
}

__global__ void wild(int *nothing, int *on_host) {
  *nothing = 1;  // null
  *on_host = 2;  // on_host
}

__global__ void misaligned(char *bytes, float4 *out) {
  *out = *(float4 *)(bytes + 4);  // misaligned
}

__global__ void shared_arrays(int *out) {
  __shared__ int tile[33];
  extern __shared__ int dynamic[];
  tile[threadIdx.x] = 1;  // static_shared
  dynamic[threadIdx.x] = 2;  // dynamic_shared
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x / 2] + dynamic[threadIdx.x / 2];
}

__global__ void own_array(int *out, int n) {
  int digits[5];
  for (int i = 0; i < n; i++) digits[i] = out[i] * i;
  *out = digits[out[7] + n];  // own_array
}

__global__ void variable(int i) {
  table[i] = 1;  // variable
}

__global__ void missing_barrier(int *out) {
  __shared__ int ring[64];
  ring[threadIdx.x] = threadIdx.x;  // ring_write
  out[threadIdx.x] = ring[63 - threadIdx.x];  // ring_read
}

__global__ void across_blocks(int *total) {
  if (threadIdx.x == 0) *total += 1;  // across_blocks
}

__global__ void early_total(float *out) {
  __shared__ float sums[2];
  if (threadIdx.x < 2) sums[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&sums[threadIdx.x % 2], 1.0f);  // early_add
  if (threadIdx.x < 2) out[threadIdx.x] = sums[threadIdx.x];  // early_read
}

template <class T> T *allocate(size_t count) {
  T *pointer;
  cudaMalloc(&pointer, count * sizeof(T));  // allocate
  return pointer;
}

void run_kernels() {
  char *bytes;
  cudaMalloc(&bytes, 21);  // bytes
  int *out = allocate<int>(128);
  past_end<<<1, 32>>>(bytes, 21);
  double *in = allocate<double>(64);
  before_start<<<2, 32>>>(in, (double *)out);
  misaligned<<<1, 1>>>(bytes, (float4 *)out);
  cudaFree(bytes);  // free
  float *rows[] = {allocate<float>(4), allocate<float>(4)}, **table = allocate<float *>(2);
  after_free<<<1, 1>>>(bytes, out);
  cudaMemcpy(table, rows, sizeof rows, cudaMemcpyHostToDevice);
  loaded_pointer<<<dim3(1, 2), 3>>>(table);

  int *numbers, on_host;
  cudaMallocManaged(&numbers, 3 * sizeof(int));
  numbers[2] = 41;
  managed<<<1, 4>>>(numbers);
  cudaDeviceSynchronize();
  printf("%d\n", numbers[2]);

  wild<<<1, 1>>>(nullptr, &on_host);
  shared_arrays<<<1, 34, 30 * sizeof(int)>>>(out);
  cudaMemset(out, 0, 32);
  own_array<<<1, 1>>>(out, 5);
  variable<<<1, 1>>>(9);
  missing_barrier<<<1, 64>>>(out);
  across_blocks<<<3, 2>>>(out);
  early_total<<<1, 64>>>((float *)out);
  for (void *each : {(void *)out, (void *)in, (void *)rows[0], (void *)rows[1], (void *)table, (void *)numbers})
    cudaFree(each);
}

int main(int argc, char **argv) {
  if (argc == 1) run_kernels();
  void *pinned, *both, *ordered;
  for (volatile int i = 0; i < 3; i += 1) allocate<int>(25);  // leak_device
  cudaMallocHost(&pinned, 10);  // leak_pinned
  cudaMallocManaged(&both, 20);  // leak_managed
  cudaMallocAsync(&ordered, 30, 0);
  cudaFreeAsync(ordered, 0);
  cudaFree(pinned);  // bad_free
  variable<<<1, 2000>>>(0);  // bad_launch
  cudaDeviceReset();
  return argc > 1 ? atoi(argv[1]) : 0;
}
