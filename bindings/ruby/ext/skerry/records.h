/* Memory for NArray structs. The GC frees them by the thousand, which overflows malloc's thread
 * cache, so they are kept for reuse. */
#pragma once

#include "narray.h"

/* A zeroed struct. Needs the GVL, and raises if there is no memory. */
NArray* record_take(void);

/* From any thread, since another Ractor may be the one that sweeps. */
void record_give_back(NArray* array);
