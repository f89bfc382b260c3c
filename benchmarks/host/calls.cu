// What the runtime's calls cost, by the host's clock. Each figure is the time of one call.
#include <chrono>
#include <deque>

#include "../bench.h"

__global__ void count(unsigned* total) { ++*total; }

using Clock = std::chrono::steady_clock;

float milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<float, std::milli>(Clock::now() - start).count();
}

// `call` stands for `units` of what is measured. The first sample is a warm-up.
template <class Call>
void measure(const std::string& label, int repeats, Call call, int units = 1) {
  std::vector<float> samples;
  repeats = bench::small ? 2 : repeats;
  for (int sample = 0; sample < 8; ++sample) {
    const auto start = Clock::now();
    for (int i = 0; i < repeats; ++i) call();
    CHECK_CUDA(cudaDeviceSynchronize());
    if (sample) samples.push_back(milliseconds_since(start) / repeats / units);
  }
  bench::record(label, samples);
}

int main(int argc, char** argv) {
  const auto start = Clock::now();
  check::DeviceArray<unsigned> total(1, 0);
  unsigned launches = 0, seen = 0;
  auto launch = [&](cudaStream_t stream = 0) { count<<<1, 1, 0, stream>>>(total), ++launches; };
  launch();
  CHECK_EQ(total.read()[0], 1u);
  bench::record("start to first result", {milliseconds_since(start)});
  const size_t bytes = bench::size(argc, argv, 1 << 28, 1 << 16);

  measure("launch", 4000, launch);
  measure("launch and synchronise", 1000, [&] { launch(), cudaDeviceSynchronize(); });

  const int nodes = 200;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK_CUDA(cudaStreamCreate(&stream));
  CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < nodes; ++i) count<<<1, 1, 0, stream>>>(total);
  CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
  CHECK_CUDA(cudaGraphInstantiate(&executable, graph, 0));
  measure("node of a graph", 20, [&] { cudaGraphLaunch(executable, stream), launches += nodes; }, nodes);

  measure("read 4 bytes", 500, [&] { cudaMemcpy(&seen, total, sizeof seen, cudaMemcpyDeviceToHost); });
  CHECK_EQ(seen, launches);

  check::DeviceArray<char> device(bytes);
  std::vector<char> pageable(bytes, 1);
  char* pinned;
  CHECK_CUDA(cudaMallocHost(&pinned, bytes));
  measure("write 256 MB, pageable", 1, [&] { cudaMemcpy(device, pageable.data(), bytes, cudaMemcpyDefault); });
  measure("read 256 MB, pinned", 1, [&] { cudaMemcpy(pinned, device, bytes, cudaMemcpyDefault); });
  pinned[bytes - 1] += 2;
  measure("write 256 MB, pinned", 1, [&] { cudaMemcpy(device, pinned, bytes, cudaMemcpyDefault); });
  measure("read 256 MB, pageable", 1, [&] { cudaMemcpy(pageable.data(), device, bytes, cudaMemcpyDefault); });
  CHECK_EQ(int(pageable.back()), 3);

  void* memory;
  measure("allocate and free 1 kB", 200, [&] { cudaMalloc(&memory, 1000), cudaFree(memory); });
  measure("allocate and free 1 GB", 5, [&] { cudaMalloc(&memory, 4 * bytes), cudaFree(memory); });

  std::deque<void*> live;
  unsigned made = 0;
  auto allocate = [&] { cudaMalloc(&live.emplace_back(), 1 + bench::hash(++made) % 2000); };
  for (const size_t count : {10, 100000}) {
    while (live.size() < (bench::small ? count / 10 : count)) allocate();
    const std::string among = " among " + std::to_string(count) + " allocations";
    measure("launch" + among, 4000, launch);
    measure("free one, allocate another size" + among, 200, [&] { cudaFree(live.front()), live.pop_front(), allocate(); });
  }
  CHECK_CUDA(cudaGetLastError());
  CHECK_EQ(total.read()[0], launches);
  return bench::report();
}
