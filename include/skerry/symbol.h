/* Arrays behind `__device__` symbols, and modules' other variables.
 *
 * A symbol is a `T*` or a `skerry::Span<T>`, which are told apart by their sizes; any other size is
 * SKR_ERROR_ARGUMENT, as is an unknown name. Changes are enqueued on the current stream. */
#ifndef SKERRY_SYMBOL_H
#define SKERRY_SYMBOL_H

#include "skerry/module.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Binds a new, writable array on the module's GPU, with row-major `data` or with zeros for NULL.
 * `array` receives a handle to it, unless it is NULL. */
SKR_API skr_status skr_symbol_allocate(skr_module module, const char* name, skr_dtype dtype,
                                       int32_t rank, const int64_t* shape, const void* data,
                                       skr_array* array);

/* Makes the array an unseen argument of each of the module's later launches, by the rules of
 * skr_argument. The binding keeps the array alive, and replaces any before it. Launches already
 * enqueued keep the array that they had: the change waits for them on the device, not on the host.
 */
SKR_API skr_status skr_symbol_bind(skr_module module, const char* name, skr_array array,
                                   int32_t writable);

/* Binds a copy of the bound array whose first axis has `extent`: cut short, or padded with zeros.
 * `array` receives a handle to it, unless it is NULL. */
SKR_API skr_status skr_symbol_resize(skr_module module, const char* name, int64_t extent,
                                     skr_array* array);

/* A new handle to the bound array, or 0 if there is none. */
SKR_API skr_status skr_symbol_get(skr_module module, const char* name, skr_array* array);

/* Nulls the symbol, and only then lets go of any array. */
SKR_API skr_status skr_symbol_unbind(skr_module module, const char* name);

/* An ordinary `__device__` or `__constant__` variable. `bytes` must be exactly its size. Both
 * copies come after the module's launches on every stream, and a read waits for them. A symbol that
 * is bound can't be written. */
SKR_API skr_status skr_variable_size(skr_module module, const char* name, int64_t* bytes);
SKR_API skr_status skr_variable_read(skr_module module, const char* name, void* data,
                                     int64_t bytes);
SKR_API skr_status skr_variable_write(skr_module module, const char* name, const void* data,
                                      int64_t bytes);

/* An array behind a symbol of a program built with nvcc. skerry/cuda.hpp wraps this. */
typedef uint64_t skr_binding;

/* Points the symbol of `bytes` bytes at device address `symbol` to the array, which must be
 * row-major with no gaps and on that GPU. Skerry doesn't see your launches, so the array is
 * borrowed, as by skr_array_borrow. `*binding` must be 0, or a binding that the new one replaces on
 * success. */
SKR_API skr_status skr_binding_set(void* symbol, int64_t bytes, skr_array array, int32_t writable,
                                   skr_binding* binding);

/* Nulls the symbol and ends the loan. It succeeds after cudaDeviceReset too. */
SKR_API skr_status skr_binding_release(skr_binding binding);

#ifdef __cplusplus
}
#endif
#endif
