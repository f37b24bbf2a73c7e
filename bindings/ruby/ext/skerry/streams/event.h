/* Skerry::Event: a Ruby object that owns one event handle. */
#pragma once

#include <ruby.h>

#include "skerry/skerry.h"

/* A new Skerry::Event that is done when the work now on `stream` is. */
VALUE event_record(skr_stream stream);

/* Makes later work on `stream` wait for the event. `blocks` says whether that holds up the caller.
 */
void event_enqueue_wait(VALUE event, skr_stream stream, bool blocks);

void define_event(VALUE skerry);
