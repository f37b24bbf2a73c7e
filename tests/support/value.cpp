#include "support/value.hpp"

#include <array>
#include <numeric>
#include <random>

namespace test {

int64_t count_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

int64_t bytes_of(skr_dtype dtype) {
  constexpr std::array sizes{1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
  return sizes.at(static_cast<size_t>(dtype));
}

Doubles ramp(int64_t count, double first, double step) {
  Doubles values(static_cast<size_t>(count));
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = first + static_cast<double>(i) * step;
  }
  return values;
}

Doubles noise(int64_t count, uint64_t seed, double least, double most) {
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> uniform(least, most);
  Doubles values(static_cast<size_t>(count));
  for (double& value : values) {
    value = uniform(random);
  }
  return values;
}

Value Value::made_by(const std::function<skr_status(skr_array*)>& make) {
  skr_array handle = 0;
  ok(make(&handle));
  Value value;
  value.handle_ = {new skr_array(handle), [](const skr_array* owned) {
                     EXPECT_EQ(skr_array_release(*owned), SKR_OK);
                     delete owned;
                   }};
  return value;
}

Value::Value(double scalar)
    : Value(made_by([&](skr_array* out) { return skr_scalar(SKR_F64, &scalar, out); })) {}

Value Value::of_bytes(skr_dtype dtype, const Shape& shape, const void* data, skr_device device) {
  return made_by([&](skr_array* out) {
    return skr_array_upload(dtype, static_cast<int32_t>(shape.size()), shape.data(), data, device,
                            out);
  });
}

Value Value::full(const Shape& shape, double value, skr_dtype dtype) {
  uint64_t bits = 0;
  ok(skr_array_download(Value(value).cast(dtype), &bits, bytes_of(dtype)));
  return made_by([&](skr_array* out) {
    return skr_array_full(dtype, static_cast<int32_t>(shape.size()), shape.data(), &bits,
                          SKR_DEVICE_DEFAULT, out);
  });
}

Value Value::wrap(skr_dtype dtype, const Shape& shape, const Shape& strides, void* data) {
  return made_by([&](skr_array* out) {
    return skr_array_wrap(dtype, static_cast<int32_t>(shape.size()), shape.data(),
                          strides.empty() ? nullptr : strides.data(), data, SKR_DEVICE_DEFAULT,
                          out);
  });
}

skr_array_info Value::info() const {
  skr_array_info found{};
  found.size = sizeof found;
  ok(skr_array_describe(*this, &found));
  return found;
}

Shape Value::shape() const {
  const skr_array_info found = info();
  return {found.shape, found.shape + found.rank};
}

Doubles Value::doubles() const {
  return (dtype() == SKR_F64 ? *this : cast(SKR_F64)).read<double>();
}

Value Value::cast(skr_dtype dtype) const { return apply_as(SKR_OP_COPY, dtype, {*this}); }

const Value& Value::eval() const {
  ok(skr_eval(*this));
  return *this;
}

Value apply_as(skr_op op, skr_dtype dtype, const std::vector<Value>& operands) {
  const std::vector<skr_array> handles(operands.begin(), operands.end());
  return Value::made_by([&](skr_array* out) {
    return skr_apply(op, static_cast<int32_t>(handles.size()), handles.data(), dtype, out);
  });
}

Value apply(skr_op op, const Value& a) { return apply_as(op, a.dtype(), {a}); }
Value apply(skr_op op, const Value& a, const Value& b) { return apply_as(op, a.dtype(), {a, b}); }

}  // namespace test
