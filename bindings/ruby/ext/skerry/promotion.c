#include "promotion.h"

#include "narray.h"

static const DType* promote_pair(const DType* left, const DType* right) {
  return right->bytes > left->bytes ? right : left;
}

/* Ruby's own values take the type of the arrays beside them, and are DFloat by themselves. */
const DType* promote(int count, const VALUE* values) {
  const DType* result = NULL;
  for (int i = 0; i < count; ++i) {
    if (is_narray(values[i])) {
      const DType* dtype = narray_of(values[i])->dtype;
      result = result == NULL ? dtype : promote_pair(result, dtype);
    }
  }
  return result != NULL ? result : dtype_of_code(SKR_F64);
}
