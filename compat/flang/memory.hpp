// Taking memory from Skerry's pools for flang's objects.
#pragma once

#include <flang/ISO_Fortran_binding.h>

#include <cstdint>

#include "failure.hpp"
#include "skerry/memory.h"

namespace skr::cuf {

/// The kind of memory that a `type` of MemAlloc stands for.
skr_memory_kind kind_of_type(unsigned type);

/// Never null, even for 0 bytes. A null `stream` means the thread's default.
void* allocate(size_t bytes, skr_memory_kind kind, const int64_t* stream = nullptr);

/// Allocates and initializes an allocatable or a pointer whose bounds are set.
void allocate(CFI_cdesc_t& object, const int64_t* stream, const Statement& statement);

}  // namespace skr::cuf
