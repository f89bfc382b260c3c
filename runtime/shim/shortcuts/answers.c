/* Remembers the answers to queries, which libraries such as Thrust repeat before every launch. */
#include <string.h>

#include "table.h"

enum { ANSWERS = 127 };

static struct answer {
  uint64_t epoch;
  struct question question;
  char bytes[sizeof(struct cudaFuncAttributes)];
} answers[ANSWERS];

static struct answer *slot(const struct question *question) {
  uintptr_t hash = (uintptr_t)question->entry;
  for (int i = 0; i < 4; i++) hash = hash * 31 + question->arguments[i];
  return &answers[hash % ANSWERS];
}

bool recall(const struct question *question, void *result, size_t size) {
  if (!result || !claim()) return false;
  const struct answer *answer = slot(question);
  const bool is_known =
      answer->epoch == table->epoch && !memcmp(&answer->question, question, sizeof *question);
  if (is_known) memcpy(result, answer->bytes, size);
  return unclaim(is_known);
}

void remember(const struct question *question, const void *result, size_t size) {
  struct answer *answer = slot(question);
  if (size > sizeof answer->bytes || !claim()) return;
  answer->epoch = table->epoch;
  answer->question = *question;
  memcpy(answer->bytes, result, size);
  unclaim(true);
}
