#include "ops/window/by_parts.hpp"

#include <array>
#include <bit>
#include <optional>
#include <vector>

#include "ops/elementwise.hpp"

namespace skr {

Array by_parts(Backends& backends, std::span<const Array> operands, bool conjugates, double fill,
               const RealSums& sums) {
  unsigned complexes = 0;
  for (size_t k = 0; k < operands.size(); ++k) {
    complexes |= is_complex(operands[k].type()) ? 1U << k : 0;
  }
  // The real part and the imaginary one.
  std::array<std::optional<Array>, 2> totals;
  // A bit for each operand whose imaginary part is taken.
  for (unsigned choice = 0; choice <= complexes; ++choice) {
    if ((choice & ~complexes) != 0) {
      continue;
    }
    std::vector<Array> parts(operands.begin(), operands.end());
    for (size_t k = 0; k < parts.size(); ++k) {
      if (const DType type = parts[k].type(); is_complex(type)) {
        parts[k] = apply(backends, (choice >> k & 1) != 0 ? Op::imag : Op::real, type, {parts[k]});
      }
    }
    const Array term = sums(parts, (choice & 1) != 0 ? 0 : fill);
    const int power_of_i =
        std::popcount(choice) + (conjugates ? 2 * std::popcount(choice >> 1) : 0);
    const bool is_negative = power_of_i % 4 >= 2;
    std::optional<Array>& total = totals[power_of_i % 2];
    if (total) {
      total = apply(backends, is_negative ? Op::subtract : Op::add, term.type(), {*total, term});
    } else {
      total = is_negative ? apply(backends, Op::negate, term.type(), {term}) : term;
    }
  }
  const Array re = totals[0].value_or(Array());
  return apply(backends, Op::complex, re.type(), {re, totals[1].value_or(Array())});
}

}  // namespace skr
