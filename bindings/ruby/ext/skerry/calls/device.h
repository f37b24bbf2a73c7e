/* In Ruby a device is its name: "cpu" or "cuda:N". */
#pragma once

#include <ruby.h>

#include "skerry/skerry.h"

VALUE device_to_ruby(skr_device device);

/* Takes a String or a Symbol, and starts that device. For nil it gives SKR_DEVICE_DEFAULT. */
skr_device device_from_ruby(VALUE name);
