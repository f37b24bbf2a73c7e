/* A profiler that prints the ranges it is told of, by the protocol of NVIDIA's NVTX headers. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef void (*Function)(void);

typedef struct {
  size_t size;
  int (*get_table)(int module, Function*** table, unsigned* size);
} Callbacks;

static int push(const char* const* attributes) { return printf("push %s\n", attributes[5]); }
static int pop(void) { return puts("pop"); }
static void mark(const char* text) { printf("mark %s\n", text); }
static void end(uint64_t range) { printf("end %d\n", (int)range); }
static uint64_t start(const char* text) {
  printf("start %s\n", text);
  return 42;
}

int InitializeInjectionNvtx2(const void* (*get_exports)(uint32_t)) {
  Function** table = NULL;
  unsigned size = 0;
  if (!((const Callbacks*)get_exports(1))->get_table(1, &table, &size) || size < 12) {
    return 0;
  }
  *table[2] = (Function)mark;
  *table[5] = (Function)start;
  *table[7] = (Function)end;
  *table[8] = (Function)push;
  *table[11] = (Function)pop;
  return 1;
}
