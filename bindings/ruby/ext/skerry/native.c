/* The extension's entry point. It starts no device, so `require` works whatever the settings. */
#include "convolution.h"
#include "creation.h"
#include "elementwise.h"
#include "errors.h"
#include "event.h"
#include "narray.h"
#include "preview.h"
#include "reading.h"
#include "runtime.h"
#include "stream.h"

RUBY_FUNC_EXPORTED void Init_native(void) {
  const VALUE skerry = rb_define_module("Skerry");
  const VALUE narray = define_narray(skerry);
  define_errors(skerry, narray);
  define_runtime(skerry);
  define_creation(narray);
  define_reading(narray);
  define_preview(narray);
  define_elementwise(skerry, narray);
  define_convolution(narray);
  define_stream(skerry);
  define_event(skerry);
}
