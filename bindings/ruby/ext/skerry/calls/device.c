#include "calls/device.h"

#include <ruby/encoding.h>

#include "calls/call.h"

VALUE device_to_ruby(skr_device device) {
  const VALUE name = device == SKR_DEVICE_CPU ? rb_str_new_cstr("cpu")
                                              : rb_sprintf("cuda:%d", device - SKR_DEVICE_CUDA);
  return rb_enc_associate(name, rb_utf8_encoding());
}

typedef struct Search {
  const char* name;
  skr_device device;
} Search;

static skr_status find_device(void* context) {
  Search* search = context;
  return skr_device_find(search->name, &search->device);
}

skr_device device_from_ruby(VALUE name) {
  if (NIL_P(name)) {
    return SKR_DEVICE_DEFAULT;
  }
  VALUE text = SYMBOL_P(name) ? rb_sym2str(name) : name;
  text = rb_str_new_frozen(StringValue(text));
  Search search = {StringValueCStr(text), SKR_DEVICE_DEFAULT};
  call_library(find_device, &search, COST_SLOW);
  RB_GC_GUARD(text);
  return search.device;
}
