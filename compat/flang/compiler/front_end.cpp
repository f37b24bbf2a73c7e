// Runs flang's front end and code generator, with Skerry's passes between them.
#include <clang/Basic/Diagnostic.h>
#include <flang/Frontend/CompilerInstance.h>
#include <flang/Frontend/FrontendActions.h>
#include <flang/Frontend/TextDiagnosticPrinter.h>
#include <flang/FrontendTool/Utils.h>
#include <flang/Lower/Mangler.h>
#include <flang/Semantics/scope.h>
#include <flang/Semantics/symbol.h>
#include <flang/Semantics/tools.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/CommandLine.h>
#include <mlir/IR/AsmState.h>
#include <mlir/IR/Diagnostics.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Pass/PassManager.h>

#include "commands.hpp"
#include "embedding.hpp"
#include "passes/passes.hpp"

namespace skr::cuf {
namespace {

namespace frontend = Fortran::frontend;
namespace semantics = Fortran::semantics;

Memory memory_of(Fortran::common::CUDADataAttr attribute) {
  using Attribute = Fortran::common::CUDADataAttr;
  return attribute == Attribute::Pinned                                       ? Memory::Pinned
         : attribute == Attribute::Managed || attribute == Attribute::Unified ? Memory::Managed
                                                                              : Memory::Device;
}

void note_components(const semantics::Scope& scope, const std::string& module, Unit& unit) {
  if (const semantics::DerivedTypeSpec* type = scope.derivedTypeSpec();
      type != nullptr &&
      (semantics::IsFinalizable(*type) != nullptr || semantics::MayHaveDefinedAssignment(*type))) {
    unit.types_with_procedures.insert(
        component_key(module, type->typeSymbol().name().ToString(), ""));
  }
  for (const auto& [name, symbol] : scope) {
    const auto* object = symbol->detailsIf<semantics::ObjectEntityDetails>();
    const auto attribute = object != nullptr ? object->cudaDataAttr() : std::nullopt;
    if (attribute && scope.IsDerivedType() && scope.symbol() != nullptr) {
      unit.components[component_key(module, scope.symbol()->name().ToString(), name.ToString())] =
          memory_of(*attribute);
    }
  }
  for (const semantics::Scope& child : scope.children()) {
    const bool is_module = child.IsModule() && child.symbol() != nullptr;
    note_components(child, is_module ? child.symbol()->name().ToString() : module, unit);
  }
}

void note_intents(const semantics::Scope& scope, Unit& unit) {
  const semantics::Symbol* symbol = scope.symbol();
  const auto* details =
      symbol != nullptr ? symbol->detailsIf<semantics::SubprogramDetails>() : nullptr;
  if (details != nullptr && !details->isFunction() && !details->isDummy() &&
      !symbol->attrs().test(semantics::Attr::ABSTRACT) &&
      (scope.parent().IsModule() || details->isInterface())) {
    Fortran::lower::mangle::ScopeBlockIdMap blocks;
    llvm::SmallVector<bool> only_reads;
    for (const semantics::Symbol* dummy : details->dummyArgs()) {
      if (dummy != nullptr) {
        only_reads.push_back(semantics::IsIntentIn(*dummy) && !semantics::IsPointer(*dummy));
      }
    }
    unit.only_reads[Fortran::lower::mangle::mangleName(*symbol, blocks)] = only_reads;
  }
  for (const semantics::Scope& child : scope.children()) {
    note_intents(child, unit);
  }
}

void print(mlir::Diagnostic& diagnostic) {
  if (const auto place = diagnostic.getLocation()->findInstanceOf<mlir::FileLineColLoc>()) {
    llvm::errs() << place.getFilename().getValue() << ':' << place.getLine() << ": ";
  }
  const mlir::DiagnosticSeverity severity = diagnostic.getSeverity();
  llvm::errs() << (severity == mlir::DiagnosticSeverity::Error     ? "error: "
                   : severity == mlir::DiagnosticSeverity::Warning ? "warning: "
                                                                   : "note: ")
               << diagnostic << '\n';
}

class Compilation final : public frontend::CodeGenAction {
 public:
  Compilation(frontend::BackendActionTy product, Unit& unit)
      : CodeGenAction(product), unit_(unit) {}

  bool run(frontend::CompilerInstance& compiler, const frontend::FrontendInputFile& input) {
    if (!beginSourceFile(compiler, input)) {
      return false;
    }
    const bool lowered = lower(compiler);
    if (lowered) {
      llvm::consumeError(execute());
      endSourceFile();
    } else {
      compiler.clearOutputFiles(true);
    }
    return lowered && !compiler.getDiagnostics().hasErrorOccurred();
  }

 private:
  bool lower(frontend::CompilerInstance& compiler) {
    note_components(compiler.getSemanticsContext().globalScope(), "", unit_);
    note_intents(compiler.getSemanticsContext().globalScope(), unit_);
    bool failed = false;
    mlirCtx->printOpOnDiagnostic(false);
    const mlir::ScopedDiagnosticHandler handler(mlirCtx.get(), [&](mlir::Diagnostic& diagnostic) {
      failed |= diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error;
      print(diagnostic);
    });
    for (Pass* pass : passes_on_hlfir) {
      pass(*mlirModule, unit_);
      if (failed) {
        return false;
      }
    }
    if (action == frontend::BackendActionTy::Backend_EmitHLFIR) {
      return true;
    }
    if (mlir::verify(*mlirModule).failed()) {
      return false;
    }

    // Device code needs the optimizer to expand array intrinsics in line, and its lines for the
    // messages of linking.
    frontend::CodeGenOptions& options = compiler.getInvocation().getCodeGenOpts();
    const frontend::CodeGenOptions given = options;
    const bool lacks_lines = given.getDebugInfo() <= llvm::codegenoptions::LocTrackingOnly;
    if (unit_.has_device_code) {
      options.OptimizationLevel = std::max<unsigned>(given.OptimizationLevel, 2);
      if (lacks_lines) {
        options.setDebugInfo(llvm::codegenoptions::DebugLineTablesOnly);
      }
    }
    lowerHLFIRToFIR();
    mark_deep_copies(*mlirModule, unit_);
    manage_allocatables(*mlirModule, unit_);
    generateLLVMIR();
    options = given;
    if (failed || llvmModule == nullptr) {
      return false;
    }
    embed_device_code(*llvmModule, unit_);
    if (unit_.has_device_code && lacks_lines) {
      llvm::StripDebugInfo(*llvmModule);
    }
    return true;
  }

  Unit& unit_;
};

std::optional<frontend::BackendActionTy> product_of(frontend::ActionKind action) {
  using Product = frontend::BackendActionTy;
  switch (action) {
    case frontend::EmitObj: return Product::Backend_EmitObj;
    case frontend::EmitAssembly: return Product::Backend_EmitAssembly;
    case frontend::EmitLLVM: return Product::Backend_EmitLL;
    case frontend::EmitLLVMBitcode: return Product::Backend_EmitBC;
    case frontend::EmitHLFIR: return Product::Backend_EmitHLFIR;
    default: return std::nullopt;
  }
}

}  // namespace

int compile(llvm::ArrayRef<const char*> arguments, const char* program) {
  Unit unit;
  std::vector<const char*> for_flang;
  for (const llvm::StringRef argument : arguments) {
    if (argument == "-stdpar") {
      unit.offloads_concurrent_loops = true;
    } else if (argument == "-managed") {
      unit.manages_allocatables = true;
    } else if (argument == "-explain") {
      unit.explains = true;
    } else {
      for_flang.push_back(argument.data());
    }
  }

  frontend::CompilerInstance compiler;
  compiler.createDiagnostics();
  frontend::CompilerInvocation& invocation = compiler.getInvocation();
  if (!frontend::CompilerInvocation::createFromArgs(invocation, for_flang,
                                                    compiler.getDiagnostics(), program)) {
    return 1;
  }
  frontend::FrontendOptions& options = compiler.getFrontendOpts();
  if (unit.manages_allocatables) {
    options.features.Enable(Fortran::common::LanguageFeature::CudaManaged);
  }
  // flang would search these as if they were the program's own, and look for its own modules beside
  // this program.
  invocation.getFortranOpts().intrinsicModuleDirectories =
      std::exchange(compiler.preprocessorOpts().searchDirectoriesFromIntrModPath, {});
  const auto product = product_of(options.programAction);
  if (!product) {
    return frontend::executeCompilerInvocation(&compiler) ? 0 : 1;
  }

  mlir::registerMLIRContextCLOptions();
  mlir::registerPassManagerCLOptions();
  mlir::registerAsmPrinterCLOptions();
  std::vector<const char*> for_llvm{program};
  for (const auto* list : {&options.llvmArgs, &options.mlirArgs}) {
    for (const std::string& argument : *list) {
      for_llvm.push_back(argument.c_str());
    }
  }
  llvm::cl::ParseCommandLineOptions(static_cast<int>(for_llvm.size()), for_llvm.data());

  invocation.setDefaultFortranOpts();
  invocation.setDefaultPredefinitions();
  invocation.setFortranOpts();
  compiler.getAllSources().set_encoding(invocation.getFortranOpts().encoding);
  if (options.inputs.size() != 1 || !compiler.setUpTargetMachine()) {
    return 1;
  }
  invocation.setLoweringOptions();
  compiler.getTargetMachine().Options.FunctionSections = true;
  compiler.getTargetMachine().Options.DataSections = true;
  return Compilation(*product, unit).run(compiler, options.inputs.front()) ? 0 : 1;
}

}  // namespace skr::cuf
