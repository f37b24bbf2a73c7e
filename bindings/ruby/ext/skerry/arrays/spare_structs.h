/* Memory for NArray structs. The GC frees them by the thousand, which overflows malloc's thread
 * cache, so they are kept for reuse. */
#pragma once

#include <stddef.h>

/* Uninitialised room for one, of `bytes` in every call. Needs the GVL, and raises if there is no
 * memory. */
void* take_spare_struct(size_t bytes);

/* From any thread, since another Ractor may be the one that sweeps. */
void give_back_struct(void* item);

void prepare_spare_structs(void);
