/* The stream-ordered allocator and its registry.
 *
 * Every allocation has an associated stream. Device memory may be used by work enqueued on that
 * stream from the moment it is allocated, and freed as soon as the last such work is enqueued. The
 * other kinds may also be touched by the host at once. On the CPU device all kinds are ordinary
 * memory, so the same program runs. */
#ifndef SKERRY_MEMORY_H
#define SKERRY_MEMORY_H

#include "skerry/device.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t skr_memory_kind;
enum { SKR_MEMORY_DEVICE = 0, SKR_MEMORY_PINNED = 1, SKR_MEMORY_MANAGED = 2, SKR_MEMORY_HOST = 3 };

/* Allocates on the stream's device, aligned to 256 bytes. Zero bytes give NULL. */
SKR_API skr_status skr_memory_allocate(int64_t bytes, skr_memory_kind kind, skr_stream stream,
                                       void** pointer);

/* The same for a bare cudaStream_t, which is used only during the call. */
SKR_API skr_status skr_memory_allocate_native(int64_t bytes, skr_memory_kind kind,
                                              skr_device device, void* native, void** pointer);

/* Frees in the order of the associated stream, and never waits. NULL is ignored. Any other address
 * that isn't the base of a live allocation is SKR_ERROR_UNKNOWN_POINTER. */
SKR_API skr_status skr_memory_free(void* pointer);

typedef struct skr_memory_info {
  int64_t size;
  void* base;
  int64_t bytes;       /* as asked for */
  uint64_t stream_id;  /* the associated stream, as in skr_stream_info */
  void* native_stream; /* NULL for the default stream */
  skr_memory_kind kind;
  skr_device device;
} skr_memory_info;

/* Answers for any address inside a live or registered allocation. */
SKR_API skr_status skr_memory_describe(const void* pointer, skr_memory_info* info);

/* Hands the allocation around `pointer` to `stream`, which first waits for the old stream's work.
 * An unknown pointer is registered as device memory of size 0, which matches only that address.
 * NULL is SKR_ERROR_NULL_POINTER; memory that Skerry has freed is SKR_ERROR_UNKNOWN_POINTER. */
SKR_API skr_status skr_memory_set_stream(const void* pointer, skr_stream stream);
SKR_API skr_status skr_memory_set_native_stream(const void* pointer, skr_device device,
                                                void* native);

/* Enters memory from another allocator in the registry, and removes it again. It stays yours. */
SKR_API skr_status skr_memory_register(void* base, int64_t bytes, skr_memory_kind kind,
                                       skr_stream stream);
SKR_API skr_status skr_memory_unregister(void* base);

/* Copies in the order of `stream`, between any kinds of memory, as memmove does. When it returns,
 * an ordinary host source may be reused and an ordinary host target is filled; between device,
 * pinned and managed memory it only enqueues. A range that runs off the end of an allocation in the
 * registry is an error. */
SKR_API skr_status skr_memory_copy(void* target, const void* source, int64_t bytes,
                                   skr_stream stream);

/* Gives every unused region back to the system. It may wait for the device. */
SKR_API skr_status skr_memory_trim(void);

typedef struct skr_memory_usage {
  int64_t size;
  int64_t live_bytes;
  int64_t reserved_bytes;
} skr_memory_usage;

/* The figures of one pool; skr_stats_get has the totals. */
SKR_API skr_status skr_memory_get_usage(skr_device device, skr_memory_kind kind,
                                        skr_memory_usage* usage);

/* The bytes of memory that the host has, or the limit of this process's control group if less. */
SKR_API skr_status skr_memory_host_capacity(int64_t* bytes);

/* Called before an allocation fails, to free what it can; the allocation is then tried again. It
 * runs on the allocating thread, perhaps within an update of an array, so it may call Skerry but
 * mustn't write to arrays. NULL removes it. */
typedef void (*skr_pressure_hook)(int64_t bytes_wanted, void* context);
SKR_API skr_status skr_memory_set_pressure_hook(skr_pressure_hook hook, void* context);

#ifdef __cplusplus
}
#endif
#endif
