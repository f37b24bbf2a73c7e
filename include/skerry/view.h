/* Views: other ways to see an array's storage. They copy nothing, and writes to one show in all.
 *
 * Throughout the ABI an axis or an index may be negative, and then counts from the end. */
#ifndef SKERRY_VIEW_H
#define SKERRY_VIEW_H

#include "skerry/array.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int64_t skr_slice_kind;
enum {
  SKR_SLICE_ALL = 0,     /* the whole axis */
  SKR_SLICE_RANGE = 1,   /* `count` elements from `start`, a `step` apart; the step isn't 0 */
  SKR_SLICE_INDEX = 2,   /* the element at `start`; the axis goes */
  SKR_SLICE_NEW_AXIS = 3 /* a new axis of extent 1; it takes none of the array's */
};

typedef struct skr_slice {
  skr_slice_kind kind;
  int64_t start;
  int64_t count;
  int64_t step;
} skr_slice;

/* Applies `slices` to the leading axes, and keeps the rest whole. Anything out of range is
 * SKR_ERROR_INDEX, except the start of an empty range. */
SKR_API skr_status skr_array_slice(skr_array array, int32_t count, const skr_slice* slices,
                                   skr_array* view);

/* Axis i of the view is `axes[i]` of the array; `count` is its rank. NULL reverses the axes. */
SKR_API skr_status skr_array_transpose(skr_array array, int32_t count, const int64_t* axes,
                                       skr_array* view);

/* Replaces two axes with a last one, along which `second`'s index is `first`'s plus `offset`. */
SKR_API skr_status skr_array_diagonal(skr_array array, int64_t first, int64_t second,
                                      int64_t offset, skr_array* view);

/* Windows of `length` elements along `axis`, one every `step` for as long as they fit. That axis
 * counts the windows, and a new last one runs along each. A length above the extent is
 * SKR_ERROR_SHAPE. If the windows overlap, the view can't be written to. */
SKR_API skr_status skr_array_windows(skr_array array, int64_t length, int64_t step, int64_t axis,
                                     skr_array* view);

/* Repeats the array to fill `shape`. If anything repeats, the view can't be written to. */
SKR_API skr_status skr_array_broadcast(skr_array array, int32_t rank, const int64_t* shape,
                                       skr_array* view);

/* The same elements in row-major order, under another shape. SKR_ERROR_NOT_SUPPORTED if no strides
 * can show them so; the result of SKR_OP_COPY can always be reshaped. */
SKR_API skr_status skr_array_reshape(skr_array array, int32_t rank, const int64_t* shape,
                                     skr_array* view);

#ifdef __cplusplus
}
#endif
#endif
