/* Memory for structs of one size. The GC frees them by the thousand, which overflows malloc's
 * thread cache, so they are kept for reuse. */
#pragma once

#include <stddef.h>

typedef struct FreeLink {
  struct FreeLink* next;
} FreeLink;

/* It starts as zeros. */
typedef struct FreeList {
  FreeLink* ready;
  FreeLink* _Atomic returned;
} FreeList;

/* Uninitialised room for a struct that holds at least a pointer. `bytes` must be the same in every
 * call. Needs the GVL, and raises if there is no memory. */
void* free_list_take(FreeList* list, size_t bytes);

/* From any thread, since another Ractor may be the one that sweeps. */
void free_list_give_back(FreeList* list, void* item);
