/* Skerry's C ABI. Include this header and link with -lskerry.
 *
 * Every call is thread-safe. Every call but skr_version and skr_last_error returns a status, and a
 * failed call writes no output and changes no array. Objects are 64-bit handles: each handle has
 * one owner who releases it, 0 is never one, and a stale or made-up handle is an error. A struct
 * that begins with `size` must have it set to the struct's sizeof; zero is every other field's
 * default. */
#ifndef SKERRY_SKERRY_H
#define SKERRY_SKERRY_H

#include "skerry/array.h"
#include "skerry/convolve.h"
#include "skerry/core.h"
#include "skerry/create.h"
#include "skerry/device.h"
#include "skerry/exchange.h"
#include "skerry/explain.h"
#include "skerry/fft.h"
#include "skerry/join.h"
#include "skerry/linalg.h"
#include "skerry/memory.h"
#include "skerry/module.h"
#include "skerry/morphology.h"
#include "skerry/ops.h"
#include "skerry/reduce.h"
#include "skerry/regions.h"
#include "skerry/resample.h"
#include "skerry/select.h"
#include "skerry/statistics.h"
#include "skerry/symbol.h"
#include "skerry/view.h"

#endif
