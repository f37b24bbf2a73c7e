#include "backends/cuda/general/general_source.hpp"

#include <fmt/format.h>

#include "backends/cuda/window/correlation_code.hpp"
#include "embedded/accumulate.inc"
#include "embedded/accumulators.inc"
#include "embedded/general.inc"
#include "embedded/general_accumulate.inc"
#include "embedded/general_arguments.inc"
#include "embedded/general_window.inc"
#include "embedded/interpreter.inc"
#include "embedded/reduce.inc"
#include "embedded/scan.inc"
#include "embedded/scan_rows.inc"
#include "embedded/shuffle.inc"

namespace skr::cuda {
namespace {

using portable::Format;

constexpr std::array wide_types{DType::I64, DType::U64,  DType::F32,
                                DType::F64, DType::CF32, DType::CF64};
static_assert(op_table.size() <= portable::Instruction::constant);

/// A case for each op that a type has.
std::string ops_of(DType type, bool with_complex) {
  std::string cases;
  for (size_t number = 0; number < op_table.size(); ++number) {
    const auto op = static_cast<Op>(number);
    if (!contains(info_of(op).types, type) || (!with_complex && op == Op::complex)) {
      continue;
    }
    constexpr std::array slots{"a", "b", "*c"};
    std::string operands;
    for (size_t k = 0; k < info_of(op).arity; ++k) {
      operands += fmt::format("{}value_of<{}>({})", k == 0 ? "" : ", ",
                              name_of(operand_type(op, type, k)), slots[k]);
    }
    cases += fmt::format("      case {}: return to_bits(op_{}({}));\n",
                         Format::arithmetics * static_cast<int>(op) + format_of(type).arithmetic(),
                         info_of(op).name, operands);
  }
  return cases;
}

std::string tables(bool with_complex) {
  std::string text;
  std::string cases;
  for (const DType type : wide_types) {
    if (is_complex(type) && !with_complex) {
      continue;
    }
    text += ops_of(type, with_complex);
    for (size_t number = 0; number < static_cast<size_t>(Reduction::Any); ++number) {
      const auto reduction = static_cast<Reduction>(number);
      if (contains(info_of(reduction).types, type)) {
        cases += fmt::format(
            "      case {0}: return Action::template on<{1}<{2}>, {2}>(task, own, other);\n",
            accumulator_number(reduction, type), info_of(reduction).accumulator, name_of(type));
      }
    }
  }
  return fmt::format(
      "struct Tables {{\n"
      "  static __forceinline__ Bits apply(int number, Bits a, Bits b, const Bits* c) {{\n"
      "    switch (number) {{\n{}    }}\n"
      "    return 0;\n"
      "  }}\n"
      "  template <class Action, class Task, class Words>\n"
      "  static __forceinline__ Words accumulate(int number, Task task, Words own, Words other) "
      "{{\n"
      "    switch (number) {{\n{}    }}\n"
      "    return own;\n"
      "  }}\n"
      "}};\n",
      text, cases);
}

std::string general_source(bool with_complex) {
  std::string text = with_complex ? "#define SKR_WITH_COMPLEX\n" : "";
  text += correlation_prelude(true);
  for (const std::string_view file :
       {embedded::accumulators, embedded::accumulate, embedded::reduce, embedded::scan,
        embedded::shuffle, embedded::scan_rows, embedded::general_arguments, embedded::interpreter,
        embedded::general_accumulate, embedded::general_window, embedded::general}) {
    text += file;
  }
  return fmt::format("{}{}{}using Program = General<Tables>;\n{}", text, program_start,
                     tables(with_complex), entry_point("run", "accumulate_threads, 3"));
}

}  // namespace

Format format_of(DType type) {
  if (is_complex(type)) {
    return {static_cast<uint8_t>(format_of(real_of(type)).bits + 32)};
  }
  const Format::Wide wide = type == DType::F32        ? Format::as_f32
                            : type == DType::F64      ? Format::as_f64
                            : is_signed_integer(type) ? Format::as_i64
                                                      : Format::as_u64;
  const int log_bytes = std::countr_zero(static_cast<uint64_t>(size_of(type)));
  return {static_cast<uint8_t>(wide + 4 * log_bytes + (type == DType::Bool ? 16 : 0))};
}

uint8_t accumulator_number(Reduction reduction, DType type) {
  return static_cast<uint8_t>(Format::arithmetics * static_cast<int>(reduction) +
                              format_of(type).arithmetic());
}

Launch general_launch(const portable::GeneralFrame& frame,
                      const portable::AccumulatePhase<void, void>& phase) {
  Launch launch(Family::General);
  const bool with_complex = frame.has_complex != 0;
  launch.key.add(with_complex);
  launch.source = [with_complex] { return general_source(with_complex); };
  launch.is_hasty = true;
  launch.arguments.add(phase, frame);
  return launch;
}

}  // namespace skr::cuda
