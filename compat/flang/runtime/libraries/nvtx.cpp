// The ranges of the module nvtx. A profiler names a library in NVTX_INJECTION64_PATH, which fills
// in a table of the functions that it wants called. Without one they do nothing.
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>

namespace {

/// Positions in NVTX's table of its core functions.
enum Function : uint8_t {
  Mark = 2,
  Start = 5,
  End = 7,
  PushWithAttributes = 8,
  Pop = 11,
  Count = 16
};

struct Attributes {
  uint16_t version = 3;
  uint16_t bytes = sizeof(Attributes);
  uint32_t category = 0;
  int32_t has_color = 0;
  uint32_t color = 0;
  int64_t payload[2] = {};
  int32_t is_ascii = 1;
  const char* message = nullptr;
};

/// The other modules have tables too, since a profiler may insist on them.
constexpr int module_count = 8;
void* functions[module_count][2 * Count];
void** slots[module_count][2 * Count + 1];

int get_table(int module, void**** table, unsigned* size) {
  if (module < 1 || module >= module_count) {
    return 0;
  }
  for (int position = 1; position < 2 * Count; ++position) {
    slots[module][position] = &functions[module][position];
  }
  if (table != nullptr) {
    *table = slots[module];
  }
  if (size != nullptr) {
    *size = 2 * Count;
  }
  return 1;
}

const void* get_exports(uint32_t which) {
  static const struct {
    size_t bytes = 2 * sizeof(void*);
    decltype(get_table)* get = get_table;
  } callbacks;
  return which == 1 ? &callbacks : nullptr;
}

bool attach_profiler() {
  const char* path = secure_getenv("NVTX_INJECTION64_PATH");
  void* library = path != nullptr ? dlopen(path, RTLD_LAZY) : nullptr;
  void* start = library != nullptr ? dlsym(library, "InitializeInjectionNvtx2") : nullptr;
  return start != nullptr &&
         reinterpret_cast<int (*)(decltype(get_exports)*)>(start)(get_exports) != 0;
}

template <class Result, class... Arguments>
Result call(Function function, Arguments... arguments) {
  static const bool is_attached = attach_profiler();
  void* address = is_attached ? functions[1][function] : nullptr;
  return address != nullptr ? reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...)
                            : Result();
}

}  // namespace

extern "C" {

// Many programs declare these themselves, and link with -lnvToolsExt, which CUDA no longer has.
int nvtxRangePushEx(const void* attributes) { return call<int>(PushWithAttributes, attributes); }
int nvtxRangePushA(const char* message) {
  const Attributes attributes{.message = message};
  return nvtxRangePushEx(&attributes);
}
int nvtxRangePop() { return call<int>(Pop); }
uint64_t nvtxRangeStartA(const char* message) { return call<uint64_t>(Start, message); }
void nvtxRangeEnd(uint64_t range) { call<void>(End, range); }
void nvtxMarkA(const char* message) { call<void>(Mark, message); }

/// A `color` of 0 is the profiler's choice.
void skr_cuf_nvtx_push(const char* message, uint32_t color) {
  const Attributes attributes{.has_color = color != 0 ? 1 : 0, .color = color, .message = message};
  nvtxRangePushEx(&attributes);
}
}
