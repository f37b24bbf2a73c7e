#include "data/assignment.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "data/copy.hpp"
#include "data/descriptor.hpp"
#include "data/memory.hpp"
#include "device.hpp"
#include "entry_points.hpp"
#include "flang_runtime.hpp"

namespace skr::cuf {
namespace {

/// Which objects the program says are on the device.
struct Sides {
  bool target;
  bool source;
};

Sides sides_of(unsigned mode) {
  if (mode > 2) {
    throw Failure(std::to_string(mode) + " is not a direction of transfer");
  }
  return {mode != 1, mode != 0};
}

/// The bytes in one character, or 0 for other types.
size_t character_bytes(const CFI_cdesc_t& object) {
  return object.type == CFI_type_char       ? 1
         : object.type == CFI_type_char16_t ? 2
         : object.type == CFI_type_char32_t ? 4
                                            : 0;
}

std::string shape_of(const CFI_cdesc_t& object) {
  std::string extents;
  for (const CFI_dim_t& dimension : dimensions(object)) {
    extents += (extents.empty() ? "" : ", ") + std::to_string(dimension.extent);
  }
  return "[" + extents + "]";
}

bool conforms(const CFI_cdesc_t& target, const CFI_cdesc_t& source) {
  const auto extent = [](const CFI_dim_t& axis) { return std::max<CFI_index_t>(axis.extent, 0); };
  return source.rank == 0 ||
         std::ranges::equal(dimensions(target), dimensions(source), {}, extent, extent);
}

void require_readable(const CFI_cdesc_t& target, const CFI_cdesc_t& source) {
  require_known_layout(target);
  require_known_layout(source);
  if (source.base_addr == nullptr) {
    throw Failure("The source of the transfer isn't allocated", CFI_ERROR_BASE_ADDR_NULL);
  }
  if (target.type != source.type ||
      (target.elem_len != source.elem_len && character_bytes(target) == 0)) {
    throw Failure("A transfer can't convert between types or kinds: convert on the host");
  }
}

/// Cuts each string to the target's length, or pads it with blanks.
void copy_strings(const Section& target, const Section& source, size_t character) {
  const auto old_length = static_cast<size_t>(source.element_bytes);
  const auto new_length = static_cast<size_t>(target.element_bytes);
  const auto count = static_cast<size_t>(source.count());
  std::vector<char> before(count * old_length);
  copy(source.packed_at(before.data()), source);
  std::vector<char> after(count * new_length);
  for (size_t i = 0; i < after.size(); i += character) {
    after[i] = ' ';
  }
  for (size_t i = 0; i < count; ++i) {
    std::copy_n(before.data() + i * old_length, std::min(old_length, new_length),
                after.data() + i * new_length);
  }
  Section resized = source;
  resized.element_bytes = target.element_bytes;
  copy(target, resized.packed_at(after.data()));
}

/// `deep_copy` is flang's assignment, for elements that own memory or have final procedures.
void store(CFI_cdesc_t& target, const CFI_cdesc_t& source, Sides sides,
           decltype(_FortranAAssign)* deep_copy, const Statement& statement) {
  if (target.base_addr == nullptr) {
    throw Failure("The target of the transfer isn't allocated", CFI_ERROR_BASE_ADDR_NULL);
  }
  if (!conforms(target, source)) {
    throw Failure("Can't transfer an array of shape " + shape_of(source) + " to one of shape " +
                  shape_of(target));
  }
  const bool deep = needs_destruction(target);
  const Section to = Section::of(target, sides.target && !deep);
  const Section from = Section::of(source, sides.source && !deep);
  if (deep) {
    if (!to.on_host() || !from.on_host()) {
      throw Failure("Elements with allocatable components or final procedures need managed memory");
    }
    wait_for_device();
    deep_copy(&target, &source, statement.file, statement.line);
  } else if (to.element_bytes != from.element_bytes) {
    copy_strings(to, from, character_bytes(target));
  } else {
    copy(to, from);
  }
}

/// Programs for nvfortran, which never reallocates a device array, assign reals to one that has one
/// or two more elements, as room for an FFT in place. So that array keeps its memory.
bool shrink_in_place(CFI_cdesc_t& target, const CFI_cdesc_t& source) {
  if (target.base_addr == nullptr || slot_of(target) != Slot::Device || target.rank != 1 ||
      (target.type != CFI_type_float && target.type != CFI_type_double) ||
      dimensions(target)[0].extent != 2 * (dimensions(source)[0].extent / 2 + 1)) {
    return false;
  }
  std::ranges::copy(dimensions(source), dimensions(target).begin());
  lay_out(target);
  return true;
}

/// The old memory goes last, since the source may be a part of it.
void reallocate_and_store(CFI_cdesc_t& target, const CFI_cdesc_t& source, Sides sides,
                          const Statement& statement) {
  struct {
    CFI_CDESC_T(CFI_MAX_RANK) descriptor;
    int64_t room_for_addendum[2];
  } old{};
  std::memcpy(static_cast<void*>(&old), &target, descriptor_bytes(target));
  const bool was_allocated = target.base_addr != nullptr;
  target.base_addr = nullptr;
  std::ranges::copy(dimensions(source), dimensions(target).begin());
  allocate(target, nullptr, statement);
  store(target, source, sides, _FortranAAssignTemporary, statement);
  if (was_allocated) {
    _FortranAAllocatableDeallocate(&old.descriptor, false, nullptr, statement.file, statement.line);
  }
}

void assign(CFI_cdesc_t& target, const CFI_cdesc_t& source, unsigned mode, bool may_reallocate,
            const Statement& statement) {
  statement.run([&] {
    require_readable(target, source);
    if (may_reallocate && target.attribute == CFI_attribute_allocatable &&
        target.rank == source.rank && (target.base_addr == nullptr || !conforms(target, source)) &&
        !shrink_in_place(target, source)) {
      reallocate_and_store(target, source, sides_of(mode), statement);
    } else {
      store(target, source, sides_of(mode), _FortranAAssign, statement);
    }
  });
}

}  // namespace

void initialize_from(CFI_cdesc_t& object, const CFI_cdesc_t& source, bool source_on_device,
                     const Statement& statement) {
  require_readable(object, source);
  store(object, source, {false, source_on_device}, _FortranAAssignTemporary, statement);
}

}  // namespace skr::cuf

using namespace skr::cuf;

void SKR_CUF(DataTransferDescDesc)(CFI_cdesc_t* target, CFI_cdesc_t* source, unsigned mode,
                                   const char* file, int line) {
  assign(*target, *source, mode, true, {file, line});
}

void SKR_CUF(DataTransferDescDescNoRealloc)(CFI_cdesc_t* target, CFI_cdesc_t* source, unsigned mode,
                                            const char* file, int line) {
  assign(*target, *source, mode, false, {file, line});
}

[[gnu::alias("_FortranACUFDataTransferDescDesc")]] skr_cuf_transfer SKR_CUF(DataTransferCstDesc),
    SKR_CUF(DataTransferGlobalDescDesc);

void SKR_CUF(DataTransferPtrPtr)(void* target, void* source, size_t bytes, unsigned /*mode*/,
                                 const char* file, int line) {
  Statement{file, line}.run([&] { copy(target, source, static_cast<int64_t>(bytes)); });
}

void SKR_CUF(DataTransferPtrDesc)(void* target, CFI_cdesc_t* source, size_t bytes, unsigned mode,
                                  const char* file, int line) {
  Statement{file, line}.run([&] {
    require_readable(*source, *source);
    const Section from = Section::of(*source, sides_of(mode).source);
    if (static_cast<size_t>(from.bytes()) != bytes) {
      throw Failure("Can't transfer " + std::to_string(from.bytes()) + " bytes to an object of " +
                    std::to_string(bytes));
    }
    copy(from.packed_at(target, owner_of(target, sides_of(mode).target)), from);
  });
}

void SKR_CUF(MemsetDescriptor)(CFI_cdesc_t* target, void* value, const char* file, int line) {
  CFI_cdesc_t scalar{};
  scalar.base_addr = value;
  scalar.elem_len = target->elem_len;
  scalar.version = target->version;
  scalar.type = target->type;
  assign(*target, scalar, 0, false, {file, line});
}

void skr_cuf_assign_structure(CFI_cdesc_t* target, const CFI_cdesc_t* source, const char* file,
                              int line) {
  namespace flang = Fortran::runtime;
  // It may reallocate, finalizes the old value, and lets components have defined assignments.
  constexpr int as_intrinsic_assignment = 1 | 2 | 8;
  flang::Terminator place{file, line};
  Statement{file, line}.run(wait_for_noted_work);
  flang::Assign(*reinterpret_cast<flang::Descriptor*>(target),
                *reinterpret_cast<const flang::Descriptor*>(source), place, as_intrinsic_assignment,
                [](void* to, const void* from, size_t bytes) {
                  skr_cuf_move(to, from, static_cast<int64_t>(bytes));
                  return to;
                });
}
