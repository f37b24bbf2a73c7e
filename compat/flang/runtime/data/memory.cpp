#include "data/memory.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <limits>
#include <mutex>

#include "cudafor/cudafor.hpp"
#include "data/descriptor.hpp"
#include "device.hpp"
#include "entry_points.hpp"
#include "flang_runtime.hpp"

namespace skr::cuf {
namespace {

std::atomic<bool> is_in_use = false;

[[noreturn]] void refuse_size() {
  throw Failure("Memory allocation failed: the size overflows", CFI_ERROR_MEM_ALLOCATION);
}

skr_memory_kind kind_of(const CFI_cdesc_t& object) {
  // flang's runtime initializes and destroys elements on the host, so it must be able to reach
  // them.
  const bool plain = !needs_initialization(object) && !needs_destruction(object);
  return slot_of(object) == Slot::Device && !plain ? SKR_MEMORY_MANAGED
                                                   : kind_of_slot(slot_of(object));
}

/// Memory that flang's runtime can free as its own.
void* allocate_on_host(const CFI_cdesc_t& object, size_t bytes) {
  void* base = object.attribute == CFI_attribute_pointer
                   ? AllocateValidatedPointerPayload(bytes, static_cast<int>(Slot::Host))
                   : std::malloc(std::max<size_t>(bytes, 1));
  if (base == nullptr) {
    throw std::bad_alloc();
  }
  return base;
}

template <skr_memory_kind Kind>
void* allocate_for_flang(size_t bytes, int64_t* stream) {
  // flang's own code passes -1 for no stream.
  const int64_t* given = reinterpret_cast<intptr_t>(stream) == -1 ? nullptr : stream;
  void* base = nullptr;
  Statement{.has_stat = true}.run([&] { base = allocate(bytes, Kind, given); });
  return base;
}

// A descriptor may have been given its slot after its memory.
void free_for_flang(void* base) { __wrap_free(base); }

template <skr_memory_kind Kind>
void register_slot(Slot slot) {
  Fortran::runtime::allocatorRegistry.Register(static_cast<int>(slot),
                                               {allocate_for_flang<Kind>, free_for_flang});
}

[[gnu::constructor]] void register_on_load() { SKR_CUF(RegisterAllocator)(); }

}  // namespace

skr_memory_kind kind_of_type(unsigned type) {
  constexpr skr_memory_kind kinds[] = {SKR_MEMORY_DEVICE, SKR_MEMORY_MANAGED, SKR_MEMORY_MANAGED,
                                       SKR_MEMORY_PINNED};
  if (type >= std::size(kinds)) {
    throw Failure(std::to_string(type) + " is not a type of CUDA memory");
  }
  return kinds[type];
}

size_t lay_out(CFI_cdesc_t& object) {
  auto bytes = std::max<int64_t>(static_cast<int64_t>(object.elem_len), 0);
  object.elem_len = static_cast<size_t>(bytes);
  bool overflowed = false;
  bool empty = false;
  for (CFI_dim_t& dimension : dimensions(object)) {
    dimension.sm = bytes;
    empty |= dimension.extent <= 0;
    overflowed |= __builtin_mul_overflow(bytes, dimension.extent, &bytes);
  }
  if (overflowed && !empty) {
    refuse_size();
  }
  return empty ? 0 : static_cast<size_t>(bytes);
}

skr_memory_kind kind_of_slot(Slot slot) {
  return slot == Slot::Pinned   ? SKR_MEMORY_PINNED
         : slot == Slot::Device ? SKR_MEMORY_DEVICE
                                : SKR_MEMORY_MANAGED;
}

void release(void* base) {
  wait_before_freeing();
  check(skr_memory_free(base));
}

bool has_allocated() { return is_in_use.load(std::memory_order_relaxed); }

void* allocate(size_t bytes, skr_memory_kind kind, const int64_t* stream) {
  if (bytes > static_cast<size_t>(std::numeric_limits<int64_t>::max())) {
    refuse_size();
  }
  const int64_t size = std::max<int64_t>(static_cast<int64_t>(bytes), 1);
  auto* native = reinterpret_cast<void*>(stream != nullptr ? *stream : skr_cuf_get_thread_stream());
  void* base = nullptr;
  if (!has_allocated()) {
    is_in_use = true;
  }
  if ((native == nullptr && !has_chosen_device()
           ? skr_memory_allocate(size, kind, 0, &base)
           : skr_memory_allocate_native(size, kind, current_device(), native, &base)) != SKR_OK) {
    check(SKR_ERROR_OUT_OF_MEMORY);  // Fortran has one stat for every cause; the message tells
  }
  return base;
}

void allocate(CFI_cdesc_t& object, const int64_t* stream, const Statement& statement) {
  require_known_layout(object);
  if (object.attribute == CFI_attribute_other) {
    throw Failure("Only an allocatable or a pointer can be allocated");
  }
  if (object.attribute == CFI_attribute_allocatable && object.base_addr != nullptr) {
    throw Failure("Base address is not null: the object is already allocated",
                  CFI_ERROR_BASE_ADDR_NOT_NULL);
  }
  const size_t bytes = lay_out(object);
  object.base_addr = slot_of(object) == Slot::Host ? allocate_on_host(object, bytes)
                                                   : allocate(bytes, kind_of(object), stream);
  if (needs_initialization(object)) {
    _FortranAInitialize(&object, statement.file, statement.line);
  }
}

}  // namespace skr::cuf

using namespace skr::cuf;

void SKR_CUF(RegisterAllocator)() {
  static std::once_flag once;
  std::call_once(once, [] {
    register_slot<SKR_MEMORY_PINNED>(Slot::Pinned);
    register_slot<SKR_MEMORY_DEVICE>(Slot::Device);
    register_slot<SKR_MEMORY_MANAGED>(Slot::Managed);
    register_slot<SKR_MEMORY_MANAGED>(Slot::Unified);
  });
}

void SKR_CUF(Init)() { SKR_CUF(RegisterAllocator)(); }

void* SKR_CUF(MemAlloc)(size_t bytes, unsigned type, const char* file, int line) {
  void* base = nullptr;
  Statement{file, line}.run([&] { base = allocate(bytes, kind_of_type(type)); });
  return base;
}

void SKR_CUF(MemFree)(void* base, unsigned /*type*/, const char* file, int line) {
  Statement{file, line}.run([&] { release(base); });
}

void* skr_cuf_allocate_local(int64_t bytes, int memory, const char* file, int line) {
  void* base = nullptr;
  Statement{file, line}.run([&] {
    base = allocate(static_cast<size_t>(bytes), kind_of_slot(static_cast<Slot>(memory)));
  });
  return base;
}

void skr_cuf_set_memory(CFI_cdesc_t* object, int memory) {
  set_slot(*object, static_cast<Slot>(memory));
}
