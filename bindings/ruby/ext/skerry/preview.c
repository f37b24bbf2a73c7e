#include "preview.h"

#include "errors.h"
#include "narray.h"

/* The start of each of an array's first rows, where a row runs along the last axis. */
typedef struct Preview {
  const NArray* array;
  int64_t rows;
  int64_t columns;
  char* elements;
} Preview;

/* A new handle to the stream in whose order a borrow on `device` is ready. */
static skr_status stream_for(skr_device device, skr_stream* stream) {
  const skr_status status = skr_stream_get_current(stream);
  if (status != SKR_OK) {
    return status;
  }
  if (*stream != 0) {
    skr_stream_info info = {.size = sizeof info};
    if (skr_stream_describe(*stream, &info) == SKR_OK && info.device == device) {
      return SKR_OK;
    }
    ignore_status(skr_stream_release(*stream));
  }
  return skr_stream_wrap(device, NULL, stream);
}

static int64_t offset_of_row(const skr_array_info* info, int64_t row) {
  int64_t offset = 0;
  for (int32_t axis = info->rank - 2; axis >= 0; --axis) {
    offset += row % info->shape[axis] * info->strides[axis];
    row /= info->shape[axis];
  }
  return offset;
}

static skr_status copy_rows(const Preview* preview, const char* data) {
  skr_array_info info = {.size = sizeof info};
  skr_stream stream = 0;
  skr_status status = skr_array_describe(preview->array->handle, &info);
  if (status == SKR_OK) {
    status = stream_for(info.device, &stream);
  }
  if (status != SKR_OK) {
    return status;
  }
  const int64_t bytes = preview->array->dtype->bytes;
  const int64_t stride = info.rank == 0 ? 1 : info.strides[info.rank - 1];
  const int64_t run = stride == 1 ? preview->columns : 1;
  for (int64_t i = 0; i < preview->rows * preview->columns && status == SKR_OK; i += run) {
    const int64_t offset =
        offset_of_row(&info, i / preview->columns) + i % preview->columns * stride;
    status =
        skr_memory_copy(preview->elements + i * bytes, data + offset * bytes, run * bytes, stream);
  }
  ignore_status(skr_stream_release(stream));
  return status;
}

static skr_status fetch(void* context) {
  const Preview* preview = context;
  void* data = NULL;
  skr_borrow borrow = 0;
  skr_status status = skr_array_borrow(preview->array->handle, 0, &data, &borrow);
  if (status == SKR_OK) {
    status = copy_rows(preview, data);
    ignore_status(skr_borrow_release(borrow));
  }
  return status;
}

static int64_t at_most(int64_t value, VALUE limit) {
  const int64_t most = NUM2USHORT(limit);
  return value < most ? value : most;
}

/* An Array of Strings for each row. */
static VALUE narray_preview(VALUE self, VALUE most_rows, VALUE most_columns) {
  const NArray* array = narray_of(self);
  const VALUE rows = rb_ary_new();
  if (array->count == 0) {
    return rows;
  }
  Shape shape;
  narray_shape(array, &shape);
  const int64_t width = shape.rank == 0 ? 1 : shape.extents[shape.rank - 1];
  Preview preview = {array, at_most(array->count / width, most_rows), at_most(width, most_columns),
                     NULL};
  VALUE buffer = rb_str_tmp_new(preview.rows * preview.columns * array->dtype->bytes);
  preview.elements = RSTRING_PTR(buffer);
  call_library(fetch, &preview, evaluation_cost(array));

  const char* next = preview.elements;
  for (int64_t row = 0; row < preview.rows; ++row) {
    const VALUE cells = rb_ary_new_capa(preview.columns);
    for (int64_t column = 0; column < preview.columns; ++column) {
      rb_ary_push(cells, array->dtype->format(next));
      next += array->dtype->bytes;
    }
    rb_ary_push(rows, cells);
  }
  RB_GC_GUARD(buffer);
  return rows;
}

void define_preview(VALUE narray) {
  rb_define_private_method(narray, "preview", narray_preview, 2);
}
