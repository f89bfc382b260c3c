// A path tracer in ordinary CUDA. One warp renders one pixel: each lane follows a path of light,
// and shuffles add the lanes up.
//
//   cocl-compile examples/path_tracer.cu -o path_tracer && ./path_tracer picture.png [WIDTH]
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "png.h"

struct Vector {
  float x, y, z;
};

#define BOTH __host__ __device__ inline
BOTH Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
BOTH Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
BOTH Vector operator*(Vector a, Vector b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
BOTH Vector operator*(Vector a, float s) { return {a.x * s, a.y * s, a.z * s}; }
BOTH float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
BOTH Vector unit(Vector a) { return a * (1 / sqrtf(dot(a, a))); }
BOTH Vector cross(Vector a, Vector b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

struct Sphere {
  Vector centre;
  float radius;
  Vector colour;
  bool metal;
};

struct Camera {
  Vector position, forward, right, up;  // The last three reach the plane that is in focus.
  float aperture;
};

constexpr int sphere_count = 30, most_bounces = 5, lanes = 32, pixels_per_block = 4;
constexpr float pi = 3.14159265f;

__constant__ Sphere spheres[sphere_count];

struct Random {
  unsigned state;

  // A number in [0, 1).
  __device__ float operator()() {
    unsigned bits = state += 0x9E3779B9;
    bits = (bits ^ bits >> 16) * 0x2C9277B5;
    bits = (bits ^ bits >> 15) * 0x5F356495;
    return (bits >> 8) * 0x1p-24f;
  }

  __device__ Vector direction() {
    const float y = 2 * (*this)() - 1, angle = 2 * pi * (*this)(), radius = sqrtf(1 - y * y);
    return {radius * __cosf(angle), y, radius * __sinf(angle)};
  }
};

struct Hit {
  float distance;  // Infinite if the ray reaches the sky.
  int sphere;      // -1 for the floor.
};

__device__ Hit nearest_hit(Vector origin, Vector direction) {
  Hit hit = {direction.y < 0 ? -origin.y / direction.y : INFINITY, -1};
  for (int i = 0; i < sphere_count; ++i) {
    const Vector offset = spheres[i].centre - origin;
    const float along = dot(offset, direction), radius = spheres[i].radius;
    const float inside = radius * radius - dot(offset, offset) + along * along;
    if (along <= 0 || inside <= 0) continue;
    const float distance = along - sqrtf(inside);
    if (distance > 0 && distance < hit.distance) hit = {distance, i};
  }
  return hit;
}

__device__ Vector sky(Vector direction) {
  const float height = sqrtf(fmaxf(direction.y, 0));
  return Vector{1.0f, 0.8f, 0.62f} * (1 - height) + Vector{0.14f, 0.3f, 0.66f} * height;
}

__device__ Vector floor_colour(Vector point) {
  const bool dark = (int(floorf(point.x)) + int(floorf(point.z))) & 1;
  return dark ? Vector{0.2f, 0.22f, 0.26f} : Vector{0.62f, 0.62f, 0.6f};
}

// The light that arrives at `origin` from `direction`.
__device__ Vector trace(Vector origin, Vector direction, Random& random) {
  const Vector sun = {-0.7f, 0.55f, 0.45f}, sunlight = {1.5f, 1.25f, 0.95f};
  Vector light = {0, 0, 0}, filter = {1, 1, 1};
  for (int bounce = 0; bounce < most_bounces; ++bounce) {
    const Hit hit = nearest_hit(origin, direction);
    if (isinf(hit.distance)) return light + filter * sky(direction);

    const Sphere* sphere = hit.sphere < 0 ? nullptr : &spheres[hit.sphere];
    origin = origin + direction * hit.distance;
    const Vector normal = sphere ? unit(origin - sphere->centre) : Vector{0, 1, 0};
    origin = origin + normal * 1e-3f;

    // Paint has a clear coat, which reflects most at a glancing angle.
    const float facing = -dot(direction, normal), glance = (1 - facing) * (1 - facing);
    const bool off_coat = sphere && random() < 0.04f + 0.96f * glance * glance * (1 - facing);
    if (!off_coat) filter = filter * (sphere ? sphere->colour : floor_colour(origin));
    if (off_coat || (sphere && sphere->metal)) {
      direction = unit(direction + normal * (2 * facing));
      continue;
    }
    const Vector to_sun = unit(sun + random.direction() * 0.08f);
    if (dot(normal, to_sun) > 0 && isinf(nearest_hit(origin, to_sun).distance))
      light = light + filter * sunlight * dot(normal, to_sun);
    direction = unit(normal * 1.001f + random.direction());
  }
  return light;
}

// Averages over the warp, and maps the result to a byte for the screen.
__device__ unsigned char develop(float light) {
  for (int offset = lanes / 2; offset > 0; offset /= 2)
    light += __shfl_xor_sync(0xFFFFFFFF, light, offset);
  return 255 * powf(1 - expf(-1.5f * light / lanes), 0.6f);
}

__global__ void render(uchar3* picture, int width, int height, Camera camera) {
  const int pixel = blockIdx.x * blockDim.y + threadIdx.y;
  if (pixel >= width * height) return;
  Random random = {(pixel * lanes + threadIdx.x) * 0x68E31DA5u};
  const float x = (2 * (pixel % width + random()) - width) / width;
  const float y = (height - 2 * (pixel / width + random())) / width;
  const Vector target = camera.position + camera.forward + camera.right * x + camera.up * y;
  const Vector origin = camera.position + random.direction() * camera.aperture;
  const Vector light = trace(origin, unit(target - origin), random);
  const uchar3 colour = {develop(light.x), develop(light.y), develop(light.z)};
  if (threadIdx.x == 0) picture[pixel] = colour;
}

// A mirror ball, and a rainbow of smaller ones that spirals out from it.
std::vector<Sphere> make_scene() {
  std::vector<Sphere> scene = {{{0, 1.2f, 0}, 1.2f, {0.92f, 0.9f, 0.88f}, true}};
  for (int i = 1; i < sphere_count; ++i) {
    const float angle = 2.4f * i, distance = 1.3f + 0.62f * sqrtf(i), radius = 0.46f - 0.006f * i;
    auto channel = [&](float phase) { return 0.02f + 0.9f * powf(cosf(angle / 2 + phase), 4); };
    const Vector centre = {distance * cosf(angle), radius, distance * sinf(angle)};
    scene.push_back({centre, radius, {channel(0), channel(pi / 3), channel(-pi / 3)}, i % 4 == 0});
  }
  return scene;
}

Camera look_at(Vector position, Vector target) {
  const Vector forward = target - position, right = cross(forward, {0, 1, 0});
  const float half_width = 0.44f * sqrtf(dot(forward, forward));
  return {position, forward, unit(right) * half_width, unit(cross(right, forward)) * half_width,
          0.05f};
}

void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

int main(int argc, char** argv) {
  const int width = argc == 3 ? std::atoi(argv[2]) : 640, height = width * 9 / 16;
  if (argc < 2 || argc > 3 || width < 16 || width > 7680) {
    std::fprintf(stderr, "usage: %s PICTURE.png [WIDTH, from 16 to 7680]\n", argv[0]);
    return 2;
  }
  cudaDeviceProp device;
  require(cudaGetDeviceProperties(&device, 0));
  std::printf("Tracing %d paths on %s\n", width * height * lanes, device.name);

  std::vector<uchar3> picture(width * height);
  const size_t bytes = picture.size() * sizeof(uchar3);
  uchar3* device_picture;
  require(cudaMalloc(&device_picture, bytes));
  require(cudaMemcpyToSymbol(spheres, make_scene().data(), sizeof spheres));
  const int blocks = (width * height + pixels_per_block - 1) / pixels_per_block;
  render<<<blocks, dim3(lanes, pixels_per_block)>>>(device_picture, width, height,
                                                    look_at({1.5f, 2.7f, 10}, {0, 0.6f, 0.8f}));
  require(cudaGetLastError());
  require(cudaMemcpy(picture.data(), device_picture, bytes, cudaMemcpyDeviceToHost));
  require(cudaFree(device_picture));

  if (!png::write(argv[1], &picture[0].x, width, height)) {
    std::perror(argv[1]);
    return 1;
  }
  std::printf("Wrote %s (%d x %d)\n", argv[1], width, height);
}
