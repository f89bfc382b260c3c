/* Who may use the table, and the shortcuts that only wait. */
#include "table.h"

enum { MOST_COMMANDS = 2048 };

struct table *table;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned threads_in_python;

void use_shortcuts(void *address) {
  table = address;
  table->run = run_steps;
  table->find_stub = find_stub;
}

char enter_python(void) {
  pthread_mutex_lock(&lock);
  threads_in_python++;
  pthread_mutex_unlock(&lock);
  return 0;
}

void leave_python(char *unused) {
  (void)unused;
  pthread_mutex_lock(&lock);
  threads_in_python--;
  pthread_mutex_unlock(&lock);
}

bool claim(void) {
  if (!is_ordinary_call()) return false;
  pthread_mutex_lock(&lock);
  return (!threads_in_python && pthread_equal(table->owner, pthread_self())) || unclaim(false);
}

bool unclaim(bool result) {
  pthread_mutex_unlock(&lock);
  return result;
}

struct lane *open_lane(cudaStream_t stream) {
  for (int i = 0; table->open >> i; i++)
    if (table->open >> i & 1 && table->lanes[i].handle == stream)
      return table->lanes[i].commands < MOST_COMMANDS ? &table->lanes[i] : NULL;
  return NULL;
}

static unsigned bit_of(const struct lane *lane) { return 1u << (lane - table->lanes); }

void note_command(struct lane *lane) {
  lane->commands++;
  table->used |= bit_of(lane);
  table->busy |= bit_of(lane);
  table->open &= ~lane->ordered_with;
  if (table->needs_flush) table->flush(lane->queue);
}

/* A thread that queues more meanwhile takes the table over. */
static bool finish(unsigned lanes) {
  if (!table->may_wait) return unclaim(false);
  if (!lanes) return true;
  void *queues[LANES];
  int count = 0;
  for (int i = 0; lanes >> i; i++)
    if (lanes >> i & 1) queues[count++] = table->lanes[i].queue;
  table->waiters++;
  bool finished = unclaim(true);
  while (count--) finished &= table->finish(queues[count]) == 0;
  table->waiters--;
  if (!finished || !claim()) return false;
  table->busy &= ~lanes;
  return true;
}

bool finish_device(void) { return finish(table->busy); }

bool finish_lane(const struct lane *lane) { return finish(bit_of(lane)); }

bool shortcut_cudaDeviceSynchronize(void) { return claim() && finish_device() && unclaim(true); }

bool shortcut_cudaThreadSynchronize(void) { return shortcut_cudaDeviceSynchronize(); }

bool shortcut_cudaStreamSynchronize(cudaStream_t stream) {
  if (!claim()) return false;
  const struct lane *lane = open_lane(stream);
  return lane ? finish_lane(lane) && unclaim(true) : unclaim(false);
}
