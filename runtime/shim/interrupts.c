/* Keeps Ctrl-C from Python while it works for us. It would raise KeyboardInterrupt at any point of
   the runtime, and no C caller could pass that on. */
#include <signal.h>

#include "shim.h"

static struct sigaction own_action; /* the program's */
static volatile sig_atomic_t holding, arrived;

static void on_interrupt(int number) {
  arrived = holding && own_action.sa_handler != SIG_DFL;
  if (arrived) return;
  sigaction(number, &own_action, NULL);
  raise(number);
}

void hold_interrupts(void) {
  struct sigaction action;
  sigaction(SIGINT, NULL, &action);
  if (action.sa_handler != on_interrupt) own_action = action;
  holding = true;
  sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART}, NULL);
}

void release_interrupts(void) {
  sigaction(SIGINT, &own_action, NULL);
  holding = false;
  if (!arrived) return;
  arrived = false;
  raise(SIGINT);
}
