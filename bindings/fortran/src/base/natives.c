/* Reads the descriptors of native arrays for natives.f90. It is compiled once for each Fortran
 * compiler, against that compiler's header, because their layouts and type codes differ. */
#include SKERRY_FORTRAN_BINDING_H
#include <string.h>

#include "skerry/array.h"

enum { most_dimensions = 15 };

typedef struct Native {
  char* base;
  int64_t element_bytes;
  int32_t dtype; /* -1 for anything but a number */
  int32_t rank;
  int64_t extents[most_dimensions];
  int64_t steps[most_dimensions]; /* in bytes */
} Native;

static skr_dtype dtype_of(CFI_type_t type) {
  switch (type) {
    case CFI_type_int8_t: return SKR_I8;
    case CFI_type_int16_t: return SKR_I16;
    case CFI_type_int32_t: return SKR_I32;
    case CFI_type_int64_t: return SKR_I64;
    case CFI_type_float: return SKR_F32;
    case CFI_type_double: return SKR_F64;
    case CFI_type_float_Complex: return SKR_CF32;
    case CFI_type_double_Complex: return SKR_CF64;
    default: return -1;
  }
}

void skerry_fortran_describe(const CFI_cdesc_t* descriptor, Native* native) {
  native->base = descriptor->base_addr;
  native->element_bytes = (int64_t)descriptor->elem_len;
  native->dtype = dtype_of(descriptor->type);
  native->rank = (unsigned char)descriptor->rank;
  for (int d = 0; d < native->rank; ++d) {
    /* The bounds of an array that isn't allocated are undefined. */
    native->extents[d] = native->base != NULL ? descriptor->dim[d].extent : 0;
    native->steps[d] = native->base != NULL ? descriptor->dim[d].sm : 0;
  }
}

/* A size that the compiler knows becomes a single move. */
static void copy_element(char* to, const char* from, size_t bytes) {
  switch (bytes) {
    case 4: memcpy(to, from, 4); break;
    case 8: memcpy(to, from, 8); break;
    default: memcpy(to, from, bytes); break;
  }
}

static char* copy_dimensions(const Native* native, int rank, char* at, char* packed, int unpack) {
  const size_t bytes = (size_t)native->element_bytes;
  for (int64_t i = 0; i < native->extents[rank - 1]; ++i) {
    char* part = at + i * native->steps[rank - 1];
    if (rank > 1) {
      packed = copy_dimensions(native, rank - 1, part, packed, unpack);
    } else {
      copy_element(unpack ? part : packed, unpack ? packed : part, bytes);
      packed += bytes;
    }
  }
  return packed;
}

/* Copies an array of rank 1 or more to `packed` in array element order, or back from it. */
void skerry_fortran_copy(const Native* native, void* packed, int32_t unpack) {
  copy_dimensions(native, native->rank, native->base, packed, unpack);
}
