/* The functions that clang's generated host code calls. They only take notes, so a program that
   never uses the device never starts Python. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shim.h"

struct wrapper {
  int magic, version;
  const void *image;
  const void *unused;
};

struct registered {
  struct symbol symbol;
  const void *address;
  struct registered *next;
};

/* A module's constructor may run twice, so registrations are counted. */
struct module {
  const struct wrapper *wrapper;
  int registrations;
  struct registered *symbols;
  struct module *next;
};

static struct module *modules;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *allocate(size_t size) {
  void *memory = calloc(1, size);
  if (memory) return memory;
  fputs("cocl: out of memory while registering device code\n", stderr);
  abort();
}

EXPORT void **__cudaRegisterFatBinary(const void *wrapper) {
  pthread_mutex_lock(&lock);
  struct module **link = &modules;
  while (*link && (*link)->wrapper != wrapper) link = &(*link)->next;
  if (!*link) *link = allocate(sizeof **link);
  struct module *module = *link;
  module->wrapper = wrapper;
  module->registrations++;
  pthread_mutex_unlock(&lock);
  return (void **)module;
}

EXPORT void __cudaRegisterFatBinaryEnd(void **handle) { (void)handle; }

/* Objects call that function by this name, which a link with NVIDIA's runtime then shows. */
EXPORT void link_with_libcocl_instead_of_libcudart(void **handle) { (void)handle; }

EXPORT void __cudaUnregisterFatBinary(void **handle) {
  pthread_mutex_lock(&lock);
  struct module **link = &modules;
  while (*link && *link != (struct module *)handle) link = &(*link)->next;
  struct module *module = *link;
  bool unloaded = module && --module->registrations == 0;
  if (unloaded) *link = module->next;
  pthread_mutex_unlock(&lock);
  if (!unloaded) return;

  forget_module(module);
  for (struct registered *each = module->symbols, *next; each; each = next) {
    next = each->next;
    free(each);
  }
  free(module);
}

static void add_symbol(void **handle, const void *address, const char *name) {
  struct module *module = (struct module *)handle;
  struct registered *added = allocate(sizeof *added);
  pthread_mutex_lock(&lock);
  *added = (struct registered){{name, module->wrapper->image, module}, address, module->symbols};
  module->symbols = added;
  pthread_mutex_unlock(&lock);
}

/* clang passes more arguments to these three, all of which the module's manifest repeats. */
EXPORT void __cudaRegisterFunction(void **handle, const void *stub, const char *name) {
  add_symbol(handle, stub, name);
}

EXPORT void __cudaRegisterVar(void **handle, const void *shadow, const char *name) {
  add_symbol(handle, shadow, name);
}

EXPORT void __cudaRegisterTexture(void **handle, const void *reference, const char *name) {
  add_symbol(handle, reference, name);
}

const struct symbol *find_symbol(const void *address) {
  const struct symbol *found = NULL;
  pthread_mutex_lock(&lock);
  for (struct module *module = modules; module && !found; module = module->next)
    for (struct registered *each = module->symbols; each && !found; each = each->next)
      if (each->address == address) found = &each->symbol;
  pthread_mutex_unlock(&lock);
  return found;
}

const void *find_stub(const char *name) {
  const void *found = NULL;
  pthread_mutex_lock(&lock);
  for (struct module *module = modules; module && !found; module = module->next)
    for (struct registered *each = module->symbols; each && !found; each = each->next)
      if (strcmp(each->symbol.name, name) == 0) found = each->address;
  pthread_mutex_unlock(&lock);
  return found;
}

/* `<<<...>>>` pushes its configuration, evaluates the arguments, which may launch too, and calls
   the kernel's stub, which pops it. */

enum { MAX_NESTING = 64 };

static _Thread_local struct configuration {
  dim3 grid, block;
  size_t shared_size;
  cudaStream_t stream;
} configurations[MAX_NESTING];

/* It wraps around, as an argument that throws leaves its configuration behind for ever. */
static _Thread_local size_t depth;

EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_size,
                                            cudaStream_t stream) {
  configurations[depth++ % MAX_NESTING] = (struct configuration){grid, block, shared_size, stream};
  return 0;
}

EXPORT cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_size,
                                              cudaStream_t *stream) {
  /* The stub launches whatever this returns, and an empty grid is refused. */
  bool missing = depth == 0;
  struct configuration popped = {0};
  if (!missing) popped = configurations[--depth % MAX_NESTING];
  *grid = popped.grid;
  *block = popped.block;
  *shared_size = popped.shared_size;
  *stream = popped.stream;
  return missing ? cudaErrorMissingConfiguration : cudaSuccess;
}
