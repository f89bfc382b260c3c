// printf: every conversion, strings from each space, and its order among launches and host output.
#include "../check.h"

__device__ const char* names[] = {"first", "second"};
__constant__ char in_constant[] = "constant";

__global__ void conversions(int minus, unsigned long long big, float real) {
  printf("no arguments, 100%%\t\"quoted\" \\ ??" "/ é\n");
  printf("%d %i %u %x %X %o %c\n", minus, minus, minus, minus, 0xABC, 8, 'A' - minus);
  printf("[%6d] [%-6d] [%06d] [%+d] [% d] [%#x] [%.4d]\n", minus, minus, minus, 7, 7, 255, 7);
  printf("%hd %hu %ld %lu %lld %llx\n", short(minus), (unsigned short)minus, long(minus),
         (unsigned long)big, (long long)big, big);
  printf("%f %.2f %e %E %g %G %a\n", real, real, real, 1e-10, 1e-10, 1e20, 0.75);
  printf("[%10.3f] [%-10.1e] [%+.0f] %.17g %f %f\n", real, real, real, 0.1, HUGE_VAL, -0.);
  printf("%d %f %c %lld %f %d\n", true, 0.5f, 'x', 1ll << 40, 2.5, (signed char)minus);
}

__global__ void strings(const char* in_global, const char* format, int which) {
  printf("[%s] [%8s] [%-8s] [%.3s] [%s]\n", "literal", "right", "left", "truncated", "");
  printf("%s %s %s\n", in_global, names[which], in_constant);
  printf(format, which + 1);
  printf(which ? "chosen %d" : "not chosen %d", which);
  printf(", and the line goes on\n");
}

// Threads print in no set order, so all print the same. Their lines do not mix.
__global__ void many_threads(int value) {
  if (threadIdx.x % 40 == 1) printf("%s %d of many\n", "line", value);
}

int main() {
  printf("host before\n");
  conversions<<<1, 1>>>(-3, 0xFEDCBA9876543210, 1234.5f);
  CHECK_CUDA(cudaDeviceSynchronize());
  printf("host between\n");

  const char text[] = "global\0format from memory %d\n";
  check::DeviceArray<char> device_text(std::vector<char>(text, text + sizeof text));
  strings<<<1, 1>>>(device_text, device_text + 7, 1);
  for (int value : {1, 2}) many_threads<<<2, 64>>>(value);
  CHECK_CUDA(cudaDeviceSynchronize());
  printf("host after\n");
  return check::result();
}
