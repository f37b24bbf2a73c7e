#include "calls/fork_gate.h"

#include <stdatomic.h>
#include <unistd.h>

static atomic_int unlocked_calls;
static atomic_int forks;
static _Thread_local bool is_forking;

bool begin_unlocked_call(void) {
  ++unlocked_calls;
  if (forks == 0) {
    return true;
  }
  --unlocked_calls;
  return false;
}

void end_unlocked_call(void) { --unlocked_calls; }

void begin_fork(void) {
  is_forking = true;
  ++forks;
  while (unlocked_calls > 0) {
    (void)usleep(100);
  }
}

void end_fork(void) {
  --forks;
  is_forking = false;
}

bool is_forking_thread(void) { return is_forking; }

void forget_other_threads_calls(void) {
  unlocked_calls = 0;
  forks = 1;
}
