#include "gems.h"

#include "abi.h"
#include "imports.h"

static void examine(VALUE owner, VALUE name) {
  if (!RTEST(rb_funcall(numo_api, rb_intern("native?"), 2, owner, name))) {
    return;
  }
  const Imports imports = imports_of_loading_extension();
  if (imports.lacking != NULL) {
    rb_remove_method_id(owner, rb_sym2id(name));
    rb_raise(rb_eLoadError, "%s needs %s of Numo's C API, which Skerry lacks", imports.library,
             imports.lacking);
  }
  if (imports.takes_pointers) {
    rb_funcall(numo_api, rb_intern("scope_pointers"), 2, owner, name);
  }
}

static VALUE method_added(VALUE self, VALUE name) {
  if (is_api_imported()) {
    examine(self, name);
  }
  return rb_call_super(1, &name);
}

static VALUE singleton_method_added(VALUE self, VALUE name) {
  if (is_api_imported()) {
    examine(rb_singleton_class(self), name);
  }
  return rb_call_super(1, &name);
}

void watch_for_gems(void) {
  const VALUE watch = rb_define_module_under(numo_api, "Watch");
  rb_define_private_method(watch, "method_added", method_added, 1);
  rb_define_private_method(watch, "singleton_method_added", singleton_method_added, 1);
  rb_prepend_module(rb_cModule, watch);
}
