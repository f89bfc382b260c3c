// Shares memory with a file and with Vulkan's software driver, and semaphores with eventfds.
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#include "check.h"

constexpr size_t COUNT = 2048, SIZE = COUNT * sizeof(int), PART = 64;

__global__ void twice(int* values) { values[threadIdx.x] *= 2; }

static void refused(cudaError_t status, cudaError_t expected) {
  CHECK_STATUS(status, expected);
  cudaGetLastError();
}

static bool is_open(int file) { return fcntl(file, F_GETFD) != -1; }

static cudaError_t import_memory(cudaExternalMemory_t* memory, int file, size_t size = SIZE) {
  cudaExternalMemoryHandleDesc description = {cudaExternalMemoryHandleTypeOpaqueFd, {file}, size};
  return cudaImportExternalMemory(memory, &description);
}

static cudaExternalSemaphore_t import_semaphore(int file) {
  cudaExternalSemaphore_t semaphore;
  cudaExternalSemaphoreHandleDesc description = {cudaExternalSemaphoreHandleTypeOpaqueFd, {file}};
  CHECK_CUDA(cudaImportExternalSemaphore(&semaphore, &description));
  return semaphore;
}

static int new_file() {
  int file = memfd_create("shared", 0);
  CHECK_EQ(ftruncate(file, SIZE), 0);
  return file;
}

// A kernel and copies work on the last part of the memory, which its maker has at `theirs`.
static void share(int file, int* theirs) {
  cudaExternalMemory_t memory;
  CHECK_CUDA(import_memory(&memory, file));
  int* ours;
  cudaExternalMemoryBufferDesc range = {SIZE - PART * sizeof(int), PART * sizeof(int) + 1};
  refused(cudaExternalMemoryGetMappedBuffer((void**)&ours, memory, &range), cudaErrorInvalidValue);
  range.size--;
  CHECK_CUDA(cudaExternalMemoryGetMappedBuffer((void**)&ours, memory, &range));
  CHECK_CUDA(cudaDestroyExternalMemory(memory));
  CHECK(!is_open(file));
  refused(cudaDestroyExternalMemory(memory), cudaErrorInvalidValue);

  for (size_t i = 0; i < COUNT; i++) theirs[i] = i;
  twice<<<1, PART>>>(ours);
  CHECK_CUDA(cudaMemcpyAsync(ours, ours + 1, sizeof(int), cudaMemcpyDeviceToDevice));
  CHECK_CUDA(cudaFree(ours));
  CHECK_EQ(theirs[COUNT - PART - 1], int(COUNT - PART - 1));
  CHECK_EQ(theirs[COUNT - PART], int(2 * (COUNT - PART + 1)));
  CHECK_EQ(theirs[COUNT - 1], int(2 * (COUNT - 1)));
}

__global__ void write_both(int* first, int* second) {
  first[0] = 1;
  second[0] = 2;
  first[1] = first[0];
}

// Two allocations that are the same memory, which a specialised kernel must not take for distinct.
static void map_twice() {
  cudaExternalMemory_t memory;
  CHECK_CUDA(import_memory(&memory, new_file()));
  cudaExternalMemoryBufferDesc range = {0, SIZE};
  int *first, *second, seen = 0;
  for (int** each : {&first, &second})
    CHECK_CUDA(cudaExternalMemoryGetMappedBuffer((void**)each, memory, &range));
  write_both<<<1, 1>>>(first + 4, second + 4);  // A start could also be the end of the other.
  CHECK_CUDA(cudaMemcpy(&seen, first + 5, sizeof seen, cudaMemcpyDeviceToHost));
  CHECK_EQ(seen, 2);
}

static void share_with_file() {
  int file = new_file();
  cudaExternalMemory_t memory;
  refused(import_memory(&memory, -1), cudaErrorInvalidValue);
  refused(import_memory(&memory, file, SIZE + 1), cudaErrorInvalidValue);
  refused(import_memory(&memory, file, SIZE / 2), cudaErrorNotSupported);
  refused(import_memory(&memory, eventfd(0, 0)), cudaErrorNotSupported);
  cudaExternalMemoryHandleDesc windows = {cudaExternalMemoryHandleTypeOpaqueWin32, {file}, SIZE};
  refused(cudaImportExternalMemory(&memory, &windows), cudaErrorNotSupported);
  share(file, (int*)mmap(nullptr, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
}

static void share_with_vulkan() {
  VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO};
  application.apiVersion = VK_API_VERSION_1_1;
  VkInstanceCreateInfo new_instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, 0, 0, &application};
  VkInstance instance;
  CHECK(vkCreateInstance(&new_instance, nullptr, &instance) == VK_SUCCESS);
  uint32_t one = 1;
  VkPhysicalDevice processor;
  vkEnumeratePhysicalDevices(instance, &one, &processor);

  float priority = 1;
  const char* extension = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
  VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO};
  queue.queueCount = 1;
  queue.pQueuePriorities = &priority;
  VkDeviceCreateInfo new_device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, 0, 0, 1, &queue};
  new_device.enabledExtensionCount = 1;
  new_device.ppEnabledExtensionNames = &extension;
  VkDevice device;
  CHECK(vkCreateDevice(processor, &new_device, nullptr, &device) == VK_SUCCESS);

  auto type = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
  VkExportMemoryAllocateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, 0, type};
  VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &exported, SIZE};
  VkMemoryGetFdInfoKHR request = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, 0, 0, type};
  int file, *theirs;
  CHECK(vkAllocateMemory(device, &allocation, nullptr, &request.memory) == VK_SUCCESS);
  CHECK(vkMapMemory(device, request.memory, 0, SIZE, 0, (void**)&theirs) == VK_SUCCESS);
  auto get_file = (PFN_vkGetMemoryFdKHR)vkGetDeviceProcAddr(device, "vkGetMemoryFdKHR");
  CHECK(get_file(device, &request, &file) == VK_SUCCESS);
  share(file, theirs);
}

static void take_turns() {
  int go = eventfd(0, EFD_NONBLOCK), done = eventfd(0, 0), *value, *twin;
  cudaExternalSemaphore_t start = import_semaphore(dup(go)), end = import_semaphore(dup(done));
  cudaExternalSemaphoreWaitParams wait = {};
  cudaExternalSemaphoreSignalParams signal = {};
  cudaStream_t stream;
  CHECK_CUDA(cudaStreamCreate(&stream));
  CHECK_CUDA(cudaMallocHost(&value, sizeof(int)));
  CHECK_CUDA(cudaMalloc(&twin, sizeof(int)));
  for (int turn = 1; turn <= 2; turn++) {  // a wait resets the semaphore
    CHECK_CUDA(cudaWaitExternalSemaphoresAsync(&start, &wait, 1, stream));
    CHECK_CUDA(cudaMemcpyAsync(twin, value, sizeof(int), cudaMemcpyHostToDevice, stream));
    twice<<<1, 1, 0, stream>>>(twin);
    CHECK_CUDA(cudaMemcpyAsync(value, twin, sizeof(int), cudaMemcpyDeviceToHost, stream));
    CHECK_CUDA(cudaSignalExternalSemaphoresAsync(&end, &signal, 1, stream));
    usleep(100000);
    refused(cudaStreamQuery(stream), cudaErrorNotReady);
    *value = turn;
    eventfd_t count;
    CHECK(!eventfd_write(go, 1) && !eventfd_read(done, &count));
    CHECK_EQ(*value, 2 * turn);
  }
  CHECK_CUDA(cudaDestroyExternalSemaphore(start));
  refused(cudaWaitExternalSemaphoresAsync(&start, &wait, 1, stream), cudaErrorInvalidValue);
  cudaExternalSemaphoreHandleDesc other = {cudaExternalSemaphoreHandleTypeOpaqueFd, {new_file()}};
  refused(cudaImportExternalSemaphore(&start, &other), cudaErrorNotSupported);
  CHECK(is_open(other.handle.fd));
}

int main() {
  if (getenv("COCL_MEMORY") == std::string("host")) {
    share_with_file();
    map_twice();
    share_with_vulkan();
  } else {
    cudaExternalMemory_t memory;
    refused(import_memory(&memory, new_file()), cudaErrorNotSupported);
  }
  take_turns();
  return check::result_of_checks();
}
