/* What loaded libraries import of Numo's C API. */
#pragma once

#include <stdbool.h>

typedef struct Imports {
  const char* library; /* its path */
  const char* lacking; /* a function that Skerry doesn't have, or null */
  bool takes_pointers;
} Imports;

/* Whether any library has imported some of it. This is quick unless one has just been loaded. */
bool is_api_imported(void);

/* For the innermost extension that Ruby is requiring now, if there is one. */
Imports imports_of_loading_extension(void);
