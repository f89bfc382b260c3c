// Pointers stored in device memory reach any allocation, whether the host or a kernel wrote them.
#include <cstdint>
#include <memory>

#include "../probe.h"

struct Node {
  Node* next;
  Node* previous;
  int* payload;
  int length;
};

// No argument names the allocations that this reads and writes.
__global__ void walk_and_link_back(Node* head, long long* total, Node** tail) {
  Node* previous = nullptr;
  for (Node* node = head; node; previous = node, node = node->next) {
    node->previous = previous;
    *total += node->payload[node->length - 1]++;
  }
  *tail = previous;
}

__global__ void walk_back(check::Probe probe, Node* const* tail, int nodes) {
  const Node* node = *tail;
  for (int step = 0; step < int(threadIdx.x); ++step) node = node->previous;
  const int index = nodes - 1 - threadIdx.x;
  EXPECT(node->payload[node->length - 1], index + 1);
  EXPECT(node->previous == nullptr, index == 0);
  EXPECT(uintptr_t(node->payload) % 256, 0u);
}

// `end` points past its allocation, `one_based` before it, and `address` is an integer.
__global__ void arithmetic(check::Probe probe, int* begin, const int* end, const int* one_based,
                           uintptr_t address, int* const* stored) {
  const int t = threadIdx.x;
  EXPECT(end - begin, 64);
  EXPECT(begin - end, -64);
  EXPECT(begin + t < end && !(end <= begin), true);
  EXPECT(end[-1 - t], 63 - t);
  EXPECT(one_based[t + 1], t);
  EXPECT(uintptr_t(begin), address);
  EXPECT(((const int*)address)[t], t);
  EXPECT(*stored == begin + 5, true);
  EXPECT(*(int*)((uintptr_t(begin + t) + 15) & ~uintptr_t(15)), (t + 3) / 4 * 4);
  int sum = 0;
  for (const int* item = begin + t; item != end; ++item) sum += *item;
  EXPECT(sum, sum_below(64) - sum_below(t));
}

// Arguments that overlap, as they may without __restrict__.
__global__ void overlap(int* a, int* b, const int* c) {
  *a = 1;
  *b = 2;
  a[1] = *a + *c;
}

int main() {
  const int count = 150;
  std::vector<std::unique_ptr<check::DeviceArray<int>>> payloads;
  std::vector<std::unique_ptr<check::DeviceArray<Node>>> nodes(count);
  Node* next = nullptr;
  for (int i = count - 1; i >= 0; --i) {
    const int length = i % 50 == 7 ? 700000 : 1 + i * 13;
    payloads.emplace_back(new check::DeviceArray<int>(length, i));
    nodes[i].reset(new check::DeviceArray<Node>(1, Node{next, nullptr, *payloads.back(), length}));
    next = *nodes[i];
  }
  check::DeviceArray<long long> total(1, 0);
  check::DeviceArray<Node*> tail(1);
  walk_and_link_back<<<1, 1>>>(next, total, tail);
  CHECK_EQ(total.read()[0], sum_below(count));
  CHECK_EQ(tail.read()[0], nodes.back()->get());
  CHECK_EQ(nodes[8]->read()[0].previous, nodes[7]->get());
  check::all_threads(walk_back, {1, count}, tail, count);

  check::DeviceArray<int> numbers(check::tabulate(64, [](int i) { return i; }));
  check::DeviceArray<int*> stored(1, numbers + 5);
  check::all_threads(arithmetic, {1, 32}, numbers, numbers + 64, numbers - 1,
                     uintptr_t(numbers.get()), stored);
  overlap<<<1, 1>>>(numbers, numbers, numbers);
  CHECK_EQ(numbers.read()[1], 4);
  return check::result();
}
