/* The methods of Skerry::Stream. */
#pragma once

#include <ruby.h>

#include "calls/call.h"

/* Work, as call.h describes it, whose product is a new handle. */
typedef skr_status (*StreamMaker)(const void* context, skr_stream* stream);

/* An object that owns what `maker` makes. A `ruby_class` of nil means Skerry::Stream. */
VALUE stream_make(VALUE ruby_class, StreamMaker maker, const void* context, Cost cost);

void define_stream(VALUE skerry);
