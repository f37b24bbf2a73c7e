// Taking memory from Skerry's pools for flang's objects.
#pragma once

#include <flang/ISO_Fortran_binding.h>

#include <cstdint>
#include <memory>
#include <tuple>

#include "data/descriptor.hpp"
#include "failure.hpp"
#include "skerry/memory.h"

namespace skr::cuf {

/// The kind of memory that a `type` of MemAlloc stands for.
skr_memory_kind kind_of_type(unsigned type);

skr_memory_kind kind_of_slot(Slot slot);

/// Never null, even for 0 bytes. A null `stream` means the thread's default.
void* allocate(size_t bytes, skr_memory_kind kind, const int64_t* stream = nullptr);

struct FreeInStreamOrder {
  void operator()(void* base) const { std::ignore = skr_memory_free(base); }
};

/// The runtime's own memory, which only its allocation's stream uses.
using Scratch = std::unique_ptr<void, FreeInStreamOrder>;

/// Frees what allocate gave.
void release(void* base);

/// Whether any memory has been taken from Skerry yet.
bool has_allocated();

/// Makes the strides those of a contiguous array, and returns its size.
size_t lay_out(CFI_cdesc_t& object);

/// Allocates and initializes an allocatable or a pointer whose bounds are set.
void allocate(CFI_cdesc_t& object, const int64_t* stream, const Statement& statement);

}  // namespace skr::cuf
