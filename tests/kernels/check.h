// Checks for self-checking CUDA programs. A failed check names its file and line on stderr and
// the program goes on; main ends with `return check::result();`. The checks run on the host.
//
//   CHECK(condition)
//   CHECK_CUDA(call)                   the status is cudaSuccess
//   CHECK_STATUS(call, status)         the status is the one given
//   CHECK_EQ(actual, expected)         numbers, enums, pointers, strings, or vectors of them
//   CHECK_NEAR(actual, expected, tol)  |actual - expected| <= tol * max(1, |expected|)
//   check::DeviceArray<T>              device memory that converts to T*
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <type_traits>
#include <vector>

#define CHECK(...) check::record(bool(__VA_ARGS__), __FILE__, __LINE__, #__VA_ARGS__)
#define CHECK_CUDA(...) check::status((__VA_ARGS__), cudaSuccess, __FILE__, __LINE__, #__VA_ARGS__)
#define CHECK_STATUS(call, expected) check::status((call), (expected), __FILE__, __LINE__, #call)
#define CHECK_EQ(...) check::equal(__FILE__, __LINE__, #__VA_ARGS__, __VA_ARGS__)
#define CHECK_NEAR(...) check::near(__FILE__, __LINE__, #__VA_ARGS__, __VA_ARGS__)

namespace check {

inline long checks = 0;
inline long failures = 0;

inline bool record(bool passed, const char* file, int line, const char* text,
                   const std::string& detail = "") {
  const long most_reports = 30;
  __atomic_add_fetch(&checks, 1, __ATOMIC_RELAXED);
  if (!passed && __atomic_add_fetch(&failures, 1, __ATOMIC_RELAXED) <= most_reports)
    std::fprintf(stderr, "%s:%d: FAILED: %s%s\n", file, line, text, detail.c_str());
  return passed;
}

template <class T>
std::string show(const T& value) {
  char text[64];
  if constexpr (std::is_convertible_v<T, std::string>)
    return '"' + std::string(value) + '"';
  else if constexpr (std::is_pointer_v<T>)
    std::snprintf(text, sizeof text, "%p", (const void*)value);
  else if constexpr (std::is_floating_point_v<T>)
    std::snprintf(text, sizeof text, "%.17g", double(value));
  else if constexpr (sizeof(T) > 8)
    std::snprintf(text, sizeof text, "0x%016llx%016llx", (unsigned long long)(value >> 64),
                  (unsigned long long)value);
  else if constexpr (std::is_unsigned_v<T>)
    std::snprintf(text, sizeof text, "%llu (0x%llx)", (unsigned long long)value,
                  (unsigned long long)value);
  else
    std::snprintf(text, sizeof text, "%lld", (long long)value);
  return text;
}

// Returns how two values differ, or nothing if they agree.
template <class A, class B, class Agree>
std::string difference(const A& actual, const B& expected, Agree agree) {
  return agree(actual, expected) ? "" : ": got " + show(actual) + ", expected " + show(expected);
}

template <class A, class B, class Agree>
std::string difference(const std::vector<A>& actual, const std::vector<B>& expected, Agree agree) {
  if (actual.size() != expected.size())
    return ": got " + std::to_string(actual.size()) + " elements, expected " +
           std::to_string(expected.size());
  for (size_t i = 0; i < actual.size(); ++i)
    if (!agree(actual[i], expected[i]))
      return ": element " + std::to_string(i) + difference(actual[i], expected[i], agree);
  return "";
}

template <class A, class B>
bool equal(const char* file, int line, const char* text, const A& actual, const B& expected) {
  std::string detail = difference(actual, expected, [](const auto& a, const auto& b) {
    return a == b;
  });
  return record(detail.empty(), file, line, text, detail);
}

// A NaN is near nothing.
template <class A, class B>
bool near(const char* file, int line, const char* text, const A& actual, const B& expected,
          double tolerance) {
  std::string detail = difference(actual, expected, [=](double a, double b) {
    double scale = b < -1 ? -b : b > 1 ? b : 1;
    return a == b || (a - b) / scale * (a < b ? -1 : 1) <= tolerance;
  });
  return record(detail.empty(), file, line, text, detail);
}

inline bool status(cudaError_t actual, cudaError_t expected, const char* file, int line,
                   const char* text) {
  if (actual == expected) return record(true, file, line, text);
  return record(false, file, line, text,
                std::string(": got ") + cudaGetErrorName(actual) + ", expected " +
                    cudaGetErrorName(expected));
}

// For the helpers' own calls, which do not count as checks: a failure ends the program.
inline void require(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "FAILED: %s: %s\n", what, cudaGetErrorName(status));
  std::exit(1);
}

// An array in device memory. Unless values are given, its bytes start as 0xA5, so that an element
// which no kernel wrote does not pass for a zero.
template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(size_t count) : count_(count) {
    require(cudaMalloc((void**)&data_, bytes()), "allocating a device array");
    require(cudaMemset(data_, 0xA5, bytes()), "filling a device array");
  }
  DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) { write(values); }
  DeviceArray(size_t count, const T& value) : DeviceArray(std::vector<T>(count, value)) {}
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  operator T*() const { return data_; }
  T* get() const { return data_; }
  size_t size() const { return count_; }
  size_t bytes() const { return count_ * sizeof(T); }

  void write(const std::vector<T>& values) {
    require(values.size() == count_ ? cudaSuccess : cudaErrorInvalidValue, "the number of values");
    require(cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyHostToDevice), "writing an array");
  }

  // Waits for the default stream, and returns the elements.
  std::vector<T> read() const {
    std::vector<T> values(count_);
    require(cudaPeekAtLastError(), "an earlier launch or call");
    require(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost), "reading an array");
    return values;
  }

 private:
  T* data_ = nullptr;
  size_t count_;
};

// The vector {f(0), f(1), ..., f(count - 1)}.
template <class F>
auto tabulate(int count, F f) {
  std::vector<decltype(f(0))> values;
  for (int i = 0; i < count; ++i) values.push_back(f(i));
  return values;
}

// The exit status for a program that leaves the device in an error state on purpose.
inline int result_of_checks() {
  if (checks == 0) std::fprintf(stderr, "FAILED: nothing was checked\n");
  if (failures) std::fprintf(stderr, "FAILED: %ld of %ld checks\n", failures, checks);
  return checks == 0 || failures != 0;
}

// The exit status: 0 if something was checked, all of it passed, and no CUDA error is pending.
inline int result() {
  require(cudaDeviceSynchronize(), "the device at the end of the program");
  require(cudaGetLastError(), "an error that nothing collected");
  return result_of_checks();
}

}  // namespace check
