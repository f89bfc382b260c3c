/* The calls that libcocl repeats without entering Python. cocl.runtime.shortcuts decides which, and
   says so in a table, which stays as it is while no thread is in Python.
   The layouts of these structs are known to cocl.runtime.shortcuts.table. */
#ifndef COCL_SHORTCUTS_TABLE_H
#define COCL_SHORTCUTS_TABLE_H

#include <pthread.h>
#include <stdint.h>

#include "shim.h"

enum { ROUTES = 1021, LANES = 16, TRANSFERS = 16, BLOCKS = 64, REPEATS = 1021 };

struct value {
  unsigned argument, parameter;
  size_t size;
};

/* What a specialised kernel assumes of a parameter. */
struct guard {
  unsigned parameter, size;
  uint64_t mask, bits;
  bool is_distinct; /* it points into another block than each other such parameter, or is null */
};

/* A plan: how to launch one kernel with one shape of block. */
struct route {
  const void *stub;
  dim3 block, work_group;
  size_t shared_size;
  void *kernel;
  const struct value *values;
  size_t value_count;
  const struct guard *guards;
  size_t guard_count;
};

/* One launch of a graph. */
struct step {
  const struct route *route;
  void **arguments;
  dim3 grid;
};

/* What a call has read in the host's memory. */
struct scalar {
  const void *address;
  size_t size;
  const char *bytes;
};

/* A call of a library, and the one launch that it comes to. */
struct repeat {
  const char *name;
  const uint64_t *arguments;
  const struct scalar *scalars;
  size_t scalar_count;
  const struct step *steps;
  size_t step_count;
  struct result {
    void *target; /* if not null, the call waits, and then copies this much */
    const void *source;
    size_t size;
  } result;
  cudaStream_t stream;
  uint64_t epoch;
};

/* A call that copies or fills, and what it comes to. */
struct transfer {
  const void *target, *source; /* a fill has no source */
  size_t size;
  int detail; /* the kind of a copy, or the value of a fill */
  bool is_asynchronous;
  bool waits; /* the call returns only when the data has arrived */
  enum { NOTHING, READ, WRITE, FILL } operation;
  void *buffer;
  size_t offset;
};

/* An allocation by cudaMalloc that was made or used lately. An empty slot has the size 0. */
struct block {
  uintptr_t address;
  size_t size;
};

/* A stream whose next command has nothing to wait for in other streams. */
struct lane {
  cudaStream_t handle;
  void *queue;
  unsigned ordered_with; /* the lanes that have something to wait for after a command in this one */
  unsigned commands;     /* that Python has yet to hear of */
};

/* The last three parameters of an OpenCL command, and their arguments for one with no events. */
#define EVENTS unsigned count, void *wait_for, void *event
#define NO_EVENTS 0, NULL, NULL

extern struct table {
  int (*set_argument)(void *kernel, unsigned index, size_t size, const void *value);
  int (*launch)(void *queue, void *kernel, unsigned dimensions, const size_t *offset,
                const size_t *global, const size_t *local, EVENTS);
  int (*read)(void *queue, void *buffer, unsigned blocks, size_t at, size_t size, void *, EVENTS);
  int (*write)(void *queue, void *buffer, unsigned blocks, size_t at, size_t size, const void *, EVENTS);
  int (*fill)(void *queue, void *buffer, const void *pattern, size_t unit, size_t at, size_t size, EVENTS);
  int (*flush)(void *queue), (*finish)(void *queue);
  /* These two are for Python to call. */
  size_t (*run)(const struct step *steps, size_t count, void *queue);
  const void *(*find_stub)(const char *name);
  pthread_t owner;   /* the one thread that may take a shortcut */
  uint64_t epoch;    /* changes with the answer to any query, or the meaning of a repeat */
  uint64_t freed;    /* a bit for each block that Python has yet to hear is free */
  unsigned open;     /* a bit for each lane, as are the next two */
  unsigned used;     /* with commands that Python has yet to hear of */
  unsigned busy;     /* with work that may not have ended */
  unsigned may_wait; /* the device has no other work, and its end needs no action */
  unsigned needs_flush;
  _Atomic unsigned waiters; /* threads that use a lane's queue without the lock */
  struct lane lanes[LANES];
  struct transfer transfers[TRANSFERS];
  struct block blocks[BLOCKS];
  const struct route *routes[ROUTES];
  const struct repeat *repeats[REPEATS];
} *table;

/* table.c */

/* Takes the table's lock if this thread may use the table. All that follows needs the lock. */
bool claim(void);
/* Gives up the lock, and returns its argument. */
bool unclaim(bool result);
/* The stream's lane, if it can take a command. */
struct lane *open_lane(cudaStream_t stream);
void note_command(struct lane *lane);
/* These wait for work, and meanwhile give up the lock. If they fail, that stays so. */
bool finish_device(void);
bool finish_lane(const struct lane *lane);

/* blocks.c */

/* The bit of the block that the address lies in or ends, or 0. */
uint64_t block_at(uintptr_t address);

/* launches.c */

/* Returns how many were queued. */
size_t run_steps(const struct step *steps, size_t count, void *queue);

#endif
