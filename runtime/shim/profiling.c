/* Writes the records for `cocl profile` that do not come from Python: NVTX's, and the runtime's
   start. cocl.runtime.profiling explains the file. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "shim.h"

enum { LONGEST_NAME = 1024, COUNTED_DOMAINS = 64 };

/* A string as JSON has it between quotes. A longer one is cut short. */
struct text {
  char json[LONGEST_NAME + 16];
};

/* What the handle of a domain or of a registered string points to. */
struct name {
  unsigned index; /* of a domain; the default one has 0 */
  struct name *next;
  char json[];
};

EXPORT cocl_nvtx_listener_t cocl_nvtx_listener;

static int file = -1;
static pthread_once_t opening = PTHREAD_ONCE_INIT;

/* Adds a byte of UTF-8 or a wide character, and returns the new end. */
static char *append(char *end, unsigned code, bool is_wide) {
  if (code > 0xFFFF)
    return append(append(end, 0xD7C0 + (code >> 10 & 0x7FF), true), 0xDC00 + (code & 0x3FF), true);
  const bool is_plain = code >= ' ' && code != '"' && code != '\\' && (code < 0x80 || !is_wide);
  return end + sprintf(end, is_plain ? "%c" : "\\u%04x", code);
}

static struct text quote(int type, const void *message) {
  struct text text;
  char *end = text.json;
  *end = '\0';
  if (message && type == NVTX_MESSAGE_TYPE_REGISTERED)
    strcpy(end, ((const struct name *)message)->json);
  const bool is_wide = type == COCL_NVTX_W;
  if (!message || !(is_wide || type == COCL_NVTX_A)) return text;
  for (size_t i = 0; end < text.json + LONGEST_NAME; i++) {
    const unsigned code = is_wide ? ((const wchar_t *)message)[i] : ((const uint8_t *)message)[i];
    if (!code) break;
    end = append(end, code, is_wide);
  }
  return text;
}

uint64_t monotonic_time(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void complain(void) {
  static atomic_flag has_complained = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&has_complained))
    fprintf(stderr, "cocl: the profile is incomplete: %m\n");
}

__attribute__((format(printf, 2, 3))) static void record(const char *kind, const char *fields, ...) {
  char line[3 * sizeof(struct text)];
  char *end = line + sprintf(line, "{\"kind\":\"%s\",\"pid\":%d,\"tid\":%ld,\"time\":%" PRIu64 ",",
                             kind, getpid(), syscall(SYS_gettid), monotonic_time());
  va_list values;
  va_start(values, fields);
  end = stpcpy(end + vsprintf(end, fields, values), "}\n");
  va_end(values);
  if (file >= 0 && write(file, line, end - line) < 0) complain();
}

static void open_file(void) {
  const char *path = secure_getenv("COCL_PROFILE_RECORDS");
  if (!path || !*path) return;
  if ((file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC)) < 0) complain();
  const char *rank = getenv("OMPI_COMM_WORLD_RANK") ?: getenv("PMI_RANK");
  record("process", "\"name\":\"%s%s%s\"",
         quote(COCL_NVTX_A, program_invocation_short_name).json, rank ? ", rank " : "",
         quote(COCL_NVTX_A, rank).json);
}

void record_start(uint64_t since) {
  pthread_once(&opening, open_file);
  record("preparation", "\"name\":\"start of the runtime\",\"start\":%" PRIu64, since);
}

/* It lasts for ever. */
static struct name *new_name(const char *json) {
  struct name *name = calloc(1, sizeof *name + strlen(json) + 1);
  if (name) strcpy(name->json, json);
  return name;
}

/* Equal names mean the same domain. */
static const struct name *domain_named(const char *json) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static struct name *domains;
  pthread_mutex_lock(&lock);
  struct name **link = &domains;
  unsigned index = 1;
  for (; *link && strcmp((*link)->json, json); link = &(*link)->next) index++;
  if (!*link && (*link = new_name(json))) (*link)->index = index;
  pthread_mutex_unlock(&lock);
  return *link;
}

static int64_t take_call(enum cocl_nvtx_action action, const void *handle, uint64_t number, int type,
                      const void *message) {
  static _Atomic uint64_t ranges;
  static _Thread_local int depths[COUNTED_DOMAINS];
  const struct name *domain = handle;
  int *depth = &depths[(domain ? domain->index : 0) % COUNTED_DOMAINS];
  nvtxEventAttributes_t event = {.messageType = type, .message.ascii = message};
  if (type == COCL_NVTX_EX && message) event = *(const nvtxEventAttributes_t *)message;
  const struct text text = quote(event.messageType, event.message.ascii);

  int64_t result = 0;
  switch (action) {
    case COCL_NVTX_DOMAIN:
      return (intptr_t)domain_named(text.json);
    case COCL_NVTX_STRING:
      return (intptr_t)new_name(text.json);
    case COCL_NVTX_PUSH:
      result = (*depth)++;
      break;
    case COCL_NVTX_POP:
      if (!*depth) return -1;
      result = --*depth;
      break;
    case COCL_NVTX_START:
      result = number = ++ranges;
      break;
    default:
      break;
  }
  static const char *const kinds[] = {
      [COCL_NVTX_MARK] = "mark",
      [COCL_NVTX_PUSH] = "push",
      [COCL_NVTX_POP] = "pop",
      [COCL_NVTX_START] = "range_start",
      [COCL_NVTX_END] = "range_end",
      [COCL_NVTX_NAME_CATEGORY] = "category_name",
      [COCL_NVTX_NAME_THREAD] = "thread_name",
      [COCL_NVTX_NAME_DEVICE] = "device_name",
      [COCL_NVTX_NAME_STREAM] = "stream_name",
  };
  const int error = errno;
  pthread_once(&opening, open_file);
  record(kinds[action],
         "\"name\":\"%s\",\"domain\":\"%s\",\"number\":%" PRIu64 ",\"category\":%" PRIu32
         ",\"payload\":[%" PRId32 ",%" PRIu64 "]",
         text.json, domain ? domain->json : "", number, event.category, event.payloadType,
         event.payload.ullValue);
  errno = error;
  return result;
}

__attribute__((constructor)) static void start_listening(void) {
  if (secure_getenv("COCL_PROFILE_RECORDS")) cocl_nvtx_listener = take_call;
}
