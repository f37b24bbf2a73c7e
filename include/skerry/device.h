/* Devices, streams and events. */
#ifndef SKERRY_DEVICE_H
#define SKERRY_DEVICE_H

#include "skerry/core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* GPU number N is SKR_DEVICE_CUDA + N. SKR_DEVICE_DEFAULT follows the "device" setting: under
 * "auto", streams and raw memory are on the first usable GPU, and arrays are placed by size. */
typedef int32_t skr_device;
enum { SKR_DEVICE_DEFAULT = 0, SKR_DEVICE_CPU = 1, SKR_DEVICE_CUDA = 2 };

/* Finds "cpu", "cuda", "cuda:N" or "default", and starts the device. The result is never
 * SKR_DEVICE_DEFAULT. SKR_ERROR_NO_DEVICE comes with the reason. */
SKR_API skr_status skr_device_find(const char* name, skr_device* device);

/* The GPUs that the driver sees, which is 0 without a driver. It starts none of them. */
SKR_API skr_status skr_device_count(int32_t* gpus);

typedef struct skr_device_info {
  int64_t size;
  int64_t memory_bytes;
  int64_t free_bytes;     /* as the system sees it, so without what Skerry's pools hold */
  int64_t processors;     /* a GPU's multiprocessors, or the threads that Skerry uses on the CPU */
  int64_t driver_version; /* the CUDA that its driver supports, as 13000 for 13.0; 0 for the CPU */
  char name[256];
} skr_device_info;

/* It starts the device. */
SKR_API skr_status skr_device_describe(skr_device device, skr_device_info* info);

/* `attribute` is a value of CUDA's cudaDeviceAttr. The CPU has none: SKR_ERROR_NO_DEVICE. */
SKR_API skr_status skr_device_attribute(skr_device device, int32_t attribute, int32_t* value);

/* Calls `body` on disjoint ranges that cover [0, count), on the threads of Skerry's CPU back end,
 * and waits. `body` may call this again, which then uses no more threads. */
typedef void (*skr_range_body)(int64_t begin, int64_t end, void* context);
SKR_API skr_status skr_parallel_for(int64_t count, skr_range_body body, void* context);

/* Call after cudaDeviceReset and before the next skr_memory_allocate, whose fast path never enters
 * the driver and so can't notice a reset. Harmless at any other time. */
SKR_API skr_status skr_device_refresh(void);

/* Waits for all enqueued work on every GPU that Skerry has used. It sends held-back work
 * first (see skr_eval_later), and evaluates nothing else. */
SKR_API skr_status skr_synchronize(void);

/* Waits for the kernels that are being compiled in the background, or are due to be. An expression
 * is due once it has run three times, so a benchmark runs its work that often first. */
SKR_API skr_status skr_finish_tuning(void);

/* Call it just before a fork whose child is to use this process's arrays. CUDA doesn't survive a
 * fork, so under "auto" this gives a host copy to each array that Skerry placed on a GPU, and the
 * child then has it on the CPU. A copy is kept until the array is next written to. It copies at
 * most half of the host's free memory, smallest first. In the child, the rest give
 * SKR_ERROR_DEVICE_LOST, as do arrays that are borrowed or were placed on a GPU by hand. */
SKR_API skr_status skr_prepare_fork(void);

/* A queue of work on one device. CPU streams are synchronous. Where a call takes a stream, 0 stands
 * for the default device's default stream, which on a GPU is CUDA's legacy stream. */
typedef uint64_t skr_stream;

/* A new stream, which doesn't synchronise with the legacy stream. */
SKR_API skr_status skr_stream_create(skr_device device, skr_stream* stream);

/* One that does, like cudaStreamCreate's: it and the legacy stream wait for each other's work. */
SKR_API skr_status skr_stream_create_blocking(skr_device device, skr_stream* stream);

/* A handle to a cudaStream_t that stays yours. It must outlive the handle, and any time for which
 * the handle is a thread's current stream. NULL gives the device's default stream. */
SKR_API skr_status skr_stream_wrap(skr_device device, void* native, skr_stream* stream);

/* The calling thread's per-thread default stream. Only this thread may enqueue work on it. */
SKR_API skr_status skr_stream_per_thread(skr_device device, skr_stream* stream);

/* Never waits. Enqueued work still runs, and memory allocated on the stream stays valid. */
SKR_API skr_status skr_stream_release(skr_stream stream);

/* Arrays are evaluated on the calling thread's current stream; on other devices than that stream's,
 * on their default streams. Setting 0, or releasing the handle that was set, clears it. */
SKR_API skr_status skr_stream_set_current(skr_stream stream);

/* A new handle to the current stream, or 0 if none is set. */
SKR_API skr_status skr_stream_get_current(skr_stream* stream);

typedef struct skr_stream_info {
  int64_t size;
  uint64_t id;  /* 0 for a default stream; otherwise never reused, unlike `native` */
  void* native; /* the cudaStream_t; on the CPU, a token that skr_stream_wrap accepts */
  skr_device device;
} skr_stream_info;

SKR_API skr_status skr_stream_describe(skr_stream stream, skr_stream_info* info);
SKR_API skr_status skr_stream_synchronize(skr_stream stream);

/* Whether all the work that has been enqueued on it has finished. */
SKR_API skr_status skr_stream_done(skr_stream stream, int32_t* done);

/* A point in a stream's work. */
typedef uint64_t skr_event;

/* A new event that is done when the work now on `stream` is. */
SKR_API skr_status skr_event_record(skr_stream stream, skr_event* event);

/* Makes later work on `stream` wait for the event, on the device. */
SKR_API skr_status skr_stream_wait(skr_stream stream, skr_event event);
SKR_API skr_status skr_event_done(skr_event event, int32_t* done);
SKR_API skr_status skr_event_synchronize(skr_event event);

/* Waits for both events, which must be of one device, and gives the time between them. */
SKR_API skr_status skr_event_elapsed(skr_event start, skr_event end, double* seconds);
SKR_API skr_status skr_event_release(skr_event event);

#ifdef __cplusplus
}
#endif
#endif
