/* What the files of libcocl share. */
#ifndef COCL_SHIM_H
#define COCL_SHIM_H

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "api.h"

#define EXPORT __attribute__((visibility("default")))

/* calls.c */

/* Keeps `status` as the thread's last error if it is one, and returns it. */
cudaError_t finish_call(cudaError_t status);

/* entry_points.c, which is generated */

/* The name of a status code, or NULL if it is none. */
const char *driver_error_name(CUresult error);

/* interrupts.c; for one thread at a time */

/* Between these two, SIGINT waits for its handler. Without one it ends the process, as ever. */
void hold_interrupts(void);
void release_interrupts(void);

/* lifetime.c */

/* An entry point that Python implements. It is bound at its first call. */
struct entry {
  const char *name;
  void *_Atomic function;
};

/* Whether the runtime runs, and this call is neither inside another nor made during exit. */
bool is_ordinary_call(void);
bool is_main_thread(void);
/* Starts the block of an entry point. An exit waits for its end, and it may not be nested. */
#define IN_CALL __attribute__((cleanup(leave_call))) char in_call = enter_call()
char enter_call(void);
void leave_call(char *unused);
/* Makes `entry->function` callable from this thread. */
cudaError_t prepare_call(struct entry *entry);
/* Tells the runtime, if it runs, that the module with this handle is being unloaded. */
void forget_module(void *handle);

/* glibc's hook behind C++'s thread_local. It also runs first of all when the thread calls exit. */
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *library);
extern void *__dso_handle;

/* locate.c */

struct installation {
  char python[PATH_MAX];    /* the interpreter's program */
  char libpython[PATH_MAX]; /* its shared library */
};

/* Finds the Python to run on, or says on stderr why there is none. */
bool locate_python(struct installation *found);
/* Gives the folder of the cocl package that holds this library, or "". */
void find_packages(char packages[PATH_MAX]);

/* log.c */

extern bool logs_calls;
void log_result(const char *function, const char *result);
/* `status`, after the log has said that `function` returns it. `spell` gives its name. */
#define LOGGED(function, spell, status) \
  (logs_calls ? log_result(function, spell(status)) : (void)0, status)

/* profiling.c */

uint64_t monotonic_time(void);
/* Tells the profile, if there is one, that the runtime has taken from `since` until now to start. */
void record_start(uint64_t since);

/* python.c; "the boundary" is the module cocl.runtime.boundary */

/* Starts Python or joins the one that runs, and hands the boundary these two functions. */
bool start_python(void *find_symbol, void (*on_finalize)(void));
/* Gives this thread a Python thread state, which would otherwise be made anew for each call. */
void keep_thread_state(void);
/* Holds Ctrl-C until the end of the block, on the thread where the program's own Python takes it. */
#define UNINTERRUPTED __attribute__((cleanup(unshield))) bool is_shielded = shield()
bool shield(void);
void unshield(const bool *is_shielded);
/* Calls a function of the boundary, as PyObject_CallMethod would. The result is an address. */
void *call_boundary(const char *function, const char *format, const void *argument);
/* From now on, threads that end leave Python alone. */
void abandon_python(void);

/* registry.c */

/* A kernel or variable. The layout is known to cocl.runtime.modules. */
struct symbol {
  const char *name;  /* in the device code */
  const void *image; /* the module's container */
  void *module;      /* the module's handle */
};

/* The symbol that stands at this host address, or NULL. */
const struct symbol *find_symbol(const void *address);
/* The host address of a kernel with this name in the device code, or NULL. */
const void *find_stub(const char *name);

/* shortcuts/ */

/* Takes the address of the table in which Python says what may be done without it. */
void use_shortcuts(void *address);
/* Until the end of the block that starts with this, no thread takes a shortcut. */
#define IN_PYTHON __attribute__((cleanup(leave_python))) char in_python = enter_python()
char enter_python(void);
void leave_python(char *unused);
/* Each does the work of the entry point in its name, or else does nothing and returns false. */
bool shortcut_cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                               size_t shared_size, cudaStream_t stream);
bool shortcut_cudaMemcpy(void *target, const void *source, size_t size, enum cudaMemcpyKind kind);
bool shortcut_cudaMemcpyAsync(void *target, const void *source, size_t size,
                              enum cudaMemcpyKind kind, cudaStream_t stream);
bool shortcut_cudaMemset(void *target, int value, size_t size);
bool shortcut_cudaMemsetAsync(void *target, int value, size_t size, cudaStream_t stream);
bool shortcut_cudaMalloc(void **pointer, size_t size);
bool shortcut_cudaFree(void *pointer);
bool shortcut_cudaDeviceSynchronize(void);
bool shortcut_cudaThreadSynchronize(void);
bool shortcut_cudaStreamSynchronize(cudaStream_t stream);
/* The same for a library's function, whose arguments are all integers or pointers. */
bool repeat_call(const char *name, const uint64_t *arguments, size_t count);

/* A call of a function that only writes a result through its first parameter. */
struct question {
  const struct entry *entry;
  uintptr_t arguments[4];
};

/* Writes the answer that was last remembered, if it still holds. */
bool recall(const struct question *question, void *result, size_t size);
void remember(const struct question *question, const void *result, size_t size);

#endif
