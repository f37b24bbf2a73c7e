// Under `!$cuf kernel do`, flang drops a `do concurrent`'s mask and localities, and gives its
// indices the wrong type.
#include "directives.hpp"

#include <flang/Parser/parse-tree-visitor.h>
#include <flang/Parser/tools.h>

namespace skr::cuf {
namespace {

namespace parser = Fortran::parser;
using Fortran::common::Indirection;
using namespace parser::literals;

class DirectiveRemover {
 public:
  explicit DirectiveRemover(Fortran::semantics::SemanticsContext& context) : context_(context) {}

  template <class Node>
  bool Pre(Node& /*node*/) {
    return true;
  }
  template <class Node>
  void Post(Node& /*node*/) {}
  static bool Pre(parser::ActionStmt& /*statement*/) { return false; }
  static bool Pre(parser::SpecificationPart& /*part*/) { return false; }

  void Post(parser::ExecutableConstruct& construct) {
    auto* kernel = std::get_if<Indirection<parser::CUFKernelDoConstruct>>(&construct.u);
    if (kernel == nullptr) {
      return;
    }
    auto& [directive, loop] = kernel->value().t;
    if (!loop) {
      return;
    }
    auto& control = std::get<2>(std::get<0>(loop->t).statement.t);
    if (auto* header =
            control ? std::get_if<parser::LoopControl::Concurrent>(&control->u) : nullptr) {
      move_clauses(directive, std::get<1>(header->t));
      construct.u = Indirection<parser::DoConstruct>(std::move(*loop));
    }
  }

 private:
  void move_clauses(parser::CUFKernelDoConstruct::Directive& directive,
                    std::list<parser::LocalitySpec>& localities) {
    auto& [count, launch, reductions] = directive.t;
    if (launch && std::get<2>(launch->t)) {
      context_.Say(directive.source,
                   "a do concurrent can't be given a stream: write it as do loops"_err_en_US);
    }
    for (parser::CUFReduction& reduction : reductions) {
      std::list<parser::Name> names;
      for (const auto& variable : std::get<1>(reduction.t)) {
        if (const auto* name = parser::Unwrap<parser::Name>(variable.thing)) {
          names.push_back(*name);
        } else {
          context_.Say(directive.source,
                       "a do concurrent can only reduce into a whole variable"_err_en_US);
        }
      }
      localities.emplace_back(
          parser::LocalitySpec::Reduce(std::move(std::get<0>(reduction.t)), std::move(names)));
    }
  }

  Fortran::semantics::SemanticsContext& context_;
};

}  // namespace

void remove_needless_directives(parser::Program& program,
                                Fortran::semantics::SemanticsContext& context) {
  DirectiveRemover remover(context);
  parser::Walk(program, remover);
}

}  // namespace skr::cuf
