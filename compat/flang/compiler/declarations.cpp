#include "declarations.hpp"

#include <flang/Semantics/symbol.h>
#include <flang/Semantics/tools.h>

namespace skr::cuf {
namespace {

namespace common = Fortran::common;
namespace semantics = Fortran::semantics;
using semantics::Symbol;

bool is_device_procedure(const Symbol& symbol) {
  const auto* procedure = symbol.GetUltimate().detailsIf<semantics::SubprogramDetails>();
  return procedure != nullptr &&
         procedure->cudaSubprogramAttrs() == common::CUDASubprogramAttrs::Device;
}

/// In device code every value is on the device, but flang takes an expression for the host's, and
/// then finds no match in a generic. Where a generic has host procedures too, it must tell them
/// apart.
void accept_expressions(const semantics::Scope& module) {
  semantics::UnorderedSymbolSet beside_host_procedures;
  for (const auto& [name, symbol] : module) {
    const auto* generic = symbol->detailsIf<semantics::GenericDetails>();
    if (generic != nullptr && !llvm::all_of(generic->specificProcs(), is_device_procedure)) {
      beside_host_procedures.insert(generic->specificProcs().begin(),
                                    generic->specificProcs().end());
    }
  }
  for (const semantics::Scope& child : module.children()) {
    const Symbol* procedure = child.symbol();
    if (procedure == nullptr || !is_device_procedure(*procedure) ||
        beside_host_procedures.count(*procedure) != 0) {
      continue;
    }
    for (Symbol* dummy : procedure->get<semantics::SubprogramDetails>().dummyArgs()) {
      auto* object =
          dummy != nullptr ? dummy->detailsIf<semantics::ObjectEntityDetails>() : nullptr;
      if (object != nullptr && !IsAllocatableOrPointer(*dummy)) {
        object->set_ignoreTKR(object->ignoreTKR() |
                              common::IgnoreTKRSet{common::IgnoreTKR::Device});
      }
    }
  }
}

/// nvfortran lets c_loc and c_devloc take a variable that isn't a target, so it is made one.
void make_targets(semantics::Scope& scope) {
  const llvm::StringRef text(scope.sourceRange().begin(), scope.sourceRange().size());
  for (const llvm::StringRef call : {"c_loc(", "c_devloc("}) {
    for (llvm::StringRef rest = text.split(call).second; !rest.empty();
         rest = rest.split(call).second) {
      const llvm::StringRef name =
          rest.ltrim().take_until([](char c) { return llvm::StringRef("()% ").contains(c); });
      const auto found = scope.find(semantics::SourceName(name.data(), name.size()));
      if (found == scope.end()) {
        continue;
      }
      Symbol& variable = *found->second;
      if (variable.has<semantics::ObjectEntityDetails>() && !IsPointer(variable) &&
          !IsNamedConstant(variable) && (!IsDummy(variable) || scope.parent().IsModule()) &&
          FindEquivalenceSet(variable) == nullptr) {
        variable.attrs().set(semantics::Attr::TARGET);
      }
    }
  }
}

}  // namespace

void loosen_declarations(semantics::Scope& scope) {
  if (scope.IsModuleFile()) {
    return;
  }
  if (scope.IsModule() || scope.IsSubmodule()) {
    accept_expressions(scope);
  }
  if (!scope.IsTopLevel() && !scope.IsDerivedType()) {
    make_targets(scope);
  }
  for (semantics::Scope& child : scope.children()) {
    loosen_declarations(child);
  }
}

}  // namespace skr::cuf
