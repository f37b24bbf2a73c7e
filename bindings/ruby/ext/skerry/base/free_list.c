#include "base/free_list.h"

#include <ruby.h>
#include <stdatomic.h>

static FreeLink* new_page(size_t bytes) {
  enum { PAGE_ITEMS = 256 };
  char* page = ruby_xcalloc(PAGE_ITEMS, bytes);
  for (size_t i = 0; i + 1 < PAGE_ITEMS; ++i) {
    ((FreeLink*)(page + i * bytes))->next = (FreeLink*)(page + (i + 1) * bytes);
  }
  return (FreeLink*)page;
}

void* free_list_take(FreeList* list, size_t bytes) {
  if (list->ready == NULL) {
    list->ready = atomic_exchange_explicit(&list->returned, NULL, memory_order_acquire);
  }
  if (list->ready == NULL) {
    list->ready = new_page(bytes);
  }
  FreeLink* item = list->ready;
  list->ready = item->next;
  __builtin_prefetch(list->ready, 1);
  return item;
}

/* Items only ever leave `returned` all at once, so a plain compare-and-swap is safe. */
void free_list_give_back(FreeList* list, void* item) {
  FreeLink* link = item;
  FreeLink* first = atomic_load_explicit(&list->returned, memory_order_relaxed);
  do {
    link->next = first;
  } while (!atomic_compare_exchange_weak_explicit(&list->returned, &first, link,
                                                  memory_order_release, memory_order_relaxed));
}
