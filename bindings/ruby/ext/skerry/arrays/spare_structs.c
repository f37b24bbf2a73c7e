#include "arrays/spare_structs.h"

#include <stdatomic.h>

#include "base/ractors.h"

typedef struct Spare {
  struct Spare* next;
} Spare;

static Spare* _Atomic returned;

static void give_back_all(void* copy) {
  for (Spare *item = *(Spare**)copy, *next = NULL; item != NULL; item = next) {
    next = item->next;
    give_back_struct(item);
  }
  ruby_xfree(copy);
}

/* The head of the list that a Ractor takes from. */
static RactorLocal ready_lists = {.bytes = sizeof(Spare*), .type = {.free = give_back_all}};

static Spare* new_page(size_t bytes) {
  enum { PAGE_ITEMS = 256 };
  char* page = ruby_xcalloc(PAGE_ITEMS, bytes);
  for (size_t i = 0; i + 1 < PAGE_ITEMS; ++i) {
    ((Spare*)(page + i * bytes))->next = (Spare*)(page + (i + 1) * bytes);
  }
  return (Spare*)page;
}

void* take_spare_struct(size_t bytes) {
  Spare** ready = (Spare**)ractor_local(&ready_lists);
  Spare* item = *ready;
  if (item == NULL) {
    item = atomic_exchange_explicit(&returned, NULL, memory_order_acquire);
  }
  if (item == NULL) {
    item = new_page(bytes);
  }
  *ready = item->next;
  __builtin_prefetch(*ready, 1);
  return item;
}

/* Items only ever leave `returned` all at once, so a plain compare-and-swap is safe. */
void give_back_struct(void* item) {
  Spare* spare = item;
  Spare* first = atomic_load_explicit(&returned, memory_order_relaxed);
  do {
    spare->next = first;
  } while (!atomic_compare_exchange_weak_explicit(&returned, &first, spare, memory_order_release,
                                                  memory_order_relaxed));
}

void prepare_spare_structs(void) { ractor_local_prepare(&ready_lists); }
