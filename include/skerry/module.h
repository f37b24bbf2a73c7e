/* CUDA kernels of your own, on Skerry's arrays. Everything here needs a GPU, and otherwise gives
 * SKR_ERROR_NO_DEVICE. Modules need a driver for CUDA 12.4 or later. */
#ifndef SKERRY_MODULE_H
#define SKERRY_MODULE_H

#include "skerry/array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Kernels and variables on one GPU. For SKR_DEVICE_DEFAULT that is the "device" setting's, or under
 * "auto" the first that is usable. */
typedef uint64_t skr_module;

typedef struct skr_compile_options {
  int64_t size;
  const char* file_name;      /* for messages, and its folder for includes; NULL is "module.cu" */
  const char* const* options; /* NVRTC's, such as "-DN=4" */
  const char* const* include_paths;
  const char* const* instantiations; /* of templates, such as "scale<float>" */
  int32_t option_count;
  int32_t include_path_count;
  int32_t instantiation_count;
  skr_device device;
} skr_compile_options;

/* Compiles CUDA C++ with NVRTC, or takes it from the disk cache if neither it nor a header that it
 * includes has changed. It can include <skerry/span.hpp>. SKR_ERROR_COMPILE comes with NVRTC's log.
 * `options` may be NULL. */
SKR_API skr_status skr_module_compile(const char* source, const skr_compile_options* options,
                                      skr_module* module);

/* Loads PTX, a cubin or a fatbin. One that is damaged or for another GPU is SKR_ERROR_ARGUMENT. */
SKR_API skr_status skr_module_load(const void* image, int64_t bytes, skr_device device,
                                   skr_module* module);

/* Never waits. The module lasts as long as its kernels' handles and their launches do. */
SKR_API skr_status skr_module_release(skr_module module);

typedef uint64_t skr_kernel;

/* `name` is as in the source ("fill", "image::blur"), one of the instantiations, or mangled. An
 * unknown or overloaded one is SKR_ERROR_ARGUMENT, with the module's kernels in the message. */
SKR_API skr_status skr_kernel_find(skr_module module, const char* name, skr_kernel* kernel);
SKR_API skr_status skr_kernel_release(skr_kernel kernel);

typedef int32_t skr_parameter_kind;
enum {
  SKR_PARAMETER_UNKNOWN = 0, /* a struct, or anything in a cubin or a fatbin */
  SKR_PARAMETER_INTEGER = 1, /* or a pointer */
  SKR_PARAMETER_FLOAT = 2
};

typedef struct skr_parameter_info {
  int64_t size;
  int32_t bytes;
  skr_parameter_kind kind;
} skr_parameter_info;

SKR_API skr_status skr_kernel_parameter_count(skr_kernel kernel, int32_t* count);
SKR_API skr_status skr_kernel_parameter(skr_kernel kernel, int32_t index, skr_parameter_info* info);

/* An array becomes a pointer for a parameter of 8 bytes, and a skerry::Span for one of 16. The
 * kernel sees its elements in row-major order, so one that it may write must lie that way, with no
 * gaps. An array that Skerry placed on the CPU is brought over; one placed there by hand is an
 * error. */
typedef int64_t skr_argument_kind;
enum {
  SKR_ARGUMENT_VALUE = 0,      /* the `bytes` bytes at `value` */
  SKR_ARGUMENT_ARRAY = 1,      /* `array`, which the kernel may read and write */
  SKR_ARGUMENT_CONST_ARRAY = 2 /* `array`, which the kernel only reads */
};

typedef struct skr_argument {
  skr_argument_kind kind;
  skr_array array;
  const void* value;
  int64_t bytes;
} skr_argument;

typedef struct skr_launch_options {
  int64_t size;
  int64_t grid[3];      /* in blocks; y and z may be left 0 for 1, and an x of 0 launches nothing */
  int64_t block[3];     /* in threads; y and z may be left 0 for 1 */
  int64_t shared_bytes; /* dynamic, up to the GPU's limit */
  skr_stream stream;    /* 0 is the current stream */
} skr_launch_options;

/* Checks the arguments' count and sizes and the grid (SKR_ERROR_ARGUMENT), and enqueues the kernel.
 * Its arrays, and those bound to the module's symbols, are evaluated and ordered as for any other
 * operation. */
SKR_API skr_status skr_kernel_launch(skr_kernel kernel, const skr_launch_options* options,
                                     int32_t count, const skr_argument* arguments);

/* The same for a kernel whose blocks wait for each other. All of them run at once, so there can be
 * at most the GPU's multiprocessors times skr_kernel_info's `resident_blocks`. */
SKR_API skr_status skr_kernel_launch_cooperative(skr_kernel kernel,
                                                 const skr_launch_options* options, int32_t count,
                                                 const skr_argument* arguments);

typedef struct skr_kernel_info {
  int64_t size;
  int32_t most_threads; /* in a block */
  int32_t registers;    /* for each thread */
  int32_t local_bytes;  /* for each thread */
  int32_t shared_bytes; /* static */
  int32_t constant_bytes;
  int32_t resident_blocks; /* at once on a multiprocessor, of the size that was asked about */
} skr_kernel_info;

/* `threads` and `shared_bytes` describe a block, and the second is its dynamic shared memory. */
SKR_API skr_status skr_kernel_describe(skr_kernel kernel, int32_t threads, int32_t shared_bytes,
                                       skr_kernel_info* info);

/* An elementwise function from one CUDA C++ expression, such as "x > 0 ? x : slope * x" with
 * `parameters` "x, slope". There are 1 to 16 operands. They broadcast together and keep their own
 * types, and the value is converted to `dtype`, which the expression knows as T. It is enqueued at
 * once, in one pass with the expressions that make the operands. */
SKR_API skr_status skr_apply_custom(const char* parameters, const char* expression, int32_t count,
                                    const skr_array* operands, skr_dtype dtype, skr_array* result);

#ifdef __cplusplus
}
#endif
#endif
