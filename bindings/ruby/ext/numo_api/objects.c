#include "objects.h"

#include "abi.h"

typedef struct Objects {
  Header header;
  VALUE* slots; /* null in a view */
  VALUE owner;  /* these two are false except in a view */
  VALUE positions;
} Objects;

/* Gems write to the slots directly, so there are no write barriers and nothing is moved. */
static void objects_mark(void* pointer) {
  const Objects* objects = pointer;
  rb_gc_mark(objects->owner);
  rb_gc_mark(objects->positions);
  for (size_t i = 0; objects->slots != NULL && i < objects->header.count; ++i) {
    rb_gc_mark(objects->slots[i]);
  }
}

static void objects_free(void* pointer) {
  Objects* objects = pointer;
  ruby_xfree(objects->header.extents);
  ruby_xfree(objects->slots);
  ruby_xfree(objects);
}

static size_t objects_memsize(const void* pointer) {
  const Objects* objects = pointer;
  return sizeof *objects + (objects->slots != NULL ? objects->header.count * sizeof(VALUE) : 0);
}

static const rb_data_type_t objects_type = {
    .wrap_struct_name = "Numo::RObject",
    .function = {.dmark = objects_mark, .dfree = objects_free, .dsize = objects_memsize},
    .parent = &na_data_type,
    .flags = RUBY_TYPED_FREE_IMMEDIATELY,
};

static VALUE objects_allocate(VALUE type) {
  Objects* objects = NULL;
  const VALUE self = TypedData_Make_Struct(type, Objects, &objects_type, objects);
  objects->header = (Header){
      .form = FORM_ROW_MAJOR_DATA, .element_bytes = sizeof(VALUE), .reduced_axes = INT2FIX(0)};
  return self;
}

static Objects* objects_of(VALUE self) {
  (void)header_of(self);
  return rb_check_typeddata(self, &objects_type);
}

/* Takes the shape of another array. The slots stay, so then it must have the same size. */
static VALUE objects_take_shape(VALUE self, VALUE model) {
  rb_check_frozen(self);
  Objects* objects = rb_check_typeddata(self, &objects_type);
  const Header* wanted = header_of(model);
  Header* header = &objects->header;
  if (header->extents != NULL && header->count != wanted->count) {
    rb_raise(rb_eTypeError, "this %" PRIsVALUE " is already initialized", rb_obj_class(self));
  }
  if (objects->slots == NULL && !RTEST(objects->owner)) {
    VALUE* slots = ALLOC_N(VALUE, wanted->count);
    for (size_t i = 0; i < wanted->count; ++i) {
      slots[i] = Qnil;
    }
    header->data = objects->slots = slots;
  }
  header->count = wanted->count;
  REALLOC_N(header->extents, size_t, wanted->rank + 1);
  MEMCPY(header->extents, wanted->extents, size_t, wanted->rank);
  header->rank = wanted->rank;
  RB_GC_GUARD(model);
  return self;
}

/* Makes it a view of `owner`, which isn't one. */
static VALUE objects_show(VALUE self, VALUE owner, VALUE positions) {
  Objects* objects = rb_check_typeddata(self, &objects_type);
  objects->owner = owner;
  objects->positions = positions;
  return objects_take_shape(self, positions);
}

static VALUE* slot_at(VALUE self, VALUE position) {
  const Objects* objects = objects_of(self);
  const long count = objects->slots != NULL ? (long)objects->header.count : 0;
  const long index = NUM2LONG(position);
  if (index < -count || index >= count) {
    rb_raise(rb_eIndexError, "index %ld is out of range for %ld elements", index, count);
  }
  return &objects->slots[index < 0 ? index + count : index];
}

static VALUE objects_slot(VALUE self, VALUE position) { return *slot_at(self, position); }

/* The objects at an Array of positions, or all of them for nil. */
static VALUE objects_slots(VALUE self, VALUE positions) {
  const Objects* objects = objects_of(self);
  if (NIL_P(positions)) {
    return rb_ary_new_from_values(objects->slots ? (long)objects->header.count : 0, objects->slots);
  }
  Check_Type(positions, T_ARRAY);
  const VALUE values = rb_ary_new_capa(RARRAY_LEN(positions));
  for (long i = 0; i < RARRAY_LEN(positions); ++i) {
    rb_ary_push(values, *slot_at(self, RARRAY_AREF(positions, i)));
  }
  return values;
}

static VALUE objects_fill_slots(VALUE self, VALUE positions, VALUE values) {
  rb_check_frozen(self);
  Check_Type(values, T_ARRAY);
  for (long i = 0; i < RARRAY_LEN(values); ++i) {
    VALUE* slot = slot_at(self, NIL_P(positions) ? LONG2NUM(i) : rb_ary_entry(positions, i));
    *slot = rb_ary_entry(values, i);
  }
  return self;
}

static VALUE objects_shape(VALUE self) {
  const Header* header = header_of(self);
  return list_of(header->rank, header->extents);
}

static VALUE objects_size(VALUE self) { return SIZET2NUM(header_of(self)->count); }
static VALUE objects_ndim(VALUE self) { return INT2FIX(header_of(self)->rank); }
static VALUE objects_address(VALUE self) { return ULL2NUM((uintptr_t)objects_of(self)->slots); }

static VALUE objects_owner(VALUE self) {
  const VALUE owner = objects_of(self)->owner;
  return RTEST(owner) ? owner : self;
}

static VALUE objects_view_positions(VALUE self) {
  const VALUE positions = objects_of(self)->positions;
  return RTEST(positions) ? positions : Qnil;
}

static VALUE objects_is_inplace(VALUE self) {
  return (header_of(self)->marks & MARK_INPLACE) != 0 ? Qtrue : Qfalse;
}

static VALUE objects_mark_inplace(VALUE self, VALUE mark) {
  rb_check_frozen(self);
  header_of(self)->marks = RTEST(mark) ? MARK_INPLACE : 0;
  return self;
}

void define_objects(VALUE narray) {
  const VALUE type = rb_define_class_under(rb_mNumo, "RObject", narray);
  rb_define_alloc_func(type, objects_allocate);
  rb_define_method(type, "shape", objects_shape, 0);
  rb_define_method(type, "size", objects_size, 0);
  rb_define_method(type, "ndim", objects_ndim, 0);
  rb_define_method(type, "inplace?", objects_is_inplace, 0);
  rb_define_protected_method(type, "take_shape", objects_take_shape, 1);
  rb_define_protected_method(type, "show", objects_show, 2);
  rb_define_protected_method(type, "owner", objects_owner, 0);
  rb_define_protected_method(type, "slot", objects_slot, 1);
  rb_define_protected_method(type, "slots", objects_slots, 1);
  rb_define_protected_method(type, "fill_slots", objects_fill_slots, 2);
  rb_define_private_method(type, "view_positions", objects_view_positions, 0);
  rb_define_private_method(type, "mark_inplace", objects_mark_inplace, 1);
  rb_define_private_method(type, "address", objects_address, 0);
}
