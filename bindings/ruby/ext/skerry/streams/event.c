#include "streams/event.h"

#include "base/errors.h"
#include "calls/call.h"

static VALUE event_class;

static void event_free(void* pointer) {
  const skr_event handle = *(skr_event*)pointer;
  if (handle != 0) {
    ignore_status(skr_event_release(handle));
  }
  ruby_xfree(pointer);
}

static const rb_data_type_t event_type = {
    .wrap_struct_name = "Skerry::Event",
    .function = {.dfree = event_free},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED,
};

static skr_event* event_of(VALUE object) { return rb_check_typeddata(object, &event_type); }

typedef struct OnStream {
  skr_stream stream;
  skr_event* event;
} OnStream;

static skr_status record(void* context) {
  const OnStream* request = context;
  return skr_event_record(request->stream, request->event);
}

VALUE event_record(skr_stream stream) {
  const VALUE object = rb_data_typed_object_zalloc(0, sizeof(skr_event), &event_type);
  OnStream request = {stream, RTYPEDDATA_DATA(object)};
  call_library(record, &request, (Cost){0});
  return rb_obj_reveal(object, event_class);
}

static skr_status enqueue_wait(void* context) {
  const OnStream* request = context;
  return skr_stream_wait(request->stream, *request->event);
}

void event_enqueue_wait(VALUE event, skr_stream stream, bool blocks) {
  OnStream request = {stream, event_of(event)};
  call_library(enqueue_wait, &request, (Cost){.slow = blocks});
}

static VALUE event_is_done(VALUE self) {
  int32_t done = 0;
  check_status(skr_event_done(*event_of(self), &done));
  return done != 0 ? Qtrue : Qfalse;
}

static skr_status synchronize(void* event) { return skr_event_synchronize(*(skr_event*)event); }

static VALUE event_synchronize(VALUE self) {
  call_library(synchronize, event_of(self), COST_SLOW);
  return self;
}

typedef struct Interval {
  skr_event start;
  skr_event end;
  double seconds;
} Interval;

static skr_status measure(void* context) {
  Interval* interval = context;
  return skr_event_elapsed(interval->start, interval->end, &interval->seconds);
}

static VALUE event_seconds_since(VALUE self, VALUE start) {
  Interval interval = {*event_of(start), *event_of(self), 0};
  call_library(measure, &interval, COST_SLOW);
  return DBL2NUM(interval.seconds);
}

void define_event(VALUE skerry) {
  event_class = rb_define_class_under(skerry, "Event", rb_cObject);
  rb_undef_alloc_func(event_class);
  rb_undef_method(rb_singleton_class(event_class), "new");
  rb_define_method(event_class, "done?", event_is_done, 0);
  rb_define_method(event_class, "synchronize", event_synchronize, 0);
  rb_define_method(event_class, "seconds_since", event_seconds_since, 1);
}
