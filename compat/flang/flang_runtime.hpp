// What this library uses of flang's own runtime, which is static and so comes with the program.
// The headers that declare these need parts of LLVM's source tree that aren't installed.
#pragma once

#include <flang/ISO_Fortran_binding.h>

#include <cstddef>
#include <cstdint>

namespace Fortran::runtime {

struct Allocator_t {
  void* (*allocate)(size_t bytes, int64_t* stream);
  void (*free)(void* base);
};

struct AllocatorRegistry {
  void Register(int slot, Allocator_t allocator);
};

extern AllocatorRegistry allocatorRegistry;

}  // namespace Fortran::runtime

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
void* AllocateValidatedPointerPayload(size_t bytes, int slot);
void _FortranAInitialize(const CFI_cdesc_t* object, const char* file, int line);
void _FortranAAssign(CFI_cdesc_t* target, const CFI_cdesc_t* source, const char* file, int line);
void _FortranAAssignTemporary(CFI_cdesc_t* target, const CFI_cdesc_t* source, const char* file,
                              int line);
int _FortranAAllocatableDeallocate(CFI_cdesc_t* object, bool has_stat, const CFI_cdesc_t* errmsg,
                                   const char* file, int line);
int _FortranAPointerDeallocate(CFI_cdesc_t* object, bool has_stat, const CFI_cdesc_t* errmsg,
                               const char* file, int line);
[[noreturn]] void _FortranAReportFatalUserError(const char* message, const char* file, int line);
}
// NOLINTEND(bugprone-reserved-identifier)
