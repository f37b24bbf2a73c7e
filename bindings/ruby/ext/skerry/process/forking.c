#include "process/forking.h"

#include <ruby.h>

#include "arrays/exclusion.h"
#include "base/errors.h"
#include "calls/collector.h"
#include "calls/fork_gate.h"

static VALUE prepare_and_fork(VALUE unused) {
  (void)unused;
  if (has_used_gpu()) {
    collector_run_before_fork();
    ignore_status(skr_prepare_fork()); /* the child reports whatever it then can't read */
  }
  const VALUE child = rb_call_super(0, NULL);
  if (child == INT2FIX(0)) {
    forget_other_threads_calls();
    forget_other_threads_claims();
  }
  return child;
}

static VALUE after_fork(VALUE unused) {
  end_fork();
  return unused;
}

static VALUE process_fork(VALUE process) {
  (void)process;
  begin_fork();
  return rb_ensure(prepare_and_fork, Qnil, after_fork, Qnil);
}

void guard_forks(void) {
  const VALUE hook = rb_module_new();
  rb_define_method(hook, "_fork", process_fork, 0);
  rb_prepend_module(rb_singleton_class(rb_mProcess), hook);
}
