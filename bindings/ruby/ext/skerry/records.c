#include "records.h"

typedef union Record {
  NArray array;
  union Record* next;
} Record;

/* Records only ever leave `returned` all at once, so a plain compare-and-swap is safe. */
static Record* _Atomic returned;
static Record* ready;

NArray* record_take(void) {
  if (ready == NULL) {
    ready = atomic_exchange_explicit(&returned, NULL, memory_order_acquire);
  }
  if (ready == NULL) {
    enum { PAGE_RECORDS = 256 };
    Record* page = ZALLOC_N(Record, PAGE_RECORDS);
    for (int i = 0; i + 1 < PAGE_RECORDS; ++i) {
      page[i].next = &page[i + 1];
    }
    ready = page;
  }
  Record* record = ready;
  ready = record->next;
  __builtin_prefetch(ready, 1);
  record->array = (NArray){0};
  return &record->array;
}

void record_give_back(NArray* array) {
  Record* record = (Record*)array;
  Record* first = atomic_load_explicit(&returned, memory_order_relaxed);
  do {
    record->next = first;
  } while (!atomic_compare_exchange_weak_explicit(&returned, &first, record, memory_order_release,
                                                  memory_order_relaxed));
}
