// What the stages of compiling one source file tell each other.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSet.h>

#include <cstdint>
#include <string>

namespace skr::cuf {

/// Where a variable's data is. The values are the slots of flang's allocator registry.
enum class Memory : uint8_t { Host, Pinned, Device, Managed };

struct Unit {
  bool offloads_concurrent_loops = false;  ///< -stdpar
  bool manages_allocatables = false;       ///< -stdpar or -gpu=managed
  bool explains = false;                   ///< -Minfo

  /// By component_key. flang's IR doesn't record the attributes of components.
  llvm::StringMap<Memory> components;
  /// By component_key with no component, the types whose assignment may call a procedure.
  llvm::StringSet<> types_with_procedures;
  /// By a subroutine's symbol, whether it only reads each argument. Nor does the IR record that of
  /// one in another file.
  llvm::StringMap<llvm::SmallVector<bool>> only_reads;
  /// Static variables that get memory of their own on first use.
  llvm::StringMap<Memory> variables;
  /// Static descriptors, and whether each has a CUDA attribute.
  llvm::StringMap<bool> descriptors;
  bool has_device_code = false;
};

inline std::string component_key(llvm::StringRef module, llvm::StringRef type,
                                 llvm::StringRef component) {
  return (module + "." + type + "%" + component).str();
}

/// The names and LLVM attributes by which later stages find what the passes made.
namespace mark {
/// On a function: "device" if only a device can run it, and "both" if the host can too.
constexpr llvm::StringLiteral procedure = "skerry-procedure";
/// On the function that unpacks a kernel's arguments: "kernel", "grid", "loop" or "concurrent".
constexpr llvm::StringLiteral entry = "skerry-entry";
constexpr llvm::StringLiteral title = "skerry-title";
constexpr llvm::StringLiteral argument_bytes = "skerry-argument-bytes";
/// On a function that needs flang's runtime for a copy: the place, and what to tell the user.
constexpr llvm::StringLiteral deep_copy = "skerry-deep-copy";
/// On a global: its VariableUse::Kind.
constexpr llvm::StringLiteral variable = "skerry-variable";
/// Each comes before the kernel's own symbol.
constexpr llvm::StringLiteral entry_prefix = "skr_cuf_entry.";
constexpr llvm::StringLiteral body_prefix = "skr_cuf_body.";
constexpr llvm::StringLiteral stub_prefix = "skr_cuf_kernel.";
constexpr llvm::StringLiteral code_prefix = "skr_cuf_code.";
constexpr llvm::StringLiteral use_prefix = "skr_cuf_use.";
constexpr llvm::StringLiteral shared_prefix = "skr_cuf_shared.";
/// The section of an object with its device code: a length in 8 bytes, and that much bitcode.
constexpr llvm::StringLiteral section = ".skerry.cuf";
}  // namespace mark

}  // namespace skr::cuf
