// Changes to flang's front end, where it refuses what Skerry can compile, crashes, or lowers a
// statement wrongly. The linker's --wrap sends flang's calls here; CMakeLists.txt reads the list
// of symbols from this file.
#include <flang/Parser/message.h>
#include <flang/Parser/parsing.h>
#include <flang/Semantics/symbol.h>
#include <flang/Semantics/tools.h>
#include <llvm/ADT/StringExtras.h>

#include "branching_loops.hpp"
#include "declarations.hpp"
#include "directives.hpp"

#define SKR_REPLACES(symbol) __asm__("__wrap_" symbol)
#define SKR_ORIGINAL(symbol) __asm__("__real_" symbol)

namespace skr::cuf {

namespace parser = Fortran::parser;
namespace pft = Fortran::lower::pft;
namespace semantics = Fortran::semantics;

// clang-format off
semantics::UnorderedSymbolSet cuda_symbols_of(const void* expression)
  SKR_REPLACES("_ZN7Fortran8evaluate18CollectCudaSymbolsINS0_4ExprINS0_8SomeTypeEEEEESt3setINS_6common9ReferenceIKNS_9semantics6SymbolEEENS8_20SymbolAddressCompareESaISB_EERKT_");
bool has_implicit_transfer(const void* expression)
  SKR_REPLACES("_ZN7Fortran8evaluate23HasCUDAImplicitTransferERKNS0_4ExprINS0_8SomeTypeEEE");
bool has_cuda_component(const semantics::Symbol& symbol)
  SKR_REPLACES("_ZN7Fortran9semantics16HasCUDAComponentERKNS0_6SymbolE");
semantics::UltimateComponentIterator::const_iterator find_device_component(const void* type)
  SKR_REPLACES("_ZN7Fortran9semantics42FindCUDADeviceAllocatableUltimateComponentERKNS0_15DerivedTypeSpecE");
std::optional<Fortran::common::CUDADataAttr> attribute_of(const semantics::Symbol* symbol)
  SKR_REPLACES("_ZN7Fortran9semantics15GetCUDADataAttrEPKNS0_6SymbolE");
bool has_errors(parser::Messages& messages, bool warnings_count)
  SKR_REPLACES("_ZNK7Fortran6parser8Messages13AnyFatalErrorEb");
bool flang_has_errors(parser::Messages& messages, bool warnings_count)
  SKR_ORIGINAL("_ZNK7Fortran6parser8Messages13AnyFatalErrorEb");
void parse(parser::Parsing& parsing, llvm::raw_ostream& log)
  SKR_REPLACES("_ZN7Fortran6parser7Parsing5ParseERN4llvm11raw_ostreamE");
void flang_parse(parser::Parsing& parsing, llvm::raw_ostream& log)
  SKR_ORIGINAL("_ZN7Fortran6parser7Parsing5ParseERN4llvm11raw_ostreamE");
bool resolve_names(semantics::SemanticsContext& context, const parser::Program& program, semantics::Scope& top)
  SKR_REPLACES("_ZN7Fortran9semantics12ResolveNamesERNS0_16SemanticsContextERKNS_6parser7ProgramERNS0_5ScopeE");
bool flang_resolve_names(semantics::SemanticsContext& context, const parser::Program& program, semantics::Scope& top)
  SKR_ORIGINAL("_ZN7Fortran9semantics12ResolveNamesERNS0_16SemanticsContextERKNS_6parser7ProgramERNS0_5ScopeE");
std::unique_ptr<pft::Program> outline(const parser::Program& program, const semantics::SemanticsContext& context, const void* options)
  SKR_REPLACES("_ZN7Fortran5lower9createPFTERKNS_6parser7ProgramERKNS_9semantics16SemanticsContextERKNS0_15LoweringOptionsE");
std::unique_ptr<pft::Program> flang_outline(const parser::Program& program, const semantics::SemanticsContext& context, const void* options)
  SKR_ORIGINAL("_ZN7Fortran5lower9createPFTERKNS_6parser7ProgramERKNS_9semantics16SemanticsContextERKNS0_15LoweringOptionsE");
// clang-format on

// With these two, every assignment is lowered as in plain Fortran, and host_accesses.cpp finds the
// transfers. flang finds only some, and refuses others.
semantics::UnorderedSymbolSet cuda_symbols_of(const void* /*expression*/) { return {}; }
bool has_implicit_transfer(const void* /*expression*/) { return false; }

// With these three, a type with device components is an ordinary one, whose components get their
// kind of memory as they are allocated. flang would make it managed, or crash.
bool has_cuda_component(const semantics::Symbol& /*symbol*/) { return false; }
semantics::UltimateComponentIterator::const_iterator find_device_component(const void* /*type*/) {
  return {};
}
std::optional<Fortran::common::CUDADataAttr> attribute_of(const semantics::Symbol* symbol) {
  const auto* object =
      symbol != nullptr ? symbol->detailsIf<semantics::ObjectEntityDetails>() : nullptr;
  return object != nullptr ? object->cudaDataAttr() : std::nullopt;
}

// flang writes a component's CUDA attribute into a module file as a statement after it, which it
// then can't read. So "real::a\nattributes(device) a" becomes "real,device::a" and blanks.
void parse(parser::Parsing& parsing, llvm::raw_ostream& log) {
  const parser::CharBlock cooked = parsing.cooked().AsCharBlock();
  bool is_in_type = false;
  llvm::StringRef previous;
  for (const llvm::StringRef line :
       llvm::split(llvm::StringRef(cooked.begin(), cooked.size()), '\n')) {
    is_in_type = (is_in_type && !line.starts_with("end")) || line.starts_with("type::") ||
                 line.starts_with("type,");
    llvm::StringRef attribute = line;
    if (is_in_type && previous.contains("::") && attribute.consume_front("attributes(")) {
      const auto [type, entity] = previous.split("::");
      std::string mended = (type + "," + attribute.split(')').first + "::" + entity).str();
      mended.resize(previous.size() + 1 + line.size(), ' ');
      llvm::copy(mended, const_cast<char*>(previous.data()));
    }
    previous = line;
  }
  flang_parse(parsing, log);
}

bool resolve_names(semantics::SemanticsContext& context, const parser::Program& program,
                   semantics::Scope& top) {
  remove_needless_directives(const_cast<parser::Program&>(program), context);
  // The feature lets host arrays be a kernel's arguments. Here it would also declare allocatables
  // managed, even dummy arguments, which managed_allocatables.cpp leaves until run time.
  constexpr auto managed = Fortran::common::LanguageFeature::CudaManaged;
  auto& features = const_cast<Fortran::common::LanguageFeatureControl&>(context.languageFeatures());
  const bool was_enabled = features.IsEnabled(managed);
  features.Enable(managed, false);
  const bool resolved = flang_resolve_names(context, program, top);
  features.Enable(managed, was_enabled);
  loosen_declarations(top);
  return resolved;
}

std::unique_ptr<pft::Program> outline(const parser::Program& program,
                                      const semantics::SemanticsContext& context,
                                      const void* options) {
  std::unique_ptr<pft::Program> tree = flang_outline(program, context, options);
  mend_branching_loops(*tree, context);
  return tree;
}

// Leaves only the first use of one of NVIDIA's modules that Skerry lacks, and says what to do.
static void name_missing_module(parser::Messages& messages) {
  static constexpr std::pair<const char*, const char*> alternatives[] = {
      {"cusparse", "write the product as a kernel loop over the rows"},
      {"cusolver", "assign the arrays to skr_arrays, and use Skerry's solvers"},
      {"cutensor", "use cublas, or a kernel loop"},
      {"wmma", "use cublas"},
      {"openacc", "use cudafor"}};
  for (parser::Message& message : messages.messages()) {
    for (const auto& [module, alternative] : alternatives) {
      if (llvm::StringRef(message.ToString())
              .starts_with(std::string("Cannot parse module file for module '") + module)) {
        using namespace parser::literals;
        static bool has_advised = false;
        if (!std::exchange(has_advised, true)) {
          message.Attach(parser::CharBlock(), "Skerry has no %s: %s"_en_US, module, alternative);
        }
        messages.messages().remove_if(
            [&](const parser::Message& other) { return &other != &message; });
        return;
      }
    }
  }
}

// Outside a kernel, flang takes a barrier for some host procedure.
static void explain_barriers(parser::Messages& messages) {
  using namespace parser::literals;
  for (parser::Message& message : messages.messages()) {
    const std::string text = message.ToString();
    if (text.rfind("'sync", 0) == 0 && text.find("may not be called in device") != text.npos &&
        !message.attachment()) {
      message.Attach(parser::CharBlock(),
                     "for a barrier, write a subroutine with attributes(global)"_en_US);
    }
  }
}

// The passes and the linker refuse those cases of these that they can't compile.
bool has_errors(parser::Messages& messages, bool warnings_count) {
  static constexpr const char* withdrawn[] = {
      "associated with host intrinsic",
      "cannot be present in device context",
      "contiguous on its first dimension",
      "device data not allowed in I/O statements",
      "I/O statement might not be supported on device",
      "in host code may not have ATTRIBUTES(DEVICE) unless allocatable",
      "may not be an internal procedure of CUDA device subprogram",
      "may not be associated in a device subprogram",
      "should not have the SAVE attribute or initialization in a device subprogram",
      "Statement may not appear in cuf kernel code",
      "Statement may not appear in device code",
  };
  messages.messages().remove_if([](const parser::Message& message) {
    const std::string text = message.ToString();
    return llvm::any_of(withdrawn, [&](const char* part) { return text.find(part) != text.npos; });
  });
  name_missing_module(messages);
  explain_barriers(messages);
  return flang_has_errors(messages, warnings_count);
}

}  // namespace skr::cuf
