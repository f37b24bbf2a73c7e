#pragma once

#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"

namespace skr {

/// Applies ops in type T to arrays and plain numbers, for operations that are built from others.
template <class T>
class Formula {
 public:
  explicit Formula(Backends& backends) : backends_(backends) {}

  template <class... Operands>
  Array operator()(Op op, const Operands&... operands) const {
    return apply(backends_, op, dtype_of<T>(), {operand(operands)...});
  }

 private:
  template <class Given>
  Array operand(const Given& given) const {
    if constexpr (std::is_same_v<Given, Array>) {
      return given;
    } else {
      return scalar(backends_, static_cast<T>(given));
    }
  }

  Backends& backends_;
};

}  // namespace skr
