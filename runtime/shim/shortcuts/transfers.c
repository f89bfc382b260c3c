/* Repeats copies and fills that have the same arguments as an earlier one. */
#include <string.h>

#include "table.h"

static struct transfer find_transfer(struct transfer call) {
  for (const struct transfer *each = table->transfers; each < table->transfers + TRANSFERS; each++)
    if (each->target == call.target && each->source == call.source && each->size == call.size &&
        each->detail == call.detail && each->is_asynchronous == call.is_asynchronous) {
      const void *on_device = each->operation == READ ? call.source : call.target;
      return table->freed && table->freed & block_at((uintptr_t)on_device) ? call : *each;
    }
  return call;
}

static int fill(const struct transfer *it, void *queue) {
  static const char zeros[256]; /* On NVIDIA a short write takes half as long as a fill. */
  if (!it->detail && it->size <= sizeof zeros)
    return table->write(queue, it->buffer, false, it->offset, it->size, zeros, NO_EVENTS);
  char pattern[16];
  memset(pattern, it->detail, sizeof pattern);
  const size_t unit = (it->offset | it->size) % sizeof pattern ? 1 : sizeof pattern;
  return table->fill(queue, it->buffer, pattern, unit, it->offset, it->size, NO_EVENTS);
}

static int enqueue(const struct transfer *it, void *queue) {
  switch (it->operation) {
    case READ:
      return table->read(queue, it->buffer, it->waits, it->offset, it->size, (void *)it->target, NO_EVENTS);
    case WRITE: /* Even a blocking write may return before the data has arrived. */
      return table->write(queue, it->buffer, it->waits, it->offset, it->size, it->source, NO_EVENTS) ||
             (it->waits && table->finish(queue));
    default:
      return fill(it, queue);
  }
}

static bool repeat(const void *target, const void *source, size_t size, int detail,
                   bool is_asynchronous, cudaStream_t stream) {
  if (!claim()) return false;
  struct lane *lane = open_lane(stream);
  const struct transfer found = find_transfer((struct transfer){
      target, source, size, detail, is_asynchronous, .operation = NOTHING});
  if (!lane || found.operation == NOTHING || (found.waits && !table->may_wait)) return unclaim(false);
  void *queue = lane->queue;
  if (!found.waits) {
    const bool queued = !enqueue(&found, queue);
    if (queued) note_command(lane);
    return unclaim(queued);
  }
  table->waiters++;
  const bool arrived = unclaim(true) && !enqueue(&found, queue);
  table->waiters--;
  return arrived;
}

bool shortcut_cudaMemcpy(void *target, const void *source, size_t size, enum cudaMemcpyKind kind) {
  return source && repeat(target, source, size, kind, false, NULL);
}

bool shortcut_cudaMemcpyAsync(void *target, const void *source, size_t size,
                              enum cudaMemcpyKind kind, cudaStream_t stream) {
  return source && repeat(target, source, size, kind, true, stream);
}

bool shortcut_cudaMemset(void *target, int value, size_t size) {
  return shortcut_cudaMemsetAsync(target, value, size, NULL);
}

bool shortcut_cudaMemsetAsync(void *target, int value, size_t size, cudaStream_t stream) {
  return repeat(target, NULL, size, value, true, stream);
}
