#include "backends/cpu/math/erfc_table.hpp"

#include <cfenv>
#include <cmath>
#include <numbers>

#include "base/immortal.hpp"

namespace skr::cpu {

ErfcTable::ErfcTable() {
  // Long doubles have modes and flags of their own, which are the caller's.
  std::fenv_t callers;
  std::fegetenv(&callers);
  std::fesetenv(FE_DFL_ENV);
  for (size_t i = 0; i < high.size(); ++i) {
    const long double x = static_cast<long double>(i) / points_per_unit;
    const long double value = std::erfc(x);
    high[i] = static_cast<double>(value);
    low[i] = static_cast<double>(value - high[i]);
    slope[i] = static_cast<double>(2 * std::numbers::inv_sqrtpi_v<long double> * std::exp(-x * x));
  }
  std::fesetenv(&callers);
}

const ErfcTable& erfc_table() { return immortal<ErfcTable>(); }

}  // namespace skr::cpu
