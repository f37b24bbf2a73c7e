#pragma once

#include <array>
#include <complex>
#include <numbers>
#include <vector>

namespace skr::cpu {

constexpr int64_t longest_transform = 4096;

/// The first three powers of r, for a block that is a remainder modulo t^m - r^4.
template <class T>
using Twiddle = std::array<std::complex<T>, 3>;

/// A tree, level by level. The root has r^4 = i, and a node's children have r, i r, -r and -i r as
/// their fourth powers.
template <class T>
const Twiddle<T>* twiddles() {
  static const auto tree = [] {
    constexpr long double right_angle = std::numbers::pi_v<long double> / 2;
    std::array<Twiddle<T>, (longest_transform - 1) / 3> nodes;
    std::vector<long double> angles;
    for (size_t node = 0; node < nodes.size(); ++node) {
      const long double fourth_power =
          node == 0 ? right_angle : angles[(node - 1) / 4] + (node - 1) % 4 * right_angle;
      angles.push_back(fourth_power / 4);
      const std::complex<long double> root = std::polar(1.0L, angles.back());
      nodes[node] = {std::complex<T>(root), std::complex<T>(root * root),
                     std::complex<T>(root * root * root)};
    }
    return nodes;
  }();
  return tree.data();
}

}  // namespace skr::cpu
