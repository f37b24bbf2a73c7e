#pragma once

#include "plan/expression.hpp"

namespace skr {

/// How many steps and stores read each step.
inline std::vector<int> count_readers(const Expression& expression) {
  std::vector<int> readers(expression.steps.size());
  for (const Store& store : expression.stores) {
    ++readers[store.step];
  }
  for (const Step& step : expression.steps) {
    for (size_t k = step.arity(); k-- > 0;) {
      ++readers[step.arguments[k]];
    }
  }
  return readers;
}

}  // namespace skr
