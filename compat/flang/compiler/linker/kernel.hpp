// The steps from a kernel's bitcode to its machine code. Each kernel is compiled apart, with its
// own copy of all that it calls, once for GPUs and once for the CPU.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <string>
#include <vector>

#include "kernel_abi.hpp"

namespace skr::cuf {

struct Kernel {
  struct Variable {
    std::string symbol;
    Word kind;
    Word offset;
    Word bytes;
  };

  std::string symbol;
  std::string title;
  std::string kind;       ///< as for mark::entry
  std::string procedure;  ///< the symbol of its subroutine, if it has one
  Word argument_bytes = 0;
  Word parameter_bytes = 0;
  std::vector<Variable> variables;
  Word shared_bytes = 0;
  Word stack_bytes = 0;
  bool waits = false;
  bool prints = false;
  std::string ptx;
  std::string why_no_ptx;  ///< with the file and the line
};

/// The bitcode that kernels are linked with.
struct Libraries {
  const llvm::Module& gpu;
  const llvm::Module& cpu;
  const llvm::Module* libdevice;  ///< null if it wasn't found
};

/// Makes the module's uses of variables and of `threadIdx` and its like into calls of the device
/// library, and notes the variables.
void lower_variables(llvm::Module& module, Kernel& kernel);

/// Links the library, and passes a thread's context to every function. `root` is the library's
/// function that runs the kernel. Gives what makes that impossible, if anything.
std::string link_library(llvm::Module& module, const llvm::Module& library, llvm::StringRef root,
                         Kernel& kernel);

/// Leaves only `root` visible, and optimizes.
void optimize(llvm::Module& module, llvm::StringRef root, llvm::TargetMachine& machine);

/// Puts temporaries of constant size on the stack, and the others on the heap.
void place_temporaries(llvm::Module& module);

/// An instruction that leaves memory from the heap in a variable that isn't the thread's own, or
/// frees such a variable's; null if there is none.
const llvm::Instruction* find_lasting_allocation(const llvm::Module& module);

/// Why the module needs flang's runtime for a copy, or "".
std::string find_deep_copy(const llvm::Module& module);

/// Sets `ptx`, or else `why_no_ptx`. Gives false if only the lack of libdevice is in the way.
bool compile_for_gpu(std::unique_ptr<llvm::Module> module, const Libraries& libraries,
                     Kernel& kernel);

/// Leaves the function `cpu_symbol(kernel)` in the module. Gives what is in the way, if anything.
std::string compile_for_cpu(llvm::Module& module, const Libraries& libraries,
                            llvm::TargetMachine& machine, Kernel& kernel);

inline std::string cpu_symbol(const Kernel& kernel) { return "skr_cuf_cpu." + kernel.symbol; }

/// "file:line: ", for the source that an instruction came from.
std::string place_of(const llvm::Instruction& instruction);

std::unique_ptr<llvm::TargetMachine> make_machine(const llvm::Triple& triple,
                                                  llvm::StringRef processor,
                                                  llvm::StringRef features);

std::string emit(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType type);

/// ptxas misreads a struct that is passed by value once the callee takes its address. So it is
/// passed by address, and the callee makes the copy.
void copy_structs_in_callees(llvm::Module& module);

/// A store of part of a register that holds a real should store bits, but ptxas converts the real
/// to an integer. It is right when an instruction of its own cuts the register down first.
std::string narrow_before_stores(llvm::StringRef ptx);

}  // namespace skr::cuf
