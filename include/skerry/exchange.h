/* Exchanging arrays with other libraries: in memory by DLPack 1.x, and in NumPy's .npy files. */
#ifndef SKERRY_EXCHANGE_H
#define SKERRY_EXCHANGE_H

#include "skerry/array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Defined by dlpack.h, which may be included before or after this header, or not at all. */
struct DLManagedTensorVersioned;

/* The layout of a DLManagedTensorVersioned, to cast one to or from where there is no dlpack.h. */
typedef struct skr_dlpack_tensor {
  uint32_t major_version;
  uint32_t minor_version;
  void* manager_context;
  void (*deleter)(struct DLManagedTensorVersioned* self);
  uint64_t flags; /* bit 0: read-only */
  void* data;
  int32_t device_type; /* 1 CPU, 2 CUDA, 3 pinned, 13 managed */
  int32_t device_id;
  int32_t rank;
  uint8_t type_code; /* 0 signed, 1 unsigned, 2 float, 6 bool */
  uint8_t type_bits;
  uint16_t type_lanes;
  int64_t* shape;
  int64_t* strides; /* in elements; NULL means row-major */
  uint64_t byte_offset;
} skr_dlpack_tensor;

/* In both directions `native_stream` is a cudaStream_t, or the number that Python's __dlpack__
 * takes: NULL or 1 for the legacy stream, 2 for the per-thread one, and -1 for no hand-over, which
 * means Skerry's current stream. It may be destroyed after the call. The CPU ignores it. */

/* An array over the tensor's memory, whose contents are ready in the order of `native_stream`. It
 * is placed by hand: on the CPU for pinned memory, and on the GPU for managed memory.
 *
 * On success Skerry owns the tensor; on failure it is still yours. Its deleter is called once no
 * handle uses the memory and Skerry's work on it has finished. That happens on any thread, with no
 * lock held, in the first of these calls to find it so: skr_array_release, skr_borrow_release,
 * skr_synchronize, skr_stream_synchronize, and the deleter of an export. */
SKR_API skr_status skr_dlpack_import(struct DLManagedTensorVersioned* tensor, void* native_stream,
                                     skr_array* array);

/* Borrows the array as skr_array_borrow does, ready in the order of `native_stream`. The tensor's
 * deleter ends the borrow, and may be called on any thread, at exit, or after the array's release.
 * The consumer's work must be on that stream by then, or have finished. */
SKR_API skr_status skr_dlpack_export(skr_array array, int32_t writable, void* native_stream,
                                     struct DLManagedTensorVersioned** tensor);

/* Reads a .npy file of version 1 to 3, with a header of at most 65,535 bytes. A file in Fortran
 * order gives an array with column-major strides. Whatever is wrong with the file is
 * SKR_ERROR_FILE, and is found before memory is allocated for its data. */
SKR_API skr_status skr_npy_load(const char* path, skr_device device, skr_array* array);

/* Writes a .npy file, in Fortran order if the array is column-major. The file is replaced in one
 * step, keeping its permissions, so a failure leaves the old one whole. Links are followed. */
SKR_API skr_status skr_npy_save(const char* path, skr_array array);

/* The same files a piece at a time, so that they may be larger than memory. A piece is the next
 * whole elements in the file's order, in host memory, as skr_array_download would give them. After
 * SKR_ERROR_FILE, a handle can only be released. */
typedef uint64_t skr_npy_file;

typedef struct skr_npy_info {
  int64_t size;
  skr_dtype dtype;
  int32_t rank;
  int32_t column_major; /* the first index varies fastest */
  int32_t reserved;     /* 0 */
  int64_t shape[SKR_MAX_RANK];
} skr_npy_info;

SKR_API skr_status skr_npy_open(const char* path, skr_npy_info* info, skr_npy_file* file);
SKR_API skr_status skr_npy_read(skr_npy_file file, void* data, int64_t bytes);

/* What is at `path` stays as it is until the commit, which needs every element to be written. */
SKR_API skr_status skr_npy_create(const char* path, const skr_npy_info* info, skr_npy_file* file);
SKR_API skr_status skr_npy_write(skr_npy_file file, const void* data, int64_t bytes);
SKR_API skr_status skr_npy_commit(skr_npy_file file);

/* Discards a new file that hasn't been committed. */
SKR_API skr_status skr_npy_release(skr_npy_file file);

#ifdef __cplusplus
}
#endif
#endif
