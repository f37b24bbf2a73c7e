/* The library's current stream belongs to a native thread, and Ruby's to a fiber. The fiber's is
 * the truth, and is handed to the library before each call. */
#pragma once

#include <ruby.h>

#include "skerry/skerry.h"

/* The Skerry::Stream of this fiber's innermost `use` block, or nil. */
VALUE fiber_stream(void);
void set_fiber_stream(VALUE stream);

/* That stream's handle; 0 if there is none, or it has been closed. */
skr_stream fiber_stream_handle(void);

/* Makes `stream`, or none for 0, current on this native thread. Needs no GVL. */
skr_status make_stream_current(skr_stream stream);
