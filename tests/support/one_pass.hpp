#pragma once

#include "support/array_calls.hpp"

namespace test {

inline Value grid(const Shape& shape, uint64_t seed = 1) {
  return Value::of(shape, noise(count_of(shape), seed)).eval();
}

/// `make(finish)` calls `finish` on each intermediate result.
using Finish = std::function<Value(const Value&)>;
inline void expect_one_pass(const std::function<Value(const Finish&)>& make) {
  const Doubles expected = make([](const Value& each) { return each.eval(); }).doubles();
  Value result;
  EXPECT_EQ(passes([&] { result = make([](const Value& each) { return each; }).eval(); }), 1);
  EXPECT_EQ(result.doubles(), expected);
}

}  // namespace test
