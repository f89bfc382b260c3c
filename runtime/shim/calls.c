/* The calls that need no Python. */
#include "shim.h"

static _Thread_local cudaError_t last_error = cudaSuccess;

cudaError_t finish_call(cudaError_t status) {
  if (status != cudaSuccess && status != cudaErrorNotReady) last_error = status;
  return status;
}

cudaError_t cudaPeekAtLastError(void) { return LOGGED(__func__, cudaGetErrorName, last_error); }

cudaError_t cudaGetLastError(void) {
  cudaError_t status = last_error;
  last_error = cudaSuccess;
  return LOGGED(__func__, cudaGetErrorName, status);
}

static cudaError_t give_version(const char *function, int *version) {
  if (version) *version = CUDART_VERSION;
  const cudaError_t status = finish_call(version ? cudaSuccess : cudaErrorInvalidValue);
  return LOGGED(function, cudaGetErrorName, status);
}

cudaError_t cudaRuntimeGetVersion(int *version) { return give_version(__func__, version); }

cudaError_t cudaDriverGetVersion(int *version) { return give_version(__func__, version); }

CUresult cuDriverGetVersion(int *version) {
  if (!version) return LOGGED(__func__, driver_error_name, CUDA_ERROR_INVALID_VALUE);
  *version = CUDA_VERSION;
  return LOGGED(__func__, driver_error_name, CUDA_SUCCESS);
}

CUresult cuGetErrorName(CUresult error, const char **name) {
  return name && (*name = driver_error_name(error)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
  CUresult status = cuGetErrorName(error, text);
  if (status == CUDA_SUCCESS) *text = cudaGetErrorString((cudaError_t)error);
  return status;
}

nvrtcResult nvrtcVersion(int *major, int *minor) {
  if (!major || !minor) return LOGGED(__func__, nvrtcGetErrorString, NVRTC_ERROR_INVALID_INPUT);
  *major = CUDA_VERSION / 1000;
  *minor = CUDA_VERSION % 1000 / 10;
  return LOGGED(__func__, nvrtcGetErrorString, NVRTC_SUCCESS);
}
