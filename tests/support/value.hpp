#pragma once

#include <memory>
#include <tuple>
#include <vector>

#include "support/checks.hpp"

namespace test {

using Shape = std::vector<int64_t>;
using Doubles = std::vector<double>;

int32_t length(const auto& list) { return static_cast<int32_t>(list.size()); }
int64_t count_of(const Shape& shape);
int64_t bytes_of(skr_dtype dtype);
/// `count` numbers from `first`, a `step` apart.
Doubles ramp(int64_t count, double first = 0, double step = 1);
/// Repeatable pseudo-random numbers in [least, most).
Doubles noise(int64_t count, uint64_t seed, double least = -1, double most = 1);

template <class T>
constexpr skr_dtype dtype_of() {
  if (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? SKR_F32 : SKR_F64;
  }
  const int width = sizeof(T) == 8 ? 3 : static_cast<int>(sizeof(T)) / 2;
  return (std::is_signed_v<T> ? SKR_I8 : SKR_U8) + width;
}

/// A shared array handle, whose failed calls throw Failure.
class Value {
 public:
  Value() = default;
  Value(double scalar);
  /// Takes the handle that `make` writes.
  static Value made_by(const std::function<skr_status(skr_array*)>& make);
  static Value adopt(skr_array owned) {
    return made_by([&](skr_array* out) {
      *out = owned;
      return skr_status{SKR_OK};
    });
  }

  static Value of_bytes(skr_dtype dtype, const Shape& shape, const void* data,
                        skr_device device = SKR_DEVICE_DEFAULT);
  template <class T>
  static Value of(const Shape& shape, const std::vector<T>& values,
                  skr_device device = SKR_DEVICE_DEFAULT) {
    EXPECT_EQ(count_of(shape), std::ssize(values));
    return of_bytes(dtype_of<T>(), shape, values.data(), device);
  }
  static Value of(const Doubles& values) { return of({std::ssize(values)}, values); }
  static Value full(const Shape& shape, double value, skr_dtype dtype = SKR_F64);
  static Value wrap(skr_dtype dtype, const Shape& shape, const Shape& strides, void* data);

  operator skr_array() const { return *handle_; }
  skr_array_info info() const;
  Shape shape() const;
  skr_dtype dtype() const { return info().dtype; }

  /// The elements, which must be of T's size.
  template <class T>
  std::vector<T> read() const {
    std::vector<T> values(static_cast<size_t>(info().count));
    ok(skr_array_download(*this, values.data(), std::ssize(values) * int64_t{sizeof(T)}));
    return values;
  }
  /// The elements, cast to f64.
  Doubles doubles() const;

  Value cast(skr_dtype dtype) const;
  const Value& eval() const;
  void assign(const Value& source) const { ok(skr_assign(*this, source)); }

 private:
  std::shared_ptr<skr_array> handle_;
};

Value apply_as(skr_op op, skr_dtype dtype, const std::vector<Value>& operands);
/// In the first operand's type.
Value apply(skr_op op, const Value& a);
Value apply(skr_op op, const Value& a, const Value& b);

#define SKERRY_TEST_OPERATOR(symbol, op)                                                   \
  inline Value operator symbol(const Value& a, const Value& b) { return apply(op, a, b); } \
  inline Value operator symbol(const Value& a, double b) { return apply(op, a, Value(b)); }
SKERRY_TEST_OPERATOR(+, SKR_OP_ADD)
SKERRY_TEST_OPERATOR(-, SKR_OP_SUBTRACT)
SKERRY_TEST_OPERATOR(*, SKR_OP_MULTIPLY)
SKERRY_TEST_OPERATOR(/, SKR_OP_DIVIDE)
#undef SKERRY_TEST_OPERATOR

}  // namespace test
