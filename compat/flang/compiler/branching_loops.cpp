// An `exit`, a `go to` or a `do while` in a loop makes flang lower all the loops around it as
// branches. A kernel's body would then be its whole nest, run once for every iteration, and a
// `do concurrent` would be no loop at all.
#include "branching_loops.hpp"

#include <flang/Semantics/semantics.h>
#include <flang/Semantics/tools.h>
#include <mlir/IR/Region.h>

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

template <class Node>
Node blank() {
  return Node(decltype(Node::t)());
}

/// `!$cuf kernel do` on a loop with no indices, whose body flang lowers into a region of its own.
const parser::CUFKernelDoConstruct& stand_in() {
  static const parser::CUFKernelDoConstruct construct = [] {
    using Kernel = parser::CUFKernelDoConstruct;
    using Control = parser::LoopControl;
    Control::Concurrent nothing(blank<parser::ConcurrentHeader>(),
                                std::list<parser::LocalitySpec>());
    auto start = blank<parser::NonLabelDoStmt>();
    std::get<std::optional<Control>>(start.t).emplace(std::move(nothing));
    parser::DoConstruct loop(
        parser::Statement<parser::NonLabelDoStmt>({}, std::move(start)), parser::Block(),
        parser::Statement<parser::EndDoStmt>({}, parser::EndDoStmt(std::nullopt)));
    return Kernel(blank<Kernel::Directive>(), std::move(loop));
  }();
  return construct;
}

/// flang makes a block in the region for each statement that has one already, and erases the old.
void reserve_blocks(pft::EvaluationList& statements) {
  static auto* reserved = new mlir::Region;
  for (pft::Evaluation& statement : statements) {
    if (statement.isNewBlock) {
      statement.block = &reserved->emplaceBlock();
    }
    if (statement.hasNestedEvaluations() && statement.isUnstructured) {
      reserve_blocks(statement.getNestedEvaluations());
    } else if (statement.hasNestedEvaluations() &&
               statement.getFirstNestedEvaluation().isNewBlock) {
      statement.getFirstNestedEvaluation().block = &reserved->emplaceBlock();
    }
  }
}

/// No branch may leave a `do concurrent`, so only its body need be lowered as branches.
void confine_branches(pft::Evaluation& loop) {
  pft::EvaluationList& parts = loop.getNestedEvaluations();
  loop.isUnstructured = false;
  if (std::none_of(std::next(parts.begin()), parts.end(),
                   [](const pft::Evaluation& part) { return part.isUnstructured; })) {
    return;
  }
  // The `end do` goes too, since `cycle` goes to it.
  auto body = std::make_unique<pft::EvaluationList>();
  body->splice(body->end(), parts, std::next(parts.begin()), parts.end());
  reserve_blocks(*body);
  const pft::Evaluation& end = body->back();
  pft::Evaluation& enclosure = parts.emplace_back(stand_in(), loop.parent);
  enclosure.parentConstruct = &loop;
  enclosure.isUnstructured = true;
  enclosure.evaluationList = std::move(body);
  pft::Evaluation& new_end =
      parts.emplace_back(end.get<parser::EndDoStmt>(), loop.parent, end.position, std::nullopt);
  new_end.parentConstruct = &loop;
  new_end.lexicalSuccessor = end.lexicalSuccessor;
  enclosure.constructExit = &new_end;
}

void mend(pft::EvaluationList& statements, const semantics::SemanticsContext& context) {
  for (pft::Evaluation& statement : statements) {
    if (statement.isA<parser::CUFKernelDoConstruct>()) {
      if (statement.isUnstructured) {
        keep_only_body(statement, context);
      }
    } else if (statement.hasNestedEvaluations()) {
      mend(statement.getNestedEvaluations(), context);
      const auto* loop = statement.getIf<parser::DoConstruct>();
      if (loop != nullptr && loop->IsDoConcurrent() && statement.isUnstructured) {
        confine_branches(statement);
      }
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
