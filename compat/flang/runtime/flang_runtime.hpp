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
  /// Refuses the first slot.
  void Register(int slot, Allocator_t allocator);

  Allocator_t first_slot;  ///< the others follow
};

extern AllocatorRegistry allocatorRegistry;

class Descriptor;

class Terminator {
 public:
  const char* file;
  int line;
};

/// flang's assignment, which moves all data with `move`.
void Assign(Descriptor& target, const Descriptor& source, Terminator& place, int flags,
            void* (*move)(void* target, const void* source, size_t bytes));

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
[[noreturn]] void _FortranAStopStatement(int code, bool is_error, bool quiet);
[[noreturn]] void _FortranAStopStatementText(const char* text, size_t length, bool is_error,
                                             bool quiet);

// Each Begin gives a statement for the others.
void* _FortranAioBeginFlush(int unit, const char* file, int line);
void* _FortranAioBeginInternalArrayListOutput(const CFI_cdesc_t* lines, void** scratch,
                                              size_t scratch_bytes, const char* file, int line);
void* _FortranAioBeginInternalArrayFormattedOutput(const CFI_cdesc_t* lines, const char* format,
                                                   size_t length, const CFI_cdesc_t* format_array,
                                                   void** scratch, size_t scratch_bytes,
                                                   const char* file, int line);
void _FortranAioEnableHandlers(void* statement, bool iostat, bool err, bool end, bool eor,
                               bool iomsg);
bool _FortranAioOutputDescriptor(void* statement, const CFI_cdesc_t* item);
int _FortranAioEndIoStatement(void* statement);
[[noreturn]] void _FortranAReportFatalUserError(const char* message, const char* file, int line);
}
// NOLINTEND(bugprone-reserved-identifier)
