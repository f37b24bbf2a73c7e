/* The storage of Numo::RObject, whose methods are written in Ruby. An array owns a row of slots,
 * and a view has an Int64 array of positions in its owner's. */
#pragma once

#include <ruby.h>

void define_objects(VALUE narray);
