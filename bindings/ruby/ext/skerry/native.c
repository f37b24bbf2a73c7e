/* The extension's entry point. It starts no device, so `require` works whatever the settings.
 *
 * What programs call in their inner loops is defined here. The rest is written in Ruby, over the
 * functions of the private module Skerry::Native, which follow the C ABI and not Numo. */
#include "convolution.h"
#include "creation.h"
#include "custom.h"
#include "device_symbol.h"
#include "elementwise.h"
#include "errors.h"
#include "event.h"
#include "exclusion.h"
#include "explanation.h"
#include "forking.h"
#include "gathering.h"
#include "indexing.h"
#include "launch.h"
#include "mutation.h"
#include "naming.h"
#include "narray.h"
#include "npy.h"
#include "padding.h"
#include "promotion.h"
#include "properties.h"
#include "reading.h"
#include "reduction.h"
#include "rules.h"
#include "runtime.h"
#include "stream.h"
#include "tally.h"
#include "user_module.h"
#include "views.h"

RUBY_FUNC_EXPORTED void Init_native(void) {
  const VALUE skerry = rb_define_module("Skerry");
  const VALUE narray = define_narray(skerry);
  const VALUE native = rb_define_module_under(skerry, "Native");
  rb_funcall(skerry, rb_intern("private_constant"), 1, ID2SYM(rb_intern("Native")));
  define_errors(skerry, narray);
  define_runtime(skerry);
  define_properties(narray, native);
  define_promotion(native);
  define_creation(narray);
  define_rules(native);
  define_reading(narray);
  define_npy(narray);
  define_views(native);
  define_indexing(skerry, narray);
  define_gathering(native);
  define_elementwise(skerry, narray, native);
  define_exclusion(native);
  define_mutation(narray, native);
  define_reduction(native);
  define_tally(native);
  define_naming(native);
  define_padding(native);
  define_convolution(narray);
  define_explanation(skerry, narray);
  define_stream(skerry);
  define_event(skerry);
  define_user_module(native);
  define_launch(native);
  define_device_symbol(native);
  define_custom(native);
  guard_forks();
}
