#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/Internalize.h>

#include "kernel.hpp"

namespace skr::cuf {
namespace {

void run_optimizer(llvm::Module& module, llvm::TargetMachine& machine, bool is_final) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PipelineTuningOptions tuning;
  tuning.SLPVectorization = !module.getTargetTriple().isNVPTX();
  llvm::PassBuilder builder(&machine, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  (is_final ? builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O3)
            : builder.buildModuleSimplificationPipeline(llvm::OptimizationLevel::O2,
                                                        llvm::ThinOrFullLTOPhase::None))
      .run(module, modules);
}

}  // namespace

void optimize(llvm::Module& module, llvm::StringRef root, llvm::TargetMachine& machine) {
  llvm::internalizeModule(module,
                          [&](const llvm::GlobalValue& value) { return value.getName() == root; });
  run_optimizer(module, machine, false);
  place_temporaries(module);
  run_optimizer(module, machine, true);
}

std::string place_of(const llvm::Instruction& instruction) {
  for (const llvm::DILocation* place = instruction.getDebugLoc(); place != nullptr;
       place = place->getInlinedAt()) {
    if (place->getLine() != 0) {
      return (place->getFilename() + ":" + llvm::Twine(place->getLine()) + ": ").str();
    }
  }
  return "";
}

std::unique_ptr<llvm::TargetMachine> make_machine(const llvm::Triple& triple,
                                                  llvm::StringRef processor,
                                                  llvm::StringRef features) {
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) {
    llvm::reportFatalUsageError(llvm::StringRef(error));
  }
  llvm::TargetOptions options;
  options.UseInitArray = true;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, processor, features, options, llvm::Reloc::PIC_,
                                  std::nullopt, llvm::CodeGenOptLevel::Aggressive));
}

std::string emit(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType type) {
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, nullptr, type);
  passes.run(module);
  return bytes.str().str();
}

}  // namespace skr::cuf
