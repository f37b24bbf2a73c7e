#include "data/descriptor.hpp"

#include <cstdint>
#include <cstring>
#include <string>

#include "entry_points.hpp"
#include "failure.hpp"

namespace skr::cuf {
namespace {

/// Offsets in flang 22's table for a derived type, which __fortran_type_info.mod declares.
constexpr size_t name_offset = 64;
enum TypeFlag { NoInitialization = 429, NoDestruction = 430, NoFinalization = 431 };

bool has_addendum(const CFI_cdesc_t& descriptor) { return (descriptor.extra & 1) != 0; }

/// An intrinsic type has none.
const unsigned char* table_of(const CFI_cdesc_t& descriptor) {
  const unsigned char* table = nullptr;
  if (has_addendum(descriptor)) {
    std::memcpy(static_cast<void*>(&table), dimensions(descriptor).data() + descriptor.rank,
                sizeof table);
  }
  return table;
}

/// An intrinsic type counts as having every flag.
bool has_flag(const CFI_cdesc_t& descriptor, TypeFlag flag) {
  const unsigned char* table = table_of(descriptor);
  return table == nullptr || table[flag] != 0;
}

}  // namespace

void require_known_layout(const CFI_cdesc_t& descriptor) {
  if (descriptor.version != CFI_VERSION) {
    throw Failure("libskerry_cuf is built for LLVM " + std::to_string(skr_cuf_llvm_version()) +
                  ", whose descriptors have version " + std::to_string(CFI_VERSION) +
                  ", but this one has " + std::to_string(descriptor.version));
  }
}

size_t descriptor_bytes(const CFI_cdesc_t& descriptor) {
  const size_t addendum = has_addendum(descriptor) ? sizeof(void*) + sizeof(int64_t) : 0;
  return sizeof descriptor - sizeof(CFI_dim_t) + dimensions(descriptor).size_bytes() + addendum;
}

bool is_c_address(const CFI_cdesc_t& descriptor) {
  const unsigned char* table = descriptor.rank == 0 ? table_of(descriptor) : nullptr;
  if (table == nullptr) {
    return descriptor.rank == 0 && descriptor.type == CFI_type_cptr;
  }
  const auto& name = *reinterpret_cast<const CFI_cdesc_t*>(table + name_offset);
  return std::string_view(static_cast<const char*>(name.base_addr), name.elem_len)
      .starts_with("__builtin_c_");
}

bool needs_initialization(const CFI_cdesc_t& descriptor) {
  return !has_flag(descriptor, NoInitialization);
}

bool needs_destruction(const CFI_cdesc_t& descriptor) {
  return !has_flag(descriptor, NoDestruction) || !has_flag(descriptor, NoFinalization);
}

}  // namespace skr::cuf
