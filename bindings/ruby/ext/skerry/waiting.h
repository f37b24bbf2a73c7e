/* Waiting for a GPU in a way that Ctrl-C can end. The library's own waits can't be interrupted, so
 * these come first and leave them little to wait for. */
#pragma once

#include "narray.h"

void wait_for_event(skr_event event);

/* Waits for the work now on the stream. It leaves a bad stream for the next call to report. */
void wait_for_stream(skr_stream stream);

/* Waits for this fiber's stream, if any array has been placed on a GPU. */
void wait_for_gpu(void);
void note_gpu_array(void);
bool has_used_gpu(void);

/* Before reading an array. Only the first read of a GPU's array after it is made or written waits.
 */
static inline void wait_for_array(NArray* array) {
  NArray* owner = narray_owner(array);
  if (array->first_device != SKR_DEVICE_CPU && owner->awaited != (uint32_t)owner->writes + 1) {
    wait_for_gpu();
    owner->awaited = (uint32_t)owner->writes + 1;
  }
}

/* After a write too small to be worth waiting for. */
static inline void skip_wait_for_write(NArray* array) { ++narray_owner(array)->awaited; }
