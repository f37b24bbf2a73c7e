/* Skerry::Native's functions that make sequences: counted, evenly spaced, random, and the ones and
 * zeros of `eye`. Each takes the result's class first. */
#pragma once

#include <ruby.h>

void define_sequences(VALUE native);
