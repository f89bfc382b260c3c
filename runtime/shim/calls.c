/* The life of the runtime in a process, and the calls that need no Python. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim.h"

enum state { UNSTARTED, RUNNING, FAILED, FORKED, CLOSED };

static _Atomic enum state state = UNSTARTED;
static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local cudaError_t last_error = cudaSuccess;

/* Lets work in flight end. Calls still work afterwards, but each waits for its own work. */
static void begin_exit(void) {
  enum state expected = UNSTARTED;
  if (!atomic_compare_exchange_strong(&state, &expected, CLOSED) && expected == RUNNING)
    call_boundary("begin_exit", NULL, NULL);
}

static void on_main_thread_exit(void *unused) {
  (void)unused;
  begin_exit();
}

/* Runs just before the drivers' exit handlers, which in a forked child can wait for ever for
   threads that it does not have. */
static void on_process_exit(int status, void *unused) {
  (void)unused;
  begin_exit(); /* if it is not the main thread that exits */
  if (state != FORKED) return;
  fflush(NULL);
  _exit(status);
}

static void on_python_finalize(void) {
  state = CLOSED;
  abandon_python();
}

/* The driver's threads do not exist in the child, so any wait for them would never end. */
static void on_fork_in_child(void) {
  if (state != RUNNING) return;
  state = FORKED;
  abandon_python();
}

/* A driver that compiles on its own threads crashes once its static objects are destroyed. Those
   may be younger than any atexit handler of ours, but the thread's destructors come earlier still. */
static void watch_for_exit(void) {
  static bool watching;
  if (getpid() != syscall(SYS_gettid) || watching) return;
  watching = true;
  __cxa_thread_atexit_impl(on_main_thread_exit, NULL, &__dso_handle);
}

__attribute__((constructor)) static void on_load(void) {
  watch_for_exit();
  pthread_atfork(NULL, NULL, on_fork_in_child);
}

static void start(void) {
  pthread_mutex_lock(&starting);
  if (state == UNSTARTED) {
    watch_for_exit();
    const uint64_t began = monotonic_time();
    state = start_python((void *)find_symbol, on_python_finalize) ? RUNNING : FAILED;
    record_start(began);
    on_exit(on_process_exit, NULL);
  }
  pthread_mutex_unlock(&starting);
}

bool is_running(void) { return state == RUNNING; }

static cudaError_t bind_entry(struct entry *entry) {
  if (state == UNSTARTED) start();
  switch (state) {
    case RUNNING:
      break;
    case CLOSED:
      return cudaErrorCudartUnloading;
    case FORKED:
      fprintf(stderr, "cocl: %s: a process forked after the first CUDA call cannot use CUDA\n",
              entry->name);
      return cudaErrorInitializationError;
    default:
      return cudaErrorInitializationError;
  }
  keep_thread_state();
  if (!entry->function) entry->function = call_boundary("bind", "s", entry->name);
  return entry->function ? cudaSuccess : cudaErrorNotSupported;
}

cudaError_t prepare_call(struct entry *entry) {
  const cudaError_t status = bind_entry(entry);
  return status == cudaSuccess ? status : LOGGED(entry->name, cudaGetErrorName, status);
}

cudaError_t finish_call(cudaError_t status) {
  if (status != cudaSuccess && status != cudaErrorNotReady) last_error = status;
  return status;
}

void forget_module(void *handle) {
  if (state == RUNNING) call_boundary("forget_module", "k", handle);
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
