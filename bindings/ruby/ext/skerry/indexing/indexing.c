#include "indexing/indexing.h"

#include "arrays/element.h"
#include "arrays/exclusion.h"
#include "arrays/explanation.h"
#include "arrays/views.h"
#include "base/errors.h"
#include "conversion/creation.h"
#include "conversion/foreign.h"
#include "conversion/nested.h"
#include "conversion/padding.h"
#include "indexing/subscript.h"

static VALUE skerry_module;

static VALUE selection_class(void) { return rb_const_get(skerry_module, rb_intern("Selection")); }

typedef struct Assignment {
  NArray* target;
  skr_array source;
} Assignment;

static skr_status assign(void* context) {
  const Assignment* assignment = context;
  const skr_status status = skr_assign(assignment->target->handle, assignment->source);
  atomic_fetch_add(&narray_owner(assignment->target)->writes, 1);
  return status;
}

static VALUE narray_store(VALUE self, VALUE value) {
  narray_check_writable(self);
  NArray* target = narray_of(self);
  if (RB_TYPE_P(value, T_ARRAY)) {
    value = fit_list(value, self);
  }
  if (RTEST(target->selection)) {
    rb_funcall(target->selection, rb_intern("write"), 1, value);
    return self;
  }
  VALUE source = to_operand(target->dtype, value);
  Assignment assignment = {target, narray_of(source)->handle};
  call_to_write(target, assign, &assignment, evaluation_cost(target));
  /* A write that covers most of the storage stays lazy, and so may a few small ones after it. */
  enum { MOST_LAZY_WRITES = 16 };
  NArray* owner = narray_owner(target);
  if (target->count >= owner->count - target->count) {
    owner->computed = false;
    owner->lazy_writes = MOST_LAZY_WRITES;
  } else if (owner->lazy_writes == 0) {
    owner->computed = true;
  } else {
    --owner->lazy_writes;
  }
  RB_GC_GUARD(source);
  return RB_GC_GUARD(self);
}

/* As parse_subscript, but false for a lone list that no slice can stand for. */
static bool parse_unless_flat(const NArray* array, int argc, const VALUE* argv,
                              Subscript* subscript) {
  if (argc != 1 || !is_index_list(argv[0])) {
    parse_subscript(array, argc, argv, subscript);
    return true;
  }
  subscript->count = 1;
  subscript->is_element = false;
  subscript->lists = Qnil;
  return array->rank == 1 && is_evenly_stepped(argv[0], array->count, subscript->slices);
}

/* The array that the arguments index: a lone range counts through all the elements. */
static VALUE indexed_array(VALUE self, int argc, const VALUE* argv) {
  const bool flattens = argc == 1 && narray_of(self)->rank != 1 && !is_number(argv[0]) &&
                        !is_rest(argv[0]) && !is_index_list(argv[0]);
  return flattens ? rb_funcall(self, rb_intern("in_a_row"), 0) : self;
}

/* The view or selection that a subscript names. Its index arrays haven't been checked yet. */
static VALUE part_of(VALUE array, const Subscript* subscript) {
  const VALUE view = slice_view(array, subscript->count, subscript->slices);
  return NIL_P(subscript->lists)
             ? view
             : rb_funcall(selection_class(), rb_intern("by_axes"), 2, view, subscript->lists);
}

/* Whether a lone argument may be a list of any shape, or a mask, which has its own checks. */
static bool may_be_flat_list(VALUE argument) {
  return is_narray(argument)
             ? narray_of(argument)->rank != 1 || narray_of(argument)->dtype->kind == KIND_BIT
             : RB_TYPE_P(argument, T_ARRAY);
}

/* A part of a selection along one axis is another such, a view or an element, with no need for the
 * position of each element. Gives Qundef for any other. */
static VALUE part_along_axis(VALUE self, int argc, const VALUE* argv) {
  const NArray* array = narray_of(self);
  const VALUE picked_axis = rb_ivar_get(array->selection, rb_intern("@axis"));
  if (NIL_P(picked_axis) || (argc == 1 && (array->rank != 1 || may_be_flat_list(argv[0])))) {
    return Qundef;
  }
  Subscript subscript;
  parse_subscript(array, argc, argv, &subscript);
  skr_slice* slice = subscript.slices;
  int32_t new_axis = 0;
  for (int32_t axis = 0; axis < FIX2INT(picked_axis) || slice->kind == SKR_SLICE_NEW_AXIS;
       ++slice) {
    axis += slice->kind != SKR_SLICE_NEW_AXIS;
    new_axis += slice->kind != SKR_SLICE_INDEX;
  }
  const bool has_lists = !NIL_P(subscript.lists);
  const VALUE list = has_lists ? rb_hash_lookup(subscript.lists, INT2FIX(new_axis)) : Qnil;
  if (has_lists &&
      (NIL_P(list) || slice->kind == SKR_SLICE_INDEX || RHASH_SIZE(subscript.lists) > 1)) {
    return Qundef;
  }
  const VALUE base = rb_ivar_get(array->selection, rb_intern("@base"));
  VALUE indices = rb_ivar_get(array->selection, rb_intern("@indices"));
  if (slice->kind == SKR_SLICE_INDEX) {
    const int64_t index = NUM2LL(read_element(narray_contents(&indices), slice->start));
    slice->start = index < 0 ? index + narray_of(base)->extents[FIX2INT(picked_axis)] : index;
    RB_GC_GUARD(indices);
    return subscript.is_element
               ? read_element(narray_of(base), element_position(narray_of(base), &subscript))
               : slice_view(base, subscript.count, subscript.slices);
  }
  if (slice->kind == SKR_SLICE_RANGE) {
    indices = slice_view(indices, 1, slice);
  }
  *slice = (skr_slice){.kind = SKR_SLICE_ALL};
  return rb_funcall(selection_class(), rb_intern("within"), 5, self,
                    slice_view(base, subscript.count, subscript.slices), indices, INT2FIX(new_axis),
                    list);
}

static VALUE narray_aref(int argc, VALUE* argv, VALUE self) {
  self = indexed_array(self, argc, argv);
  NArray* array = narray_of(self);
  if (array->count == 0 && argc == 1 && (argv[0] == Qtrue || is_sequence(argv[0]))) {
    rb_raise(shape_error, "can't take a range of an empty array's elements");
  }
  if (RTEST(array->selection)) {
    const VALUE part = part_along_axis(self, argc, argv);
    return part != Qundef
               ? part
               : selection_narrow(self, narray_aref(argc, argv, selection_positions(self)));
  }
  VALUE result = Qnil;
  Subscript subscript;
  if (!parse_unless_flat(array, argc, argv, &subscript)) {
    result = rb_funcall(selection_class(), rb_intern("flat"), 2, self, argv[0]);
  } else {
    result = subscript.is_element ? read_element(array, element_position(array, &subscript))
                                  : part_of(self, &subscript);
    if (NIL_P(subscript.lists)) {
      RB_GC_GUARD(self);
      return result;
    }
  }
  /* Gathering now checks the indices, and reads the caller's index array while it is unchanged. */
  return rb_funcall(narray_of(result)->selection, rb_intern("settle"), 1, result);
}

static VALUE narray_aset(int argc, VALUE* argv, VALUE self) {
  rb_check_arity(argc, 1, UNLIMITED_ARGUMENTS);
  const VALUE value = argv[--argc];
  if (is_narray(value)) {
    explanation_note_assignment(self, value);
  }
  if (argc == 0) {
    narray_store(self, value);
    return value;
  }
  narray_check_writable(self);
  self = indexed_array(self, argc, argv);
  NArray* array = narray_of(self);
  Subscript subscript;
  if (RTEST(array->selection)) {
    const VALUE positions = narray_aref(argc, argv, selection_positions(self));
    rb_funcall(array->selection, rb_intern("write_at"), 2, positions, value);
  } else if (!parse_unless_flat(array, argc, argv, &subscript)) {
    rb_funcall(selection_class(), rb_intern("assign_flat"), 3, self, argv[0], value);
  } else if (subscript.is_element && is_element(array->dtype, value)) {
    write_element(array, element_position(array, &subscript), value);
  } else {
    narray_store(part_of(self, &subscript), value);
  }
  RB_GC_GUARD(self);
  return value;
}

/* Calls `method` with the real Numo's arrays among the arguments replaced. */
static VALUE with_adopted(VALUE (*method)(int, VALUE*, VALUE), int argc, VALUE* argv, VALUE self) {
  int first = 0;
  while (first < argc && !may_be_foreign(argv[first])) {
    ++first;
  }
  if (first == argc) {
    return method(argc, argv, self);
  }
  VALUE buffer = 0;
  VALUE* arguments = ALLOCV_N(VALUE, buffer, argc);
  for (int i = 0; i < argc; ++i) {
    arguments[i] = adopted(argv[i]);
  }
  const VALUE result = method(argc, arguments, self);
  ALLOCV_END(buffer);
  return result;
}

static VALUE narray_get(int argc, VALUE* argv, VALUE self) {
  NArray* array = narray_of(self);
  const int64_t position = RTEST(array->selection) ? -1 : plain_position(array, argc, argv);
  return position < 0 ? with_adopted(narray_aref, argc, argv, self) : read_element(array, position);
}

static VALUE narray_set(int argc, VALUE* argv, VALUE self) {
  NArray* array = narray_of(self);
  const int64_t position = RTEST(array->selection) ? -1 : plain_position(array, argc - 1, argv);
  if (position < 0 || !is_element(array->dtype, argv[argc - 1])) {
    return with_adopted(narray_aset, argc, argv, self);
  }
  narray_check_writable(self);
  write_element(array, position, argv[argc - 1]);
  return argv[argc - 1];
}

static VALUE narray_view(VALUE self) { return slice_view(self, 0, NULL); }

void define_indexing(VALUE skerry, VALUE narray) {
  skerry_module = skerry;
  rb_define_method(narray, "[]", narray_get, -1);
  rb_define_method(narray, "[]=", narray_set, -1);
  rb_define_method(narray, "store", narray_store, 1);
  rb_define_method(narray, "view", narray_view, 0);
  rb_define_method(narray, "extract", extract, 0);
}
