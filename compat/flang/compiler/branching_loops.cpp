// An `exit`, a `go to` or a `do while` in a loop makes flang lower all the loops around it as
// branches. A kernel's body would then be its whole nest, run once for every iteration.
#include "branching_loops.hpp"

#include <flang/Semantics/semantics.h>
#include <flang/Semantics/tools.h>

namespace skr::cuf {
namespace {

namespace parser = Fortran::parser;
namespace pft = Fortran::lower::pft;
namespace semantics = Fortran::semantics;

std::string place_of(const pft::Evaluation& statement, const semantics::SemanticsContext& context) {
  const auto& sources = const_cast<semantics::SemanticsContext&>(context).allCookedSources();
  const auto range = sources.GetSourcePositionRange(statement.position);
  return range ? *range->first.path + ":" + std::to_string(range->first.line) : "skerry-cuf";
}

bool is_inside(const pft::Evaluation* statement, const pft::Evaluation& loop) {
  return statement != nullptr &&
         (statement->parentConstruct == &loop || is_inside(statement->parentConstruct, loop));
}

/// The first statement of `construct` that leaves `loop`, or null.
const pft::Evaluation* find_way_out(pft::Evaluation& construct, const pft::Evaluation& loop) {
  for (pft::Evaluation& part : construct.getNestedEvaluations()) {
    if (part.isA<parser::ReturnStmt>() ||
        (part.isActionStmt() && part.controlSuccessor != nullptr &&
         !is_inside(part.controlSuccessor, loop))) {
      return &part;
    }
    if (const auto* found = part.hasNestedEvaluations() ? find_way_out(part, loop) : nullptr) {
      return found;
    }
  }
  return nullptr;
}

void keep_only_body(pft::Evaluation& kernel, const semantics::SemanticsContext& context) {
  const auto& directive = std::get<0>(kernel.getIf<parser::CUFKernelDoConstruct>()->t);
  const auto& count = std::get<0>(directive.t);
  int64_t depth = count ? semantics::GetIntValue(*count).value_or(1) : 1;
  pft::Evaluation& nest = kernel.getFirstNestedEvaluation();
  pft::Evaluation* loop = &nest;
  for (; depth > 1; --depth) {
    loop = &*std::next(loop->getNestedEvaluations().begin());
  }
  if (const pft::Evaluation* statement = find_way_out(*loop, *loop)) {
    llvm::errs() << place_of(*statement, context)
                 << ": error: an iteration can't leave a kernel loop: set a flag, and use cycle\n";
    std::exit(1);
  }
  // The body's statements still name the loops as their parents, so those are kept, but unlisted.
  std::swap(kernel.evaluationList, loop->evaluationList);
  // flang finds the inner loops' bounds under the first statement, which is a `do` and emits
  // nothing.
  if (loop != &nest) {
    kernel.getFirstNestedEvaluation().evaluationList = std::move(nest.evaluationList);
  }
}

bool uses_device_data(const pft::Evaluation& loop) {
  bool uses = false;
  pft::visitAllSymbols(loop, [&](const semantics::Symbol& symbol) {
    const auto* object = symbol.GetUltimate().detailsIf<semantics::ObjectEntityDetails>();
    uses |= object != nullptr && object->cudaDataAttr().has_value();
  });
  return uses;
}

void mend(pft::EvaluationList& statements, const semantics::SemanticsContext& context) {
  const bool manages =
      context.languageFeatures().IsEnabled(Fortran::common::LanguageFeature::CudaManaged);
  for (pft::Evaluation& statement : statements) {
    const auto* loop = statement.getIf<parser::DoConstruct>();
    if (statement.isA<parser::CUFKernelDoConstruct>()) {
      if (statement.lowerAsUnstructured()) {
        keep_only_body(statement, context);
      }
    } else if (loop != nullptr && loop->IsDoConcurrent() && statement.lowerAsUnstructured() &&
               (manages || uses_device_data(statement))) {
      llvm::errs() << place_of(statement.getFirstNestedEvaluation(), context)
                   << ": warning: this loop stays serial: it has an exit, a go to, a select or a "
                      "do while; move that into a pure procedure\n";
    } else if (statement.hasNestedEvaluations()) {
      mend(statement.getNestedEvaluations(), context);
    }
  }
}

template <class Scope>
void mend_within(Scope& scope, const semantics::SemanticsContext& context) {
  mend(scope.evaluationList, context);
  for (pft::ContainedUnit& unit : scope.containedUnitList) {
    if (auto* procedure = std::get_if<pft::FunctionLikeUnit>(&unit)) {
      mend_within(*procedure, context);
    }
  }
}

}  // namespace

void mend_branching_loops(pft::Program& program, const semantics::SemanticsContext& context) {
  for (pft::Program::Units& unit : program.getUnits()) {
    if (auto* procedure = std::get_if<pft::FunctionLikeUnit>(&unit)) {
      mend_within(*procedure, context);
    } else if (auto* module = std::get_if<pft::ModuleLikeUnit>(&unit)) {
      mend_within(*module, context);
    }
  }
}

}  // namespace skr::cuf
