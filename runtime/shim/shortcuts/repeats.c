/* Repeats a library's call that came to a launch or two, if its arguments and scalars are as before. */
#include <string.h>

#include "table.h"

static const struct repeat *find(const char *name, const uint64_t *arguments, size_t count) {
  uint64_t hash = 0;
  for (size_t i = 0; i < count; i++) hash = hash * 31 + arguments[i];
  const struct repeat *repeat = table->repeats[hash % REPEATS];
  if (!repeat || repeat->epoch != table->epoch || strcmp(repeat->name, name)) return NULL;
  if (memcmp(repeat->arguments, arguments, count * sizeof *arguments)) return NULL;
  for (size_t i = 0; i < repeat->scalar_count; i++) {
    const struct scalar *scalar = &repeat->scalars[i];
    if (memcmp(scalar->address, scalar->bytes, scalar->size)) return NULL;
  }
  return repeat;
}

bool repeat_call(const char *name, const uint64_t *arguments, size_t count) {
  if (!claim()) return false;
  const struct repeat *repeat = find(name, arguments, count);
  struct lane *lane = repeat ? open_lane(repeat->stream) : NULL;
  if (!lane || (repeat->result.target && !table->may_wait)) return unclaim(false);
  /* Only the last launch writes what the program can see, so Python can start again. */
  const size_t queued = run_steps(repeat->steps, repeat->step_count, lane->queue);
  if (queued) note_command(lane);
  const struct result result = repeat->result;
  if (queued < repeat->step_count || !result.target) return unclaim(queued == repeat->step_count);
  if (!finish_lane(lane)) return false;
  memcpy(result.target, result.source, result.size);
  return unclaim(true);
}
