// What cannot be a conformance program: texture references, which nvcc no longer has, and the
// refusals and faults whose codes CUDA does not document.
#include "textures/resources.h"

using Floats = std::vector<float>;

texture<float> numbers;
static texture<uchar2, 2, cudaReadModeNormalizedFloat> pairs;
namespace {
texture<float, cudaTextureType3D> volume(0, cudaFilterModeLinear, cudaAddressModeBorder);
}

__device__ float by_value(texture<float> from, int i) { return tex1Dfetch(from, i); }

__global__ void read_references(float* found) {
  found[0] = by_value(numbers, 1);
  found[1] = tex1Dfetch(numbers, 3);
  found[2] = tex2D(pairs, 1.25f, 0.5f).y;
  found[3] = tex3D(volume, 0.5f, 0.5f, 2);
}

__global__ void write_outside(cudaSurfaceObject_t surface) { surf1Dwrite(1, surface, 8); }

Floats through_references() {
  check::DeviceArray<float> found(4);
  read_references<<<1, 1>>>(found);
  return found.read();
}

void check_references() {
  CHECK_EQ(through_references(), Floats{0, 0, 0, 0});
  check::DeviceArray<float> values(Floats{1, 2, 3, 4, 5});
  std::vector<uchar2> texels = {{0, 0}, {0, 255}};
  size_t offset = 1;
  CHECK_CUDA(cudaBindTexture(&offset, numbers, values));
  CHECK_EQ(offset, size_t(0));
  CHECK_CUDA(cudaBindTextureToArray(pairs, array_of(texels, {2, 1, 0})));
  CHECK_CUDA(cudaBindTextureToArray(volume, array_of(Floats{6, 8}, {1, 1, 2})));
  CHECK_EQ(through_references(), Floats{2, 4, 1, 4});

  // A launch takes the settings of the moment, and keeps its binding.
  pairs.filterMode = cudaFilterModeLinear;
  volume.addressMode[2] = cudaAddressModeClamp;
  check::DeviceArray<float> earlier(4);
  read_references<<<1, 1>>>(earlier);
  CHECK_CUDA(cudaBindTexture(nullptr, numbers, values + 1, 3 * sizeof(float)));
  CHECK_CUDA(cudaUnbindTexture(volume));
  check::DeviceArray<uchar2> rows(texels);
  pairs.normalized = true;
  pairs.addressMode[0] = cudaAddressModeWrap;
  CHECK_CUDA(cudaBindTexture2D(nullptr, pairs, rows, 2, 1, 4));
  CHECK_EQ(through_references(), Floats{3, 0, 0, 0});
  CHECK_EQ(earlier.read(), Floats{2, 4, 0.75f, 8});
}

// Each way to launch is the first after a change of settings.
void check_ways_to_launch() {
  CHECK_CUDA(cudaBindTextureToArray(volume, array_of(Floats{6, 8}, {1, 1, 2})));
  check::DeviceArray<float> found(4);
  float* pointer = found;
  void* arguments[] = {&pointer};
  auto toggle = [] {
    bool clamps = volume.addressMode[2] == cudaAddressModeClamp;
    volume.addressMode[2] = clamps ? cudaAddressModeBorder : cudaAddressModeClamp;
    return clamps ? 4.f : 8.f;
  };
  float expected = toggle();
  cudaLaunchConfig_t configuration = {dim3(1), dim3(1)};
  CHECK_CUDA(cudaLaunchKernelExC(&configuration, (void*)read_references, arguments));
  CHECK_EQ(found.read()[3], expected);

  expected = toggle();
  CHECK_CUDA(cudaLaunchCooperativeKernel((void*)read_references, 1, 1, arguments, 0, 0));
  CHECK_EQ(found.read()[3], expected);

  expected = toggle();
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK_CUDA(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  read_references<<<1, 1, 0, cudaStreamPerThread>>>(found);
  CHECK_CUDA(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  CHECK_CUDA(cudaGraphInstantiate(&executable, graph));
  CHECK_CUDA(cudaGraphLaunch(executable, 0));
  CHECK_EQ(found.read()[3], expected);
}

#define REFUSED(call, status) (CHECK_STATUS(call, status), CHECK_STATUS(cudaGetLastError(), status))

void check_refusals() {
  cudaArray_t array;
  cudaChannelFormatDesc ints = cudaCreateChannelDesc<int>(), odd = cudaCreateChannelDesc<float3>();
  REFUSED(cudaMallocArray(&array, &odd, 4), cudaErrorInvalidChannelDescriptor);
  REFUSED(cudaMallocArray(&array, &ints, 0), cudaErrorInvalidValue);
  REFUSED(cudaMalloc3DArray(&array, &ints, {4, 4, 5}, cudaArrayCubemap), cudaErrorInvalidValue);
  cudaDeviceProp device;
  CHECK_CUDA(cudaGetDeviceProperties(&device, 0));
  REFUSED(cudaMallocArray(&array, &ints, 1, device.maxTexture2D[1] + 1), cudaErrorInvalidValue);
  CHECK_CUDA(cudaMallocArray(&array, &ints, 1, device.maxTexture2D[1]));

  int host[2] = {};
  REFUSED(cudaMemcpy2DToArray(array, 0, 0, host, 8, 8, 1, cudaMemcpyDefault), cudaErrorInvalidValue);
  REFUSED(cudaBindTexture(nullptr, numbers, host), cudaErrorInvalidValue);
  REFUSED(cudaUnbindTexture(textureReference()), cudaErrorInvalidTexture);

  cudaTextureObject_t object;
  cudaResourceDesc resource = resource_of(array);
  cudaTextureDesc linear = {}, normalized = {}, srgb = {};
  linear.filterMode = cudaFilterModeLinear;
  normalized.readMode = cudaReadModeNormalizedFloat;
  srgb.sRGB = 1;
  auto create = [&](const cudaTextureDesc& sampling) {
    return cudaCreateTextureObject(&object, &resource, &sampling, nullptr);
  };
  REFUSED(create(linear), cudaErrorInvalidFilterSetting);
  REFUSED(create(normalized), cudaErrorInvalidNormSetting);
  REFUSED(create(srgb), cudaErrorNotSupported);
  CHECK_CUDA(create({}));
  REFUSED(cudaDestroySurfaceObject(object), cudaErrorInvalidValue);
  CHECK_CUDA(cudaDestroyTextureObject(object));
  REFUSED(cudaDestroyTextureObject(object), cudaErrorInvalidValue);
  CHECK_CUDA(cudaFreeArray(array));
  REFUSED(cudaFreeArray(array), cudaErrorInvalidResourceHandle);
}

void check_trap_and_reset() {
  cudaArray_t array = array_of<int>({1, 2}, {2, 0, 0}, cudaArraySurfaceLoadStore);
  cudaResourceDesc resource = resource_of(array);
  cudaSurfaceObject_t surface;
  CHECK_CUDA(cudaCreateSurfaceObject(&surface, &resource));
  write_outside<<<1, 1>>>(surface);
  CHECK_STATUS(cudaDeviceSynchronize(), cudaErrorLaunchFailure);
  CHECK_CUDA(cudaDeviceReset());
  cudaGetLastError();
  REFUSED(cudaFreeArray(array), cudaErrorInvalidResourceHandle);
  REFUSED(cudaDestroySurfaceObject(surface), cudaErrorInvalidValue);
  CHECK_EQ(through_references(), Floats{0, 0, 0, 0});
}

int main() {
  check_references();
  check_ways_to_launch();
  check_refusals();
  check_trap_and_reset();
  return check::result();
}
