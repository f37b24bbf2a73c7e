/* Skerry::DLPackTensor, and the calls that make one from an array and an array from a tensor. */
#pragma once

#include <ruby.h>

void define_dlpack(VALUE skerry, VALUE native);
