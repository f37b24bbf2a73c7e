#include "process/naming.h"

static VALUE native_rename(VALUE native, VALUE module, VALUE parent, VALUE name) {
  (void)native;
  rb_set_class_path(module, parent, StringValueCStr(name));
  return module;
}

void define_naming(VALUE native) { rb_define_singleton_method(native, "rename", native_rename, 3); }
