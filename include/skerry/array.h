/* Making, reading, writing and placing arrays.
 *
 * An array is a strided view of storage, which several arrays may share. Elementwise operations are
 * lazy, but that never shows in a value: each behaves as if it ran when it was called. */
#ifndef SKERRY_ARRAY_H
#define SKERRY_ARRAY_H

#include "skerry/device.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t skr_dtype;
enum {
  SKR_BOOL = 0, /* one byte, 0 or 1 */
  SKR_I8 = 1,
  SKR_I16 = 2,
  SKR_I32 = 3,
  SKR_I64 = 4,
  SKR_U8 = 5,
  SKR_U16 = 6,
  SKR_U32 = 7,
  SKR_U64 = 8,
  SKR_F32 = 9,
  SKR_F64 = 10,
  /* A real part and then an imaginary one. A cast to a real type would drop that, so it is
   * SKR_ERROR_TYPE, except to SKR_BOOL. */
  SKR_CF32 = 11,
  SKR_CF64 = 12
};

enum { SKR_MAX_RANK = 32 };

typedef uint64_t skr_array;

/* Copies row-major `data` from host memory, which may be reused on return.
 *
 * Here and wherever an array is made, SKR_DEVICE_DEFAULT lets Skerry place it. Any other device
 * places it by hand: it never moves, and what is computed from it is placed there too. */
SKR_API skr_status skr_array_upload(skr_dtype dtype, int32_t rank, const int64_t* shape,
                                    const void* data, skr_device device, skr_array* array);

/* Every element is `*value`, which has type `dtype`. It takes no memory until it needs to. */
SKR_API skr_status skr_array_full(skr_dtype dtype, int32_t rank, const int64_t* shape,
                                  const void* value, skr_device device, skr_array* array);

/* skr_array_full of rank 0: a number to use as an operand on any device. */
SKR_API skr_status skr_scalar(skr_dtype dtype, const void* value, skr_array* array);

/* An array over your memory, which `device` must be able to address. `strides` count elements, and
 * NULL means row-major. The contents must be ready in the order of the current stream. Reads of it
 * are never deferred, so the memory need only outlive its handles and the work enqueued so far. */
SKR_API skr_status skr_array_wrap(skr_dtype dtype, int32_t rank, const int64_t* shape,
                                  const int64_t* strides, void* data, skr_device device,
                                  skr_array* array);

/* Evaluates the array and copies it, row-major, to host memory of exactly its size. */
SKR_API skr_status skr_array_download(skr_array array, void* data, int64_t bytes);

/* Read and write one element, which is cheap enough to do in a loop. `position` counts from 0 in
 * row-major order, and `value` has `bytes`, exactly the size of the array's type. */
SKR_API skr_status skr_array_get_element(skr_array array, int64_t position, void* value,
                                         int64_t bytes);
SKR_API skr_status skr_array_set_element(skr_array array, int64_t position, const void* value,
                                         int64_t bytes);

/* A copy that is placed by hand on `device`, or by Skerry for SKR_DEVICE_DEFAULT. */
SKR_API skr_status skr_array_to_device(skr_array array, skr_device device, skr_array* copy);

/* A second handle to the same view. */
SKR_API skr_status skr_array_share(skr_array array, skr_array* shared);

/* Never waits. Views of the array, and results computed from it, stay valid. */
SKR_API skr_status skr_array_release(skr_array array);

typedef struct skr_array_info {
  int64_t size;
  skr_dtype dtype;
  int32_t rank;
  skr_device device;
  int32_t writable; /* 0 for a read-only import, or where positions share an element */
  int64_t count;
  int64_t shape[SKR_MAX_RANK];
  int64_t strides[SKR_MAX_RANK]; /* in elements */
} skr_array_info;

/* Evaluates nothing. */
SKR_API skr_status skr_array_describe(skr_array array, skr_array_info* info);

/* Writes `source` into `target`, broadcasting and casting it. If the two overlap, the source is
 * read first. */
SKR_API skr_status skr_assign(skr_array target, skr_array source);

/* Enqueues whatever is needed to compute the array, on the current stream. It doesn't wait. */
SKR_API skr_status skr_eval(skr_array array);

/* As skr_eval, but the work may be held back, to fuse with what follows. It goes on the stream that
 * is current now, no later than the next wait, event, borrow, launch, export or skr_stats_get, or a
 * call that releases or describes that stream. If it fails then, the array's next use tries again
 * and reports the error. If the array is released first, only what others need of it is computed.
 */
SKR_API skr_status skr_eval_later(skr_array array);

/* Both evaluate the array. Its associated stream is the one that its memory was allocated on, or
 * the default stream once that has been destroyed. Setting it orders the new stream after all work
 * on the array, which matters only to kernels of your own: Skerry's operations wait by themselves.
 * A GPU stream can't be set on a CPU array that was placed by hand, or the other way round; on an
 * array that Skerry placed on another device it is ignored. */
SKR_API skr_status skr_array_get_stream(skr_array array, skr_stream* stream);
SKR_API skr_status skr_array_set_stream(skr_array array, skr_stream stream);

/* A loan of an array's memory. */
typedef uint64_t skr_borrow;

/* Evaluates the array and gives the address of its first element, on the device and with the
 * strides that skr_array_describe reports, ready in the order of the current stream. Until the
 * release the memory stays where it is, and shows every write to the array. Your work on it must go
 * on the stream that is current at the release, or be finished by then. */
SKR_API skr_status skr_array_borrow(skr_array array, int32_t writable, void** data,
                                    skr_borrow* borrow);

/* The same, with an address on the host, where the values are ready on return. An array that Skerry
 * placed on a GPU is the CPU's until the release. One that is placed there by hand, or is borrowed
 * there, is SKR_ERROR_NOT_SUPPORTED. */
SKR_API skr_status skr_array_borrow_host(skr_array array, int32_t writable, void** data,
                                         skr_borrow* borrow);

SKR_API skr_status skr_borrow_release(skr_borrow borrow);

#ifdef __cplusplus
}
#endif
#endif
