// The allocate and deallocate statements.
#include <flang/Runtime/magic-numbers.h>

#include <algorithm>

#include "data/assignment.hpp"
#include "data/descriptor.hpp"
#include "data/memory.hpp"
#include "data/section.hpp"
#include "entry_points.hpp"
#include "flang_runtime.hpp"

using namespace skr::cuf;

namespace {

/// Checks that a pointer's target is a whole allocation, and makes flang free it with Skerry: a
/// pointer assignment doesn't always carry the target's slot over.
void claim_target(CFI_cdesc_t& pointer) {
  const Section target = Section::of(pointer, false);
  skr_memory_info info{};
  info.size = sizeof info;
  const bool known = skr_memory_describe(pointer.base_addr, &info) == SKR_OK && info.bytes > 0;
  if (!known && slot_of(pointer) == Slot::Host) {
    return;
  }
  if (!known || info.base != pointer.base_addr || !target.is_contiguous() ||
      info.bytes != std::max<int64_t>(target.bytes(), 1)) {
    throw Failure("The pointer's target isn't the whole of a live allocation",
                  FORTRAN_RUNTIME_STAT_BAD_POINTER_DEALLOCATION);
  }
  set_slot(pointer, Slot::Device);
}

}  // namespace

int SKR_CUF(AllocatableAllocate)(CFI_cdesc_t* object, const int64_t* stream, bool* pinned,
                                 bool has_stat, const CFI_cdesc_t* errmsg, const char* file,
                                 int line, bool /*on_device*/) {
  const Statement statement{file, line, has_stat, errmsg};
  const int stat = statement.run([&] { allocate(*object, stream, statement); });
  if (pinned != nullptr) {
    *pinned = stat == CFI_SUCCESS && slot_of(*object) == Slot::Pinned;
  }
  return stat;
}

int SKR_CUF(AllocatableAllocateSource)(CFI_cdesc_t* object, const CFI_cdesc_t* source,
                                       const int64_t* stream, bool* pinned, bool has_stat,
                                       const CFI_cdesc_t* errmsg, const char* file, int line,
                                       bool source_on_device) {
  int stat =
      SKR_CUF(AllocatableAllocate)(object, stream, pinned, has_stat, errmsg, file, line, false);
  if (stat == CFI_SUCCESS) {
    const Statement statement{file, line, has_stat, errmsg};
    stat = statement.run([&] { initialize_from(*object, *source, source_on_device, statement); });
    if (stat != CFI_SUCCESS) {
      SKR_CUF(AllocatableDeallocate)(object, false, nullptr, file, line);
    }
  }
  return stat;
}

// A descriptor says whether it is a pointer's, and has no copy on the device to bring up to date.
[[gnu::alias("_FortranACUFAllocatableAllocate")]] skr_cuf_allocate SKR_CUF(AllocatableAllocateSync),
    SKR_CUF(PointerAllocate), SKR_CUF(PointerAllocateSync);
[[gnu::alias("_FortranACUFAllocatableAllocateSource")]] skr_cuf_allocate_source SKR_CUF(
    AllocatableAllocateSourceSync),
    SKR_CUF(PointerAllocateSource), SKR_CUF(PointerAllocateSourceSync);

int SKR_CUF(AllocatableDeallocate)(CFI_cdesc_t* object, bool has_stat, const CFI_cdesc_t* errmsg,
                                   const char* file, int line) {
  if (object->attribute != CFI_attribute_pointer) {
    return _FortranAAllocatableDeallocate(object, has_stat, errmsg, file, line);
  }
  if (object->base_addr == nullptr) {
    return _FortranAPointerDeallocate(object, has_stat, errmsg, file, line);
  }
  const int stat = Statement{file, line, has_stat, errmsg}.run([&] { claim_target(*object); });
  return stat != CFI_SUCCESS ? stat
                             : _FortranAPointerDeallocate(object, has_stat, errmsg, file, line);
}
