/* Repeats launches, with new arguments and grids. */
#include <string.h>

#include "table.h"

static const struct route *find_route(const void *stub, dim3 block, size_t shared_size) {
  const struct route *route = table->routes[((uintptr_t)stub + block.x + shared_size) % ROUTES];
  bool matches = route && route->stub == stub && route->shared_size == shared_size;
  return matches && !memcmp(&route->block, &block, sizeof block) ? route : NULL;
}

static bool passes_guards(const struct route *route, void **arguments) {
  uint64_t taken = table->freed;
  for (size_t i = 0; i < route->guard_count; i++) {
    const struct guard *guard = &route->guards[i];
    uint64_t value = 0;
    if (!arguments || !arguments[guard->parameter]) return false;
    memcpy(&value, arguments[guard->parameter], guard->size);
    if ((value & guard->mask) != guard->bits) return false;
    if (!guard->is_distinct || !value) continue;
    const uint64_t block = block_at(value);
    if (!block || block & taken) return false;
    taken |= block;
  }
  return true;
}

/* Python repeats a launch that is not queued here, and explains what is wrong with it. */
static bool enqueue(const struct route *route, void *queue, dim3 grid, void **arguments) {
  if (grid.x - 1 >= INT_MAX || grid.y - 1 >= UINT16_MAX || grid.z - 1 >= UINT16_MAX) return false;
  for (size_t i = 0; i < route->value_count; i++) {
    const struct value *value = &route->values[i];
    const void *bytes = arguments ? arguments[value->parameter] : NULL;
    if (!bytes || table->set_argument(route->kernel, value->argument, value->size, bytes))
      return false;
  }
  const size_t local[] = {route->work_group.x, route->work_group.y, route->work_group.z};
  const size_t global[] = {grid.x * local[0], grid.y * local[1], grid.z * local[2]};
  return !table->launch(queue, route->kernel, 3, NULL, global, local, NO_EVENTS);
}

size_t run_steps(const struct step *steps, size_t count, void *queue) {
  size_t i = 0;
  while (i < count && enqueue(steps[i].route, queue, steps[i].grid, steps[i].arguments)) i++;
  return i;
}

bool shortcut_cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                               size_t shared_size, cudaStream_t stream) {
  if (!claim()) return false;
  struct lane *lane = open_lane(stream);
  const struct route *route = find_route(stub, block, shared_size);
  const bool queued = lane && route && passes_guards(route, arguments) &&
                      enqueue(route, lane->queue, grid, arguments);
  if (queued) note_command(lane);
  return unclaim(queued);
}
