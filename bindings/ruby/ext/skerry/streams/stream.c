#include "streams/stream.h"

#include "base/errors.h"
#include "calls/current_stream.h"
#include "calls/device.h"
#include "calls/stream_handle.h"
#include "streams/event.h"

static VALUE stream_class;

typedef struct Making {
  StreamMaker maker;
  const void* context;
  Stream* stream;
} Making;

static skr_status make_and_describe(void* context) {
  const Making* making = context;
  Stream* stream = making->stream;
  stream_release(stream); /* from an attempt that failed halfway */
  stream->info.size = sizeof stream->info;
  const skr_status status = making->maker(making->context, &stream->handle);
  return status == SKR_OK ? skr_stream_describe(stream->handle, &stream->info) : status;
}

VALUE stream_make(VALUE ruby_class, StreamMaker maker, const void* context, Cost cost) {
  const VALUE object = stream_allocate();
  Making making = {maker, context, RTYPEDDATA_DATA(object)};
  call_library(make_and_describe, &making, cost);
  return rb_obj_reveal(object, NIL_P(ruby_class) ? stream_class : ruby_class);
}

typedef struct Origin {
  skr_device device;
  void* native;
} Origin;

static skr_status make_new(const void* origin, skr_stream* stream) {
  return skr_stream_create(((const Origin*)origin)->device, stream);
}

static skr_status make_per_thread(const void* origin, skr_stream* stream) {
  return skr_stream_per_thread(((const Origin*)origin)->device, stream);
}

static skr_status make_wrapper(const void* context, skr_stream* stream) {
  const Origin* origin = context;
  return skr_stream_wrap(origin->device, origin->native, stream);
}

/* Outside any `use` block, C code on this thread may still have set one. */
static skr_status make_current(const void* context, skr_stream* stream) {
  (void)context;
  const skr_status status = skr_stream_get_current(stream);
  return status == SKR_OK && *stream == 0 ? skr_stream_wrap(SKR_DEVICE_DEFAULT, NULL, stream)
                                          : status;
}

static VALUE make_on_device(VALUE ruby_class, StreamMaker maker, void* native, VALUE keywords) {
  const ID name = rb_intern("device");
  VALUE device = Qundef;
  rb_get_kwargs(keywords, &name, 0, 1, &device);
  const Origin origin = {device_from_ruby(device == Qundef ? Qnil : device), native};
  return stream_make(ruby_class, maker, &origin, COST_SLOW);
}

static VALUE only_keywords(int argc, const VALUE* argv) {
  VALUE keywords = Qnil;
  rb_scan_args(argc, argv, "0:", &keywords);
  return keywords;
}

static VALUE stream_s_new(int argc, VALUE* argv, VALUE self) {
  return make_on_device(self, make_new, NULL, only_keywords(argc, argv));
}

static VALUE stream_s_default(int argc, VALUE* argv, VALUE self) {
  return make_on_device(self, make_wrapper, NULL, only_keywords(argc, argv));
}

static VALUE stream_s_per_thread(int argc, VALUE* argv, VALUE self) {
  return make_on_device(self, make_per_thread, NULL, only_keywords(argc, argv));
}

static VALUE stream_s_wrap(int argc, VALUE* argv, VALUE self) {
  VALUE address = Qnil;
  VALUE keywords = Qnil;
  rb_scan_args(argc, argv, "1:", &address, &keywords);
  if (!RB_INTEGER_TYPE_P(address)) {
    rb_raise(rb_eTypeError, "a stream's address must be an Integer, not %" PRIsVALUE,
             rb_obj_class(address));
  }
  uintptr_t native = 0;
  const int sign =
      rb_integer_pack(address, &native, 1, sizeof native, 0, INTEGER_PACK_NATIVE_BYTE_ORDER);
  if (sign != 0 && sign != 1) {
    rb_raise(rb_eArgError, "%" PRIsVALUE " is not an address", address);
  }
  return make_on_device(self, make_wrapper, (void*)native, keywords);
}

static VALUE stream_s_current(VALUE self) {
  return fiber_stream_handle() != 0 ? fiber_stream()
                                    : stream_make(self, make_current, NULL, COST_SLOW);
}

/* The library is told at once, for the sake of C code that the block calls. */
static VALUE switch_to(VALUE stream) {
  set_fiber_stream(stream);
  check_status(make_stream_current(fiber_stream_handle()));
  return stream;
}

static VALUE yield_on(VALUE stream) { return rb_yield(switch_to(stream)); }

static VALUE stream_use(VALUE self) {
  rb_need_block();
  open_stream_of(self);
  return rb_ensure(yield_on, self, switch_to, fiber_stream());
}

static skr_status synchronize(void* handle) { return skr_stream_synchronize(*(skr_stream*)handle); }

static VALUE stream_synchronize(VALUE self) {
  skr_stream handle = stream_handle(self);
  call_library(synchronize, &handle, COST_SLOW);
  return self;
}

static VALUE stream_record(VALUE self) { return event_record(stream_handle(self)); }

static VALUE stream_wait(VALUE self, VALUE event) {
  /* A CPU stream has no queue in which to wait, so the caller does. */
  const Stream* stream = open_stream_of(self);
  event_enqueue_wait(event, stream->handle, stream->info.device == SKR_DEVICE_CPU);
  return self;
}

static VALUE stream_close(VALUE self) {
  stream_release(stream_of(self));
  return Qnil;
}

static VALUE stream_id(VALUE self) { return ULL2NUM(stream_of(self)->info.id); }
static VALUE stream_device(VALUE self) { return device_to_ruby(stream_of(self)->info.device); }
static VALUE stream_to_i(VALUE self) {
  return ULL2NUM((uintptr_t)open_stream_of(self)->info.native);
}

void define_stream(VALUE skerry) {
  stream_class = rb_define_class_under(skerry, "Stream", rb_cObject);
  rb_undef_alloc_func(stream_class);
  rb_define_singleton_method(stream_class, "new", stream_s_new, -1);
  rb_define_singleton_method(stream_class, "default", stream_s_default, -1);
  rb_define_singleton_method(stream_class, "per_thread", stream_s_per_thread, -1);
  rb_define_singleton_method(stream_class, "wrap", stream_s_wrap, -1);
  rb_define_singleton_method(stream_class, "current", stream_s_current, 0);
  rb_define_method(stream_class, "use", stream_use, 0);
  rb_define_method(stream_class, "synchronize", stream_synchronize, 0);
  rb_define_method(stream_class, "record", stream_record, 0);
  rb_define_method(stream_class, "wait", stream_wait, 1);
  rb_define_method(stream_class, "close", stream_close, 0);
  rb_define_method(stream_class, "id", stream_id, 0);
  rb_define_method(stream_class, "device", stream_device, 0);
  rb_define_method(stream_class, "to_i", stream_to_i, 0);
}
