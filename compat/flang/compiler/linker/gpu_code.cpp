// A kernel is PTX for the oldest card that Skerry supports, which the driver finishes for the card
// at hand. The host's layout of data is the GPU's too, so its bitcode needs few changes.
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "closure.hpp"
#include "kernel.hpp"
#include "unit.hpp"

namespace skr::cuf {
namespace {

using llvm::CallInst;
using llvm::Function;

constexpr unsigned shared_space = 3;

/// The name of libdevice's function for one of LLVM's or C's, or "".
std::string libdevice_name(const Function& function) {
  static const llvm::StringSet<> functions = {
      "acos",  "acosh", "asin",      "asinh", "atan",  "atan2",     "atanh",  "cbrt",  "cos",
      "cosh",  "erf",   "erfc",      "exp",   "exp10", "exp2",      "expm1",  "fmod",  "hypot",
      "ilogb", "j0",    "j1",        "jn",    "ldexp", "lgamma",    "log",    "log10", "log1p",
      "log2",  "logb",  "nextafter", "pow",   "powi",  "remainder", "scalbn", "sin",   "sinh",
      "tan",   "tanh",  "tgamma",    "y0",    "y1",    "yn"};
  llvm::StringRef name = function.getName();
  const bool is_single = function.getReturnType()->isFloatTy();
  if (name.consume_front("llvm.")) {
    name = name.split('.').first;
  } else if (is_single) {
    name.consume_back("f");
  }
  const bool is_real = is_single || function.getReturnType()->isDoubleTy();
  return is_real && functions.contains(name) ? ("__nv_" + name + (is_single ? "f" : "")).str() : "";
}

/// The GPU has no instruction for these.
llvm::Value* expand(llvm::Instruction& instruction) {
  llvm::IRBuilder<> builder(&instruction);
  llvm::Type* type = instruction.getType();
  llvm::Module& module = *instruction.getModule();
  if (instruction.getOpcode() == llvm::Instruction::FRem) {
    return builder.CreateCall(module.getOrInsertFunction(
                                  type->isFloatTy() ? "__nv_fmodf" : "__nv_fmod", type, type, type),
                              {instruction.getOperand(0), instruction.getOperand(1)});
  }
  auto* call = llvm::dyn_cast<CallInst>(&instruction);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr || !callee->isDeclaration()) {
    return nullptr;
  }
  const llvm::Intrinsic::ID id = callee->getIntrinsicID();
  if (id == llvm::Intrinsic::lround || id == llvm::Intrinsic::llround) {
    return builder.CreateFPToSI(
        builder.CreateUnaryIntrinsic(llvm::Intrinsic::round, call->getArgOperand(0)), type);
  }
  const std::string name = libdevice_name(*callee);
  if (name.empty()) {
    return nullptr;
  }
  return builder.CreateCall(module.getOrInsertFunction(name, callee->getFunctionType()),
                            llvm::to_vector_of<llvm::Value*>(call->args()));
}

void use_libdevice_math(llvm::Module& module) {
  for (Function& function : module) {
    for (llvm::Instruction& instruction :
         llvm::make_early_inc_range(llvm::instructions(function))) {
      if (llvm::Value* value = expand(instruction)) {
        instruction.replaceAllUsesWith(value);
        instruction.eraseFromParent();
      }
    }
  }
}

void move_to_shared_memory(llvm::Module& module) {
  for (llvm::GlobalVariable* old : llvm::to_vector(llvm::make_pointer_range(module.globals()))) {
    if (old->getName().starts_with(mark::shared_prefix)) {
      auto* made = new llvm::GlobalVariable(module, old->getValueType(), false,
                                            llvm::GlobalValue::InternalLinkage,
                                            llvm::UndefValue::get(old->getValueType()), "", nullptr,
                                            llvm::GlobalValue::NotThreadLocal, shared_space);
      made->takeName(old);
      made->setAlignment(llvm::Align(16));
      old->replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(made, old->getType()));
      old->eraseFromParent();
    }
  }
}

/// Threads of a warp may have to reach any call together.
void retarget_functions(llvm::Module& module) {
  for (Function& function : module) {
    for (const char* attribute : {"target-cpu", "target-features", "tune-cpu", "frame-pointer"}) {
      function.removeFnAttr(attribute);
    }
    if (!function.isDeclaration() || function.getName().starts_with("skr_device_")) {
      function.setConvergent();
    }
  }
}

/// The library's root takes the address of the parameters, which become the kernel's one argument.
void make_entry(Function& root, const Kernel& kernel) {
  llvm::LLVMContext& context = root.getContext();
  if (llvm::GlobalValue* namesake = root.getParent()->getNamedValue(kernel.title)) {
    namesake->setName(kernel.title + "body");
  }
  root.setName(kernel.title);
  root.setCallingConv(llvm::CallingConv::PTX_Kernel);
  root.removeFnAttr(llvm::Attribute::AlwaysInline);
  root.setAttributes(root.getAttributes().removeParamAttributes(context, 0));
  root.addParamAttr(0, llvm::Attribute::getWithByValType(
                           context, llvm::ArrayType::get(llvm::Type::getInt64Ty(context),
                                                         kernel.parameter_bytes / 8)));
  root.addParamAttr(0, llvm::Attribute::getWithAlignment(context, llvm::Align(16)));
  root.addParamAttr(0, llvm::Attribute::get(context, "nvvm.grid_constant"));
}

std::string explain_missing(llvm::StringRef symbol) {
  const std::string name = name_in_source(symbol);
  if (symbol.starts_with("_FortranAio")) {
    return "the only input or output in device code is print, or write to the unit * or 0";
  }
  if (symbol.starts_with("_FortranARandom")) {
    return "device code has no random_number: use the module curand_device";
  }
  if (symbol.starts_with("_Fortran")) {
    return "device code has no form of this statement, which needs " + name +
           " from flang's runtime: write it with loops over scalars";
  }
  return "there is no device code for '" + name +
         "': define it in Fortran with attributes(device), and compile that with skerry-cuf";
}

bool is_too_wide(const llvm::Value* value) {
  return value->getType()->isX86_FP80Ty() || value->getType()->isFP128Ty();
}

std::string find_obstacle(llvm::Module& module) {
  for (Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (is_too_wide(&instruction) || llvm::any_of(instruction.operand_values(), is_too_wide)) {
        return place_of(instruction) + "a GPU has no reals of kind 10 or 16: use kind 8";
      }
      for (const llvm::Value* operand : instruction.operand_values()) {
        const auto* global = llvm::dyn_cast<llvm::GlobalValue>(operand->stripInBoundsOffsets());
        if (global != nullptr && global->isDeclaration() &&
            global->getAddressSpace() != shared_space && !global->getName().starts_with("llvm.") &&
            !llvm::is_contained({"malloc", "free"}, global->getName())) {
          return place_of(instruction) + explain_missing(global->getName());
        }
      }
    }
  }
  return "";
}

}  // namespace

bool compile_for_gpu(std::unique_ptr<llvm::Module> module, const Libraries& libraries,
                     Kernel& kernel) {
  static const auto machine = make_machine(libraries.gpu.getTargetTriple(), "sm_70", "+ptx81");
  constexpr llvm::StringLiteral root = "skr_device_run";
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  move_to_shared_memory(*module);
  retarget_functions(*module);
  kernel.why_no_ptx = link_library(*module, libraries.gpu, root, kernel);
  if (!kernel.why_no_ptx.empty()) {
    return true;
  }
  use_libdevice_math(*module);
  if (llvm::any_of(*module, [](const Function& f) {
        return f.getName().starts_with("__nv_") && !f.use_empty();
      })) {
    if (libraries.libdevice == nullptr) {
      return false;
    }
    auto copy = llvm::CloneModule(*libraries.libdevice);
    copy->setTargetTriple(module->getTargetTriple());
    copy->setDataLayout(module->getDataLayout());
    llvm::Linker::linkModules(*module, std::move(copy), llvm::Linker::LinkOnlyNeeded);
  }
  retarget_functions(*module);
  copy_structs_in_callees(*module);
  make_entry(*module->getFunction(root), kernel);
  optimize(*module, kernel.title, *machine);

  kernel.why_no_ptx = find_obstacle(*module);
  // Standard Fortran goes on to use the variable on the host, which can't reach a GPU's heap.
  if (const auto* found = kernel.kind == "concurrent" ? find_lasting_allocation(*module) : nullptr;
      found != nullptr && kernel.why_no_ptx.empty()) {
    kernel.why_no_ptx = place_of(*found) +
                        "it may allocate or free a variable that outlasts it: do that outside "
                        "the loop, and assign to a section such as v(:)";
  }
  if (kernel.why_no_ptx.empty()) {
    llvm::StripDebugInfo(*module);
    kernel.ptx = narrow_before_stores(emit(*module, *machine, llvm::CodeGenFileType::AssemblyFile));
  }
  return true;
}

}  // namespace skr::cuf
