#include "forking.h"

#include <ruby.h>
#include <stdatomic.h>
#include <unistd.h>

#include "collector.h"
#include "errors.h"
#include "exclusion.h"
#include "waiting.h"

static atomic_int unlocked_calls;
static atomic_int forks;

bool begin_unlocked_call(void) {
  ++unlocked_calls;
  if (forks == 0) {
    return true;
  }
  --unlocked_calls;
  return false;
}

void end_unlocked_call(void) { --unlocked_calls; }

static VALUE fork_when_quiet(VALUE unused) {
  (void)unused;
  while (unlocked_calls > 0) {
    (void)usleep(100);
  }
  if (has_used_gpu()) {
    collector_run_before_fork();
    ignore_status(skr_prepare_fork()); /* the child reports whatever it then can't read */
  }
  const VALUE child = rb_call_super(0, NULL);
  if (child == INT2FIX(0)) { /* the other threads are gone, with whatever they had counted */
    unlocked_calls = 0;
    forks = 1;
    forget_other_threads_claims();
  }
  return child;
}

static VALUE end_fork(VALUE unused) {
  --forks;
  return unused;
}

static VALUE process_fork(VALUE process) {
  (void)process;
  ++forks;
  return rb_ensure(fork_when_quiet, Qnil, end_fork, Qnil);
}

void guard_forks(void) {
  const VALUE hook = rb_module_new();
  rb_define_method(hook, "_fork", process_fork, 0);
  rb_prepend_module(rb_singleton_class(rb_mProcess), hook);
}
