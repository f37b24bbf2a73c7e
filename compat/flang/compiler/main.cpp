// The compiler behind skerry-cuf.
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/raw_ostream.h>

#include "commands.hpp"

int main(int count, const char** words) {
  const llvm::InitLLVM llvm(count, words);
  llvm::setBugReportMsg("skerry-cuf: the compiler crashed, which is a fault of Skerry or flang.\n");
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();

  const llvm::StringRef command = count > 1 ? words[1] : "";
  if (command == "-fc1") {
    return skr::cuf::compile({words + 2, words + count}, words[0]);
  }
  if (command == "--link-kernels" && count == 6) {
    return skr::cuf::link_kernels({words + 2, words + count});
  }
  llvm::errs() << "This program is a part of skerry-cuf: run that instead.\n";
  return 2;
}
