/* Skerry::Native's functions that make an array from a rule. Each takes the result's class first.
 */
#pragma once

#include <ruby.h>

void define_rules(VALUE native);
