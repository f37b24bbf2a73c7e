#include "embedding.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/Base64.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "kernel_abi.hpp"
#include "linker/closure.hpp"

namespace skr::cuf {
namespace {

using llvm::Function;
using llvm::GlobalValue;
using llvm::GlobalVariable;

void register_variables(llvm::Module& host, const Unit& unit) {
  llvm::IRBuilder<> builder(host.getContext());
  Function* constructor = nullptr;
  for (GlobalVariable& variable : host.globals()) {
    const auto found = unit.variables.find(variable.getName());
    if (found == unit.variables.end() || variable.isDeclaration()) {
      continue;
    }
    if (constructor == nullptr) {
      constructor = Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                     GlobalValue::InternalLinkage, "skr_cuf_variables", host);
      builder.SetInsertPoint(llvm::BasicBlock::Create(host.getContext(), "", constructor));
      builder.SetInsertPoint(builder.CreateRetVoid());
      llvm::appendToGlobalCtors(host, constructor, 101);
    }
    builder.CreateCall(
        host.getOrInsertFunction("skr_cuf_register_variable", builder.getVoidTy(),
                                 builder.getPtrTy(), builder.getPtrTy(), builder.getInt32Ty()),
        {&variable, builder.CreateConstGEP1_32(variable.getValueType(), &variable, 1),
         builder.getInt32(found->second == Memory::Device ? 0 : 1)});
  }
}

/// Reaches the code through a variable, which the linker drops if nothing uses that.
void mark_use(GlobalVariable& code, llvm::StringRef symbol) {
  auto* use = new GlobalVariable(*code.getParent(), code.getType(), false,
                                 GlobalValue::ExternalLinkage, nullptr, mark::use_prefix + symbol);
  for (llvm::Use& reference : llvm::make_early_inc_range(code.uses())) {
    llvm::IRBuilder<> builder(llvm::cast<llvm::Instruction>(reference.getUser()));
    reference.set(builder.CreateLoad(code.getType(), use));
  }
  use->setInitializer(&code);
  use->setVisibility(GlobalValue::HiddenVisibility);
}

/// A kernel's code is missing from the first of a program's two links.
void weaken_code_references(llvm::Module& host) {
  for (GlobalVariable& code : llvm::make_early_inc_range(host.globals())) {
    llvm::StringRef symbol = code.getName();
    if (symbol.consume_front(mark::code_prefix)) {
      host.getFunction((mark::entry_prefix + symbol).str())
          ->addFnAttr(mark::argument_bytes,
                      llvm::utostr(host.getDataLayout().getTypeAllocSize(code.getValueType())));
      code.setLinkage(GlobalValue::ExternalWeakLinkage);
      code.setVisibility(GlobalValue::HiddenVisibility);
      mark_use(code, symbol);
    }
  }
}

bool is_type_information(const GlobalValue& value) {
  return value.getName().starts_with("_Q") && value.getName().contains("EXdtX");
}

/// Device code has no variables of its own: a launch tells it of the host's.
bool is_host_variable(const GlobalValue& value) {
  const auto* variable = llvm::dyn_cast<GlobalVariable>(&value);
  return variable != nullptr && (!variable->isConstant() || is_type_information(value)) &&
         !value.getName().starts_with(mark::shared_prefix);
}

VariableUse::Kind kind_of(const GlobalVariable& variable, const Unit& unit) {
  if (is_type_information(variable)) {
    return VariableUse::Identity;
  }
  const auto descriptor = unit.descriptors.find(variable.getName());
  return unit.variables.contains(variable.getName())                   ? VariableUse::Address
         : descriptor != unit.descriptors.end() && !descriptor->second ? VariableUse::HostDescriptor
                                                                       : VariableUse::Copy;
}

/// Leaves the symbol, which other files refer to, with a body that says why it can't be called.
void hollow_out(Function& function) {
  const GlobalValue::LinkageTypes linkage = function.getLinkage();
  function.deleteBody();
  function.setLinkage(linkage);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", &function));
  builder.CreateCall(function.getParent()->getOrInsertFunction(
                         "skr_cuf_refuse_call", builder.getVoidTy(), builder.getPtrTy()),
                     builder.CreateGlobalString(name_in_source(function.getName())));
  builder.CreateUnreachable();
}

void append_section(llvm::Module& host, const llvm::Module& device) {
  std::string bitcode;
  llvm::raw_string_ostream bytes(bitcode);
  llvm::WriteBitcodeToFile(device, bytes);
  std::string text;
  llvm::raw_string_ostream assembly(text);
  // With R, the linker keeps it though the host uses nothing else in the file.
  assembly << ".pushsection " << mark::section << ",\"R\",@progbits\n.quad " << bitcode.size()
           << "\n.base64 \"" << llvm::encodeBase64(bitcode) << "\"\n.popsection\n";
  // These bring in the members of archives that the device code needs.
  for (const GlobalValue& value : device.global_values()) {
    if (value.isDeclaration() && value.getName().starts_with("_QM") && !value.use_empty() &&
        !value.getName().starts_with("_QM__fortran_") && !is_type_information(value)) {
      assembly << ".globl \"" << value.getName() << "\"\n";
    }
  }
  host.appendModuleInlineAsm(text);
}

}  // namespace

void embed_device_code(llvm::Module& host, const Unit& unit) {
  register_variables(host, unit);
  weaken_code_references(host);
  llvm::SmallVector<GlobalValue*> roots;
  for (Function& function : host) {
    if (function.hasFnAttribute(mark::procedure)) {
      roots.push_back(&function);
    }
  }
  for (GlobalVariable& variable : host.globals()) {
    // A module's named constants, for other files' device code.
    if (variable.isConstant() && variable.hasExternalLinkage() && !variable.isDeclaration() &&
        variable.getName().starts_with("_QM") && variable.getName().contains("EC")) {
      roots.push_back(&variable);
    }
  }
  if (roots.empty()) {
    return;
  }

  const std::unique_ptr<llvm::Module> device = copy_closure(host, roots, is_host_variable);
  llvm::stripNonLineTableDebugInfo(*device);
  for (GlobalVariable& variable : device->globals()) {
    if (is_host_variable(variable)) {
      GlobalVariable& original = *host.getNamedGlobal(variable.getName());
      variable.addAttribute(mark::variable, llvm::utostr(kind_of(variable, unit)));
      if (original.hasLocalLinkage()) {
        original.setLinkage(GlobalValue::ExternalLinkage);
        original.setVisibility(GlobalValue::HiddenVisibility);
      } else if (original.hasLinkOnceLinkage()) {
        original.setLinkage(GlobalValue::WeakODRLinkage);
      }
    }
  }
  append_section(host, *device);

  for (Function& function : llvm::make_early_inc_range(host)) {
    if (function.getFnAttribute(mark::procedure).getValueAsString() == "device") {
      hollow_out(function);
    }
  }
  for (Function& function : llvm::make_early_inc_range(host)) {
    if (function.getName().starts_with(mark::entry_prefix) ||
        function.getName().starts_with(mark::body_prefix)) {
      function.eraseFromParent();
    } else if (function.getName() == "skr_device_is_present") {
      for (llvm::User* call : llvm::make_early_inc_range(function.users())) {
        call->replaceAllUsesWith(llvm::Constant::getNullValue(call->getType()));
        llvm::cast<llvm::Instruction>(call)->eraseFromParent();
      }
    }
  }
}

}  // namespace skr::cuf
