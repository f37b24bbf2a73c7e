/* The handle that a Skerry::Stream owns. */
#pragma once

#include <ruby.h>

#include "skerry/skerry.h"

typedef struct Stream {
  skr_stream handle; /* 0 once closed */
  skr_stream_info info;
} Stream;

/* An object with no class yet, whose data is a closed Stream. */
VALUE stream_allocate(void);

/* Closes it, unless it is closed already. */
void stream_release(Stream* stream);

/* Raises unless `object` is a Skerry::Stream. The other two raise for a closed one too. */
Stream* stream_of(VALUE object);
const Stream* open_stream_of(VALUE object);
static inline skr_stream stream_handle(VALUE object) { return open_stream_of(object)->handle; }
