/* The extension's entry point. It starts no device, so `require` works whatever the settings.
 *
 * What programs call in their inner loops is defined here. The rest is written in Ruby, over the
 * functions of the private module Skerry::Native, which follow the C ABI and not Numo. */
#include "arrays/exclusion.h"
#include "arrays/explanation.h"
#include "arrays/mutation.h"
#include "arrays/narray.h"
#include "arrays/properties.h"
#include "arrays/views.h"
#include "base/errors.h"
#include "calls/collector.h"
#include "calls/interrupts.h"
#include "conversion/creation.h"
#include "conversion/foreign.h"
#include "conversion/padding.h"
#include "conversion/promotion.h"
#include "conversion/reading.h"
#include "exchange/dlpack.h"
#include "exchange/loan.h"
#include "exchange/npy.h"
#include "indexing/gathering.h"
#include "indexing/indexing.h"
#include "kernels/custom.h"
#include "kernels/device_symbol.h"
#include "kernels/launch.h"
#include "kernels/user_module.h"
#include "operations/convolution.h"
#include "operations/elementwise.h"
#include "operations/fourier.h"
#include "operations/joining.h"
#include "operations/linear_algebra.h"
#include "operations/morphology.h"
#include "operations/reduction.h"
#include "operations/regions.h"
#include "operations/resampling.h"
#include "operations/sequences.h"
#include "operations/statistics.h"
#include "process/forking.h"
#include "process/naming.h"
#include "process/runtime.h"
#include "streams/event.h"
#include "streams/stream.h"

RUBY_FUNC_EXPORTED void Init_native(void) {
  rb_ext_ractor_safe(true);
  prepare_collector();
  const VALUE skerry = rb_define_module("Skerry");
  const VALUE narray = define_narray(skerry);
  const VALUE native = rb_define_module_under(skerry, "Native");
  rb_funcall(skerry, rb_intern("private_constant"), 1, ID2SYM(rb_intern("Native")));
  prepare_foreign(narray);
  define_errors(skerry, narray);
  define_runtime(skerry);
  define_properties(narray, native);
  define_promotion(native);
  define_creation(narray);
  define_sequences(native);
  define_reading(narray);
  define_npy(narray);
  define_loan(native);
  define_dlpack(skerry, native);
  define_views(native);
  define_indexing(skerry, narray);
  define_gathering(native);
  define_joining(native);
  define_elementwise(skerry, narray, native);
  define_exclusion(native);
  define_mutation(narray, native);
  define_reduction(native);
  define_statistics(native);
  define_morphology(native);
  define_regions(native);
  define_naming(native);
  define_padding(native);
  define_convolution(narray, native);
  define_resampling(native);
  define_fourier(native);
  define_linear_algebra(native);
  define_explanation(skerry, narray);
  define_stream(skerry);
  define_event(skerry);
  define_user_module(native);
  define_launch(native);
  define_device_symbol(native);
  define_custom(native);
  guard_forks();
  watch_for_interrupts();
}
