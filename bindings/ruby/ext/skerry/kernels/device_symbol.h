/* Binds arrays to a module's symbols. Skerry::Module::Bindings remembers which. */
#pragma once

#include <ruby.h>

void define_device_symbol(VALUE native);
