// Ways round code that ptxas, and so the driver, compiles wrongly.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

#include "kernel.hpp"

namespace skr::cuf {

void copy_structs_in_callees(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Argument& argument : function.args()) {
      if (function.isDeclaration() || !argument.hasByValAttr()) {
        continue;
      }
      llvm::IRBuilder<> builder(&function.front(), function.front().begin());
      llvm::Type* type = argument.getParamByValType();
      llvm::AllocaInst* copy = builder.CreateAlloca(type);
      copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
      argument.replaceAllUsesWith(copy);
      const llvm::Align alignment = module.getDataLayout().getABITypeAlign(type);
      builder.CreateMemCpy(copy, alignment, &argument, alignment,
                           module.getDataLayout().getTypeAllocSize(type));
      llvm::AttributeMask passing;
      passing.addAttribute(llvm::Attribute::ByVal).addAttribute(llvm::Attribute::Alignment);
      argument.removeAttrs(passing);
      for (llvm::User* user : function.users()) {
        if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) {
          call->removeParamAttrs(argument.getArgNo(), passing);
        }
      }
    }
  }
}

std::string narrow_before_stores(llvm::StringRef ptx) {
  static const llvm::Regex store(
      R"(^(.*[[:space:]]st\..*[bu](8|16|32)[[:space:]].*\]), (\{?)([^{}]*)\}?;$)");
  std::string result;
  for (const llvm::StringRef line : llvm::split(ptx, '\n')) {
    llvm::SmallVector<llvm::StringRef> parts;
    llvm::SmallVector<std::string> values;
    std::string conversions;
    if (line.contains("st.") && store.match(line, &parts)) {
      for (const llvm::StringRef value : llvm::split(parts[4], ", ")) {
        const llvm::StringRef held = value.starts_with("%rd")   ? "64"
                                     : value.starts_with("%rs") ? "16"
                                                                : "32";
        values.push_back(value.str());
        if (value.starts_with("%r") && held != parts[2]) {
          values.back() = "part" + std::to_string(values.size());
          conversions +=
              llvm::formatv(".reg .b{0} {1}; cvt.u{2}.u{3} {1}, {4}; ", parts[2] == "32" ? 32 : 16,
                            values.back(), parts[2], held, value);
        }
      }
    }
    result += conversions.empty() ? line.str()
                                  : ("\t{ " + conversions + parts[1] + ", " + parts[3] +
                                     llvm::join(values, ", ") + (parts[3].empty() ? "; }" : "}; }"))
                                        .str();
    result += '\n';
  }
  return result;
}

}  // namespace skr::cuf
