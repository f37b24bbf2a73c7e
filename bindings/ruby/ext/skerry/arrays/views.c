#include "arrays/views.h"

#include "arrays/narray.h"

/* The parent's handle, and the arguments of whichever view is made of it. */
typedef struct Viewing {
  skr_array array;
  int32_t count;
  const void* items;
} Viewing;

VALUE selection_positions(VALUE array) {
  return rb_funcall(narray_of(array)->selection, rb_intern("positions"), 0);
}

VALUE selection_narrow(VALUE array, VALUE positions) {
  return rb_funcall(narray_of(array)->selection, rb_intern("narrow"), 2, array, positions);
}

static VALUE view_of(VALUE parent, Maker maker, int32_t count, const void* items) {
  const NArray* array = narray_of(parent);
  if (RTEST(array->selection)) {
    const VALUE positions = view_of(selection_positions(parent), maker, count, items);
    return NIL_P(positions) ? Qnil : selection_narrow(parent, positions);
  }
  const Viewing viewing = {array->handle, count, items};
  return narray_make_view(parent, maker, &viewing);
}

static skr_status make_slice(const void* context, skr_array* view) {
  const Viewing* viewing = context;
  return viewing->count == 0
             ? skr_array_share(viewing->array, view)
             : skr_array_slice(viewing->array, viewing->count, viewing->items, view);
}

VALUE slice_view(VALUE array, int32_t count, const skr_slice* slices) {
  return view_of(array, make_slice, count, slices);
}

static skr_status make_transpose(const void* context, skr_array* view) {
  const Viewing* viewing = context;
  return skr_array_transpose(viewing->array, viewing->count, viewing->items, view);
}

static VALUE native_transpose(VALUE native, VALUE array, VALUE order) {
  (void)native;
  if (NIL_P(order)) {
    return view_of(array, make_transpose, narray_of(array)->rank, NULL);
  }
  Shape axes;
  axes_from_ruby(order, &axes);
  return view_of(array, make_transpose, axes.rank, axes.extents);
}

static skr_status make_diagonal(const void* context, skr_array* view) {
  const Viewing* viewing = context;
  const int64_t* items = viewing->items;
  return skr_array_diagonal(viewing->array, items[0], items[1], items[2], view);
}

static VALUE native_diagonal(VALUE native, VALUE array, VALUE first, VALUE second, VALUE offset) {
  (void)native;
  const int64_t items[] = {NUM2LL(first), NUM2LL(second), NUM2LL(offset)};
  return view_of(array, make_diagonal, 3, items);
}

static skr_status make_broadcast(const void* context, skr_array* view) {
  const Viewing* viewing = context;
  return skr_array_broadcast(viewing->array, viewing->count, viewing->items, view);
}

static VALUE native_broadcast(VALUE native, VALUE array, VALUE extents) {
  (void)native;
  Shape shape;
  shape_from_ruby(1, &extents, &shape);
  const VALUE view = view_of(array, make_broadcast, shape.rank, shape.extents);
  narray_of(view)->repeats |= narray_of(view)->count > narray_of(array)->count;
  return view;
}

static skr_status make_windows(const void* context, skr_array* view) {
  const Viewing* viewing = context;
  const int64_t* items = viewing->items;
  return skr_array_windows(viewing->array, items[0], items[1], items[2], view);
}

/* The axis is counted from the first. */
static VALUE native_windows(VALUE native, VALUE array, VALUE length, VALUE step, VALUE axis) {
  (void)native;
  const int64_t items[] = {NUM2LL(length), NUM2LL(step), NUM2LL(axis)};
  const VALUE view = view_of(array, make_windows, 3, items);
  NArray* windows = narray_of(view);
  windows->repeats |= items[1] < items[0] && windows->extents[items[2]] > 1;
  return view;
}

static skr_status make_reshape(const void* context, skr_array* view) {
  const Viewing* viewing = context;
  const skr_status status = skr_array_reshape(viewing->array, viewing->count, viewing->items, view);
  return status == SKR_ERROR_NOT_SUPPORTED ? SKR_OK : status;
}

/* nil if no strides can show the elements in that shape. */
static VALUE native_reshape(VALUE native, VALUE array, VALUE extents) {
  (void)native;
  Shape shape;
  shape_from_ruby(1, &extents, &shape);
  return view_of(array, make_reshape, shape.rank, shape.extents);
}

static VALUE native_selection(VALUE native, VALUE parent, VALUE selection, VALUE extents) {
  (void)native;
  Shape shape;
  shape_from_ruby(1, &extents, &shape);
  return narray_make_selection(parent, selection, &shape);
}

static VALUE native_selection_of(VALUE native, VALUE array) {
  (void)native;
  const VALUE selection = is_narray(array) ? narray_of(array)->selection : Qfalse;
  return RTEST(selection) ? selection : Qnil;
}

void define_views(VALUE native) {
  rb_define_singleton_method(native, "transpose", native_transpose, 2);
  rb_define_singleton_method(native, "diagonal", native_diagonal, 4);
  rb_define_singleton_method(native, "broadcast", native_broadcast, 2);
  rb_define_singleton_method(native, "windows", native_windows, 4);
  rb_define_singleton_method(native, "reshape", native_reshape, 2);
  rb_define_singleton_method(native, "selection", native_selection, 3);
  rb_define_singleton_method(native, "selection_of", native_selection_of, 1);
}
