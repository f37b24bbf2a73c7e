/* Waiting for a GPU in a way that Ctrl-C can end. The library's own waits can't be interrupted, so
 * these come first and leave them little to wait for. */
#pragma once

#include <stdbool.h>

#include "skerry/skerry.h"

void wait_for_event(skr_event event);

/* Waits for the work now on the stream. It leaves a bad stream for the next call to report. */
void wait_for_stream(skr_stream stream);

/* Waits for this fiber's stream, if any array has been placed on a GPU. */
void wait_for_gpu(void);
void note_gpu_array(void);
bool has_used_gpu(void);
