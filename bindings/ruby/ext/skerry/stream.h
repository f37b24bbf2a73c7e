/* Skerry::Stream: a Ruby object that owns one stream handle. */
#pragma once

#include <ruby.h>

#include "call.h"

/* Work, as call.h describes it, whose product is a new handle. */
typedef skr_status (*StreamMaker)(const void* context, skr_stream* stream);

/* An object that owns what `maker` makes. A `ruby_class` of nil means Skerry::Stream. */
VALUE stream_make(VALUE ruby_class, StreamMaker maker, const void* context, Cost cost);

/* Raises unless `stream` is an open Skerry::Stream. */
skr_stream stream_handle(VALUE stream);

/* The stream of this fiber's innermost `use` block; 0 if there is none, or it has been closed. */
skr_stream fiber_stream_handle(void);

void define_stream(VALUE skerry);
