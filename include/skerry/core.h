/* Statuses, messages, settings and counters. */
#ifndef SKERRY_CORE_H
#define SKERRY_CORE_H

#include <stdint.h>

#if defined(__GNUC__)
#define SKR_API __attribute__((visibility("default"), warn_unused_result))
#else
#define SKR_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t skr_status;
enum {
  SKR_OK = 0,
  SKR_ERROR_ARGUMENT = 1,        /* a value that the call doesn't accept */
  SKR_ERROR_HANDLE = 2,          /* a released, made-up or wrong kind of handle */
  SKR_ERROR_SHAPE = 3,           /* shapes that don't fit together, or a size that overflows */
  SKR_ERROR_TYPE = 4,            /* an operation that the element type doesn't have */
  SKR_ERROR_INDEX = 5,           /* an index or axis out of range */
  SKR_ERROR_OUT_OF_MEMORY = 6,   /* everything stays usable */
  SKR_ERROR_NULL_POINTER = 7,    /* NULL where an address is needed */
  SKR_ERROR_UNKNOWN_POINTER = 8, /* an address that isn't that of a live allocation */
  SKR_ERROR_NOT_SUPPORTED = 9,   /* a valid request that this version can't carry out */
  SKR_ERROR_NO_DEVICE = 10,      /* the GPU, its driver or a library it needs is missing */
  SKR_ERROR_DEVICE = 11,         /* the driver refused a call */
  SKR_ERROR_DEVICE_LOST = 12,    /* the object's context ended: a fork, a reset or a kernel fault */
  SKR_ERROR_COMPILE = 13,        /* NVRTC rejected a kernel */
  SKR_ERROR_INTERNAL = 14,       /* a bug in Skerry */
  SKR_ERROR_FILE = 15,           /* a file that can't be read, written or understood */
  SKR_ERROR_INTERRUPTED = 16,    /* the interrupt hook ended the call, which may be made again */
  SKR_ERROR_LINALG = 17          /* a matrix that a solver can't take, such as a singular one */
};

/* The library's version, as "major.minor.patch". */
SKR_API const char* skr_version(void);

/* What was wrong with this thread's last failed call; "" before the first. The text lasts until the
 * thread's next failure. */
SKR_API const char* skr_last_error(void);

/* The report that `skerry info` prints. Like all text returned through a `const char**`, it lasts
 * until this thread's next call that returns text that way. */
SKR_API skr_status skr_describe(const char** text);

/* The settings are "device", "threads", "cache_dir", "cache_limit", "memory_limit" and "tuning".
 * Each starts from the variable of its name (SKERRY_DEVICE...), and "" restores its default. */
SKR_API skr_status skr_setting_set(const char* name, const char* value);
SKR_API skr_status skr_setting_get(const char* name, const char** value);

/* Asked whether a call should stop, every few milliseconds of a pass on the CPU and all through a
 * wait for a GPU. It runs on the thread that made the call, must be quick, and mustn't call Skerry.
 * To stop the call it returns non-zero, and goes on doing so until the call has returned.
 *
 * The call then fails with SKR_ERROR_INTERRUPTED and has changed no array, though host memory that
 * it was to fill may be partly filled. Work on a GPU runs on. A call that is nearly done, is
 * writing in place or is inside another library may succeed instead.
 *
 * There is one hook for the process, and NULL removes it. */
typedef int32_t (*skr_interrupt_hook)(void* context);
SKR_API skr_status skr_interrupt_set_hook(skr_interrupt_hook hook, void* context);

typedef struct skr_stats {
  int64_t size;
  int64_t kernels;        /* passes run, on either back end */
  int64_t compiles;       /* kernels that NVRTC compiled; one loaded from the cache doesn't count */
  int64_t live_bytes;     /* allocated and not yet freed, over all devices and kinds of memory */
  int64_t peak_bytes;     /* the most that live_bytes has been, to 16 MiB for each extra stream */
  int64_t reserved_bytes; /* held by the pools, in use or not */
} skr_stats;

/* Held-back work is sent first, so that it is counted. */
SKR_API skr_status skr_stats_get(skr_stats* stats);

/* Only live_bytes. It leaves held-back work alone, so a garbage collector can ask as often as it
 * likes. */
SKR_API skr_status skr_stats_live_bytes(int64_t* bytes);

/* Lowers peak_bytes to live_bytes. */
SKR_API skr_status skr_stats_reset_peak(void);

#ifdef __cplusplus
}
#endif
#endif
