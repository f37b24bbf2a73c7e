#include "calls/stream_handle.h"

#include "base/errors.h"

void stream_release(Stream* stream) {
  if (stream->handle != 0) {
    ignore_status(skr_stream_release(stream->handle));
    stream->handle = 0;
  }
}

static void stream_free(void* stream) {
  stream_release(stream);
  ruby_xfree(stream);
}

static const rb_data_type_t stream_type = {
    .wrap_struct_name = "Skerry::Stream",
    .function = {.dfree = stream_free},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED,
};

VALUE stream_allocate(void) { return rb_data_typed_object_zalloc(0, sizeof(Stream), &stream_type); }

Stream* stream_of(VALUE object) { return rb_check_typeddata(object, &stream_type); }

const Stream* open_stream_of(VALUE object) {
  const Stream* stream = stream_of(object);
  if (stream->handle == 0) {
    rb_raise(skerry_error, "%+" PRIsVALUE " is closed", object);
  }
  return stream;
}
