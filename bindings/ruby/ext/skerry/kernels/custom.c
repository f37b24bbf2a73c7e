#include "kernels/custom.h"

#include "arrays/narray.h"
#include "conversion/creation.h"
#include "conversion/promotion.h"
#include "kernels/user_module.h"

enum { MOST_OPERANDS = 16 };

typedef struct Custom {
  const char* parameters;
  const char* expression;
  int32_t count;
  skr_array operands[MOST_OPERANDS];
  skr_dtype dtype;
} Custom;

static skr_status make_custom(const void* context, skr_array* result) {
  const Custom* custom = context;
  return skr_apply_custom(custom->parameters, custom->expression, custom->count, custom->operands,
                          custom->dtype, result);
}

/* The operators' rule, except that Integers beside a mask keep their values. */
static const DType* common_type(int count, const VALUE* values) {
  const DType* dtype = promote(count, values);
  for (int i = 0; i < count; ++i) {
    if (dtype->kind == KIND_BIT && RB_INTEGER_TYPE_P(values[i])) {
      return dtype_of_code(SKR_I32);
    }
  }
  return dtype;
}

static VALUE native_apply_custom(VALUE native, VALUE parameters, VALUE expression, VALUE type,
                                 VALUE operands) {
  (void)native;
  Check_Type(operands, T_ARRAY);
  const int count = RARRAY_LENINT(operands);
  if (count < 1 || count > MOST_OPERANDS) {
    rb_raise(rb_eArgError, "an elementwise function takes 1 to %d operands, not %d", MOST_OPERANDS,
             count);
  }
  const DType* common = common_type(count, RARRAY_CONST_PTR(operands));
  Custom custom = {stable_text(&parameters), stable_text(&expression), count,
                   .dtype = (NIL_P(type) ? common : dtype_of_class(type))->code};
  Cost cost = COST_SLOW;
  VALUE kept = rb_ary_new_capa(count);
  for (int i = 0; i < count; ++i) {
    const VALUE operand = to_operand(common, rb_ary_entry(operands, i));
    rb_ary_push(kept, operand);
    custom.operands[i] = narray_of(operand)->handle;
    cost = cost_of_both(cost, evaluation_cost(narray_of(operand)));
  }
  const VALUE result = narray_make(type, make_custom, &custom, cost);
  RB_GC_GUARD(kept);
  RB_GC_GUARD(parameters);
  RB_GC_GUARD(expression);
  return result;
}

void define_custom(VALUE native) {
  rb_define_singleton_method(native, "apply_custom", native_apply_custom, 4);
}
