#include "operations/tally.h"

#include <string.h>

#include "base/shape.h"

/* `numbers` holds rows of `width` Int64s, and `weights` a double for each, or is nil for ones. The
 * result holds `bins` doubles for each row. */
static VALUE native_tally(VALUE native, VALUE numbers, VALUE weights, VALUE row_width,
                          VALUE bin_count) {
  (void)native;
  const int64_t width = NUM2LL(row_width);
  const int64_t bins = NUM2LL(bin_count);
  const int64_t count = RSTRING_LEN(numbers) / (int64_t)sizeof(int64_t);
  const int64_t bytes = shape_bytes(&(Shape){2, {count / width, bins}}, sizeof(double));
  const VALUE result = rb_str_new(NULL, bytes);
  char* totals = memset(RSTRING_PTR(result), 0, (size_t)bytes);
  for (int64_t i = 0; i < count; ++i) {
    int64_t bin = 0;
    double weight = 1;
    double total = 0;
    memcpy(&bin, RSTRING_PTR(numbers) + i * sizeof bin, sizeof bin);
    if (bin < 0 || bin >= bins) {
      rb_raise(rb_eRuntimeError, "the array changed during bincount");
    }
    if (!NIL_P(weights)) {
      memcpy(&weight, RSTRING_PTR(weights) + i * sizeof weight, sizeof weight);
    }
    char* slot = totals + (i / width * bins + bin) * sizeof total;
    memcpy(&total, slot, sizeof total);
    total += weight;
    memcpy(slot, &total, sizeof total);
  }
  return result;
}

void define_tally(VALUE native) { rb_define_singleton_method(native, "tally", native_tally, 4); }
