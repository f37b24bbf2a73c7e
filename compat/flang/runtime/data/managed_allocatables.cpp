// Plain allocatables under -stdpar or -gpu=managed. Without a GPU they stay as they are.
#include <algorithm>
#include <cstdlib>

#include "data/descriptor.hpp"
#include "data/memory.hpp"
#include "device.hpp"
#include "entry_points.hpp"
#include "flang_runtime.hpp"

using namespace skr::cuf;

namespace {

bool is_wanted() { return current_device() != SKR_DEVICE_CPU; }

void* managed_if_wanted(size_t bytes) {
  return is_wanted() ? allocate(bytes, SKR_MEMORY_MANAGED) : std::malloc(bytes);
}

thread_local int managing = 0;

void* allocate_unmarked(size_t bytes, int64_t* /*stream*/) {
  if (managing == 0) {
    return std::malloc(bytes);
  }
  void* base = nullptr;
  Statement{.has_stat = true}.run([&] { base = managed_if_wanted(bytes); });
  return base;
}

[[gnu::constructor]] void register_on_load() {
  Fortran::runtime::allocatorRegistry.first_slot = {allocate_unmarked, __wrap_free};
}

}  // namespace

void* skr_cuf_allocate_managed(int64_t bytes, const char* file, int line) {
  void* base = nullptr;
  Statement{file, line}.run([&] {
    base = managed_if_wanted(static_cast<size_t>(std::max<int64_t>(bytes, 1)));
    if (base == nullptr) {
      throw std::bad_alloc();
    }
  });
  return base;
}

void skr_cuf_prefer_managed(CFI_cdesc_t* object) {
  Statement{}.run([&] {
    if (slot_of(*object) == Slot::Host && is_wanted()) {
      set_slot(*object, Slot::Managed);
    }
  });
}

void skr_cuf_begin_managing() { ++managing; }
void skr_cuf_end_managing() { --managing; }

// Skerry's memory is aligned to 256 bytes, and malloc's seldom is.
void __wrap_free(void* base) {  // NOLINT(bugprone-reserved-identifier): the linker's name
  skr_memory_info info{};
  info.size = sizeof info;
  if (base != nullptr && reinterpret_cast<uintptr_t>(base) % 256 == 0 && has_allocated() &&
      skr_memory_describe(base, &info) == SKR_OK && info.bytes > 0) {
    SKR_CUF(MemFree)(base, 0, nullptr, 0);
  } else {
    std::free(base);
  }
}
