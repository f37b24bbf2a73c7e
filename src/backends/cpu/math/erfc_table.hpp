#pragma once

#include <array>
#include <cstddef>

namespace skr::cpu {

/// erfc at evenly spaced points from 0, about which the f64 error functions are expanded.
struct ErfcTable {
  static constexpr int points_per_unit = 128;
  /// Not far beyond this, erfc is subnormal.
  static constexpr int last = 26;
  using Column = std::array<double, size_t{points_per_unit} * last + 1>;

  Column high{};
  Column low{};    ///< what rounding took from `high`
  Column slope{};  ///< of erf

  ErfcTable();
};

const ErfcTable& erfc_table();

}  // namespace skr::cpu
