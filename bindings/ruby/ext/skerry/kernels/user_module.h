/* The handle inside a Skerry::Module, and the calls that make one and copy its variables. */
#pragma once

#include <ruby.h>

#include "skerry/skerry.h"

/* The class of the objects that own a module's or a kernel's handle. */
extern VALUE handle_class;

/* Raises unless `object` owns a module. The handle lasts as long as the object. */
skr_module module_handle(VALUE object);

/* The C string of a frozen copy, which replaces `*text` and which the caller must keep alive. */
static inline const char* stable_text(VALUE* text) {
  *text = rb_str_new_frozen(StringValue(*text));
  return StringValueCStr(*text);
}

void define_user_module(VALUE native);
