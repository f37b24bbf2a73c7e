/* Numo's C API, for skerry/numo. It is a library of its own because Ruby makes an extension's
 * symbols global, and these would take the place of the real Numo's. */
#include "abi.h"
#include "gems.h"
#include "objects.h"

const rb_data_type_t na_data_type = {.wrap_struct_name = "Numo::NArray"};

/* clang-format off */
#define TYPES(X) X(NArray) X(Bit) X(Int8) X(Int16) X(Int32) X(Int64) X(UInt8) X(UInt16) X(UInt32) \
                 X(UInt64) X(SFloat) X(DFloat) X(SComplex) X(DComplex) X(RObject)
/* clang-format on */
#define ERRORS(X) X(CastError) X(DimensionError) X(OperationError) X(ShapeError) X(ValueError)

#define DECLARE_TYPE(name) NUMO_API VALUE numo_c##name;
#define DECLARE_ERROR(name) NUMO_API VALUE nary_e##name;
TYPES(DECLARE_TYPE)
ERRORS(DECLARE_ERROR)
NUMO_API VALUE numo_mNMath, rb_cArithSeq;
NUMO_API int na_debug_flag;
VALUE rb_mNumo, sym_reduce, sym_option, sym_init, numo_api;

static VALUE constant(VALUE owner, const char* name) {
  const VALUE value = rb_const_get(owner, rb_intern(name));
  rb_gc_register_mark_object(value);
  return value;
}

NUMO_API void Init_numo_api(void) {
  rb_ext_ractor_safe(true);
  rb_mNumo = constant(rb_cObject, "Numo");
  numo_api = rb_define_module_under(constant(rb_cObject, "Skerry"), "NumoApi");
  define_objects(constant(rb_mNumo, "NArray"));
#define FIND_TYPE(name) numo_c##name = constant(rb_mNumo, #name);
#define FIND_ERROR(name) nary_e##name = constant(numo_cNArray, #name);
  TYPES(FIND_TYPE)
  ERRORS(FIND_ERROR)
  numo_mNMath = constant(rb_mNumo, "NMath");
  rb_cArithSeq = constant(rb_cEnumerator, "ArithmeticSequence");
  sym_reduce = ID2SYM(rb_intern("reduce"));
  sym_option = ID2SYM(rb_intern("option"));
  sym_init = ID2SYM(rb_intern("init"));

  /* Gems check an object's data type against Numo's. An array's is writable for this. */
  ((rb_data_type_t*)RTYPEDDATA_TYPE(rb_obj_alloc(numo_cBit)))->parent = &na_data_type;
  watch_for_gems();
}
