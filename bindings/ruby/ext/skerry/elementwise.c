#include "elementwise.h"

#include "creation.h"
#include "errors.h"
#include "narray.h"
#include "nested.h"
#include "promotion.h"

/* NArray's methods, whose receiver is the first operand. The library says how many others. */
static const struct {
  const char* name;
  skr_op op;
} methods[] = {
    {"+", SKR_OP_ADD},    {"-", SKR_OP_SUBTRACT}, {"*", SKR_OP_MULTIPLY},
    {"/", SKR_OP_DIVIDE}, {"**", SKR_OP_POW},     {"-@", SKR_OP_NEGATE},
};

/* NMath's functions, under the library's names. */
static const skr_op functions[] = {SKR_OP_SQRT};

/* All the methods share a few C functions, which find their op by the name they were defined as. */
static st_table* op_of_name;

enum { MAX_OPERANDS = 3 };

typedef struct Operand {
  VALUE object;        /* keeps `array` alive */
  const NArray* array; /* NULL for a number */
  Element number;
} Operand;

typedef struct Application {
  skr_op op;
  const DType* dtype;
  int count;
  Operand operands[MAX_OPERANDS];
} Application;

static void read_operand(VALUE value, const DType* dtype, Operand* operand) {
  operand->array = NULL;
  if (is_narray(value)) {
    operand->object = value;
  } else if (is_number(value)) {
    dtype->store(value, &operand->number);
    return;
  } else if (is_list(value)) {
    operand->object = cast_to(dtype->ruby_class, dtype, value);
  } else {
    rb_raise(rb_eTypeError,
             "an operand must be an NArray, a real number or an Array, not %" PRIsVALUE,
             rb_obj_class(value));
  }
  operand->array = narray_of(operand->object);
}

/* The size of the result, which broadcasting can make far larger than any operand. It is only an
 * estimate: the library checks the shapes. */
static int64_t result_bytes(const Application* application) {
  int64_t from_last[SKR_MAX_RANK];
  int32_t rank = 0;
  for (int i = 0; i < application->count; ++i) {
    if (application->operands[i].array == NULL) {
      continue;
    }
    Shape shape;
    narray_shape(application->operands[i].array, &shape);
    for (int32_t axis = 0; axis < shape.rank; ++axis) {
      if (axis >= rank || from_last[axis] == 1) {
        from_last[axis] = shape.extents[shape.rank - 1 - axis];
      }
    }
    rank = shape.rank > rank ? shape.rank : rank;
  }
  int64_t bytes = application->dtype->bytes;
  for (int32_t axis = 0; axis < rank; ++axis) {
    if (__builtin_mul_overflow(bytes, from_last[axis], &bytes)) {
      return INT64_MAX;
    }
  }
  return bytes;
}

/* A number's handle lives only here, where nothing can raise. */
static skr_status make_result(const void* context, skr_array* result) {
  const Application* application = context;
  const skr_dtype dtype = application->dtype->code;
  skr_array handles[MAX_OPERANDS] = {0};
  skr_status status = SKR_OK;
  for (int i = 0; i < application->count && status == SKR_OK; ++i) {
    const Operand* operand = &application->operands[i];
    if (operand->array != NULL) {
      handles[i] = operand->array->handle;
    } else {
      status = skr_scalar(dtype, &operand->number, &handles[i]);
    }
  }
  if (status == SKR_OK) {
    status = skr_apply(application->op, application->count, handles, dtype, result);
  }
  for (int i = 0; i < application->count; ++i) {
    if (application->operands[i].array == NULL && handles[i] != 0) {
      ignore_status(skr_array_release(handles[i]));
    }
  }
  return status;
}

static VALUE apply(int count, const VALUE* values) {
  st_data_t op = 0;
  if (!st_lookup(op_of_name, rb_frame_this_func(), &op)) {
    rb_raise(skerry_error, "this method names no operation");
  }
  Application application = {.op = (skr_op)op, .dtype = promote(count, values), .count = count};
  for (int i = 0; i < count; ++i) {
    read_operand(values[i], application.dtype, &application.operands[i]);
  }
  return narray_make(Qnil, make_result, &application, (Cost){.bytes = result_bytes(&application)});
}

static VALUE unary_method(VALUE self) { return apply(1, &self); }
static VALUE binary_method(VALUE self, VALUE other) { return apply(2, (VALUE[]){self, other}); }

static VALUE unary_function(VALUE module, VALUE operand) {
  (void)module;
  return apply(1, &operand);
}

static VALUE narray_coerce(VALUE self, VALUE other) {
  const DType* dtype = promote(2, (VALUE[]){other, self});
  return rb_assoc_new(cast_to(dtype->ruby_class, dtype, other), self);
}

static skr_op_info describe(skr_op op) {
  skr_op_info info = {.size = sizeof info};
  check_status(skr_op_describe(op, &info));
  return info;
}

void define_elementwise(VALUE skerry, VALUE narray) {
  op_of_name = st_init_numtable();
  for (size_t i = 0; i < sizeof methods / sizeof methods[0]; ++i) {
    st_insert(op_of_name, rb_intern(methods[i].name), methods[i].op);
    if (describe(methods[i].op).arity == 1) {
      rb_define_method(narray, methods[i].name, unary_method, 0);
    } else {
      rb_define_method(narray, methods[i].name, binary_method, 1);
    }
  }
  rb_define_method(narray, "coerce", narray_coerce, 1);

  const VALUE math = rb_define_module_under(skerry, "NMath");
  for (size_t i = 0; i < sizeof functions / sizeof functions[0]; ++i) {
    const char* name = describe(functions[i]).name;
    st_insert(op_of_name, rb_intern(name), functions[i]);
    rb_define_singleton_method(math, name, unary_function, 1);
  }
}
