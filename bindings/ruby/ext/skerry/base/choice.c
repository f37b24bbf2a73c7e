#include "base/choice.h"

int32_t choice(const char* keyword, VALUE value, const char* const* names, int32_t usual) {
  if (value == Qundef) {
    return usual;
  }
  for (int32_t i = 0; names[i] != NULL; ++i) {
    if (value == ID2SYM(rb_intern(names[i]))) {
      return i;
    }
  }
  const VALUE list = rb_sprintf(":%s", names[0]);
  for (int32_t i = 1; names[i] != NULL; ++i) {
    rb_str_catf(list, "%s:%s", names[i + 1] == NULL ? " or " : ", ", names[i]);
  }
  rb_raise(rb_eArgError, "%s must be %" PRIsVALUE ", not %+" PRIsVALUE, keyword, list, value);
}
