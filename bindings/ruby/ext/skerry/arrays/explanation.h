/* NArray#explain and Skerry.explain. */
#pragma once

#include <ruby.h>

/* Tells Skerry.explain that `value`, should its block return it, is only the value of `[]=`. */
void explanation_note_assignment(VALUE target, VALUE value);

void define_explanation(VALUE skerry, VALUE narray);
