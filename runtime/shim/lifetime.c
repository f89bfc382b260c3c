/* The life of the runtime in a process: its start, forks, and the exit. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "shim.h"

/* Long enough for a driver to finish compiling. A kernel that runs for longer is left running. */
enum { EXIT_SECONDS = 20 };

enum state { UNSTARTED, STARTING, RUNNING, FAILED, FORKED, CLOSED };

static _Atomic enum state state = UNSTARTED;
static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;

/* Each call holds it as a reader, so the thread that ends the process can wait for all of them. */
static pthread_rwlock_t calls = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Thread_local volatile unsigned depth;
static _Atomic pthread_t sole_caller; /* once the drivers' exit handlers may have run */
static bool leaves_work;
static int exit_status;

char enter_call(void) {
  if (depth++ == 0) pthread_rwlock_rdlock(&calls);
  return 0;
}

void leave_call(char *unused) {
  (void)unused;
  if (depth == 1) pthread_rwlock_unlock(&calls);
  depth--;
}

static void close_runtime(void) {
  if (state != FORKED) state = CLOSED;
  abandon_python();
}

/* Lets other threads' calls and the work in flight end. Calls still work afterwards, but each waits
   for its own work. */
static void begin_exit(void) {
  static _Atomic time_t deadline;
  if (state > RUNNING) return;
  /* From a signal handler or a host function, what the thread was in the midst of never ends. */
  if (depth || (state == RUNNING && call_boundary("is_in_host_function", NULL, NULL))) {
    leaves_work = true;
    close_runtime();
    return;
  }
  if (!deadline) deadline = time(NULL) + EXIT_SECONDS;
  depth++;
  const bool is_alone = !pthread_rwlock_timedwrlock(&calls, &(struct timespec){.tv_sec = deadline});
  if (state == RUNNING)
    leaves_work = !call_boundary("begin_exit", "l", (void *)(deadline - time(NULL)));
  else
    close_runtime();
  if (is_alone) pthread_rwlock_unlock(&calls);
  depth--;
}

/* A driver that is compiling crashes once its static objects are destroyed, and those may be
   younger than any exit handler of ours. Only these two come earlier: the first on any thread of a
   program that is linked with us, and the second when `main` returns. */

EXPORT void exit(int status) {
  begin_exit();
  ((void (*)(int))dlsym(RTLD_NEXT, "exit"))(status);
  __builtin_unreachable();
}

static void on_main_thread_exit(void *unused) {
  (void)unused;
  begin_exit();
}

static void end_now(void) {
  fflush(NULL);
  _exit(exit_status);
}

/* Runs just before the drivers' exit handlers, which in a forked child can wait for ever for
   threads that it does not have. */
static void on_process_exit(int status, void *unused) {
  (void)unused;
  exit_status = status;
  sole_caller = pthread_self();
  begin_exit();
  if (state == FORKED) end_now();
}

/* Runs after the program's destructors and before the drivers', which wait for all their work. */
__attribute__((destructor)) static void on_unload(void) {
  if (leaves_work && sole_caller) end_now();
}

static void on_python_finalize(void) {
  sole_caller = pthread_self();
  begin_exit();
  close_runtime();
}

/* The driver's threads do not exist in the child, so any wait for them would never end. */
static void on_fork_in_child(void) {
  if (state != STARTING && state != RUNNING) return;
  state = FORKED;
  abandon_python();
}

bool is_main_thread(void) { return getpid() == syscall(SYS_gettid); }

static void watch_for_exit(void) {
  static bool watching;
  if (!is_main_thread() || watching) return;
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
    state = STARTING;
    watch_for_exit();
    const uint64_t began = monotonic_time();
    state = start_python((void *)find_symbol, on_python_finalize) ? RUNNING : FAILED;
    record_start(began);
    on_exit(on_process_exit, NULL);
  }
  pthread_mutex_unlock(&starting);
}

bool is_ordinary_call(void) { return state == RUNNING && depth == 1 && !sole_caller; }

static cudaError_t bind_entry(struct entry *entry) {
  if (state == CLOSED || (sole_caller && !pthread_equal(sole_caller, pthread_self())))
    return cudaErrorCudartUnloading;
  if (depth > 1) return cudaErrorNotPermitted; /* from a signal handler or a host function */
  if (state < RUNNING) start();
  if (state == FORKED)
    fprintf(stderr, "cocl: %s: a process forked after the first CUDA call cannot use CUDA\n",
            entry->name);
  if (state != RUNNING) return cudaErrorInitializationError;
  keep_thread_state();
  if (!entry->function) entry->function = call_boundary("bind", "s", entry->name);
  return entry->function ? cudaSuccess : cudaErrorNotSupported;
}

cudaError_t prepare_call(struct entry *entry) {
  const cudaError_t status = bind_entry(entry);
  return status == cudaSuccess ? status : LOGGED(entry->name, cudaGetErrorName, status);
}

void forget_module(void *handle) {
  IN_CALL;
  if (state == RUNNING) call_boundary("forget_module", "k", handle);
}
