/* Options that name one of a few things. */
#pragma once

#include <ruby.h>
#include <stdint.h>

/* The position of the Symbol `value` among `names`, which end with NULL. It is `usual` for Qundef.
 */
int32_t choice(const char* keyword, VALUE value, const char* const* names, int32_t usual);
