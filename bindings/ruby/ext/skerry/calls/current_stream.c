#include "calls/current_stream.h"

#include "calls/stream_handle.h"

/* 0 until the first `use`, so that programs without streams skip the lookup. */
static ID fiber_key;

static _Thread_local skr_stream last_made_current;

VALUE fiber_stream(void) {
  return fiber_key == 0 ? Qnil : rb_thread_local_aref(rb_thread_current(), fiber_key);
}

void set_fiber_stream(VALUE stream) {
  fiber_key = rb_intern("__skerry_stream__");
  rb_thread_local_aset(rb_thread_current(), fiber_key, stream);
}

skr_stream fiber_stream_handle(void) {
  const VALUE stream = fiber_stream();
  return NIL_P(stream) ? 0 : stream_of(stream)->handle;
}

skr_status make_stream_current(skr_stream stream) {
  if (stream == last_made_current) {
    return SKR_OK;
  }
  const skr_status status = skr_stream_set_current(stream);
  if (status == SKR_OK) {
    last_made_current = stream;
  }
  return status;
}
