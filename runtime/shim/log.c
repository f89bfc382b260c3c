/* The log's lines for the calls that never reach Python, in the form of cocl.runtime.call_log. */
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim.h"

bool logs_calls;

__attribute__((constructor)) static void read_log_level(void) {
  const char *level = getenv("COCL_LOG");
  logs_calls = level && strcasecmp(level, "debug") == 0;
}

void log_result(const char *function, const char *result) {
  const long thread = syscall(SYS_gettid);
  if (thread == getpid())
    fprintf(stderr, "cocl: <- %s = %s\n", function, result);
  else
    fprintf(stderr, "cocl: [thread %ld] <- %s = %s\n", thread, function, result);
}
