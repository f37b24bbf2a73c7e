#include "support/array_calls.hpp"

namespace test {

Value slice(const Value& array, const Slices& slices) {
  return Value::made_by(
      [&](skr_array* out) { return skr_array_slice(array, length(slices), slices.data(), out); });
}

Value transpose(const Value& array, const Shape& axes) {
  const int32_t count = axes.empty() ? array.info().rank : length(axes);
  return Value::made_by([&](skr_array* out) {
    return skr_array_transpose(array, count, axes.empty() ? nullptr : axes.data(), out);
  });
}

Value diagonal(const Value& array, int64_t first, int64_t second, int64_t offset) {
  return Value::made_by(
      [&](skr_array* out) { return skr_array_diagonal(array, first, second, offset, out); });
}

Value windows(const Value& array, int64_t length, int64_t step, int64_t axis) {
  return Value::made_by(
      [&](skr_array* out) { return skr_array_windows(array, length, step, axis, out); });
}

Value broadcast(const Value& array, const Shape& shape) {
  return Value::made_by(
      [&](skr_array* out) { return skr_array_broadcast(array, length(shape), shape.data(), out); });
}

Value reshape(const Value& array, const Shape& shape) {
  return Value::made_by(
      [&](skr_array* out) { return skr_array_reshape(array, length(shape), shape.data(), out); });
}

Value sequence(skr_dtype dtype, const Shape& shape, Number start, Number step) {
  uint64_t start_bits = 0;
  uint64_t step_bits = 0;
  store(start, dtype, &start_bits);
  store(step, dtype, &step_bits);
  return Value::made_by([&](skr_array* out) {
    return skr_array_sequence(dtype, length(shape), shape.data(), &start_bits, &step_bits,
                              SKR_DEVICE_DEFAULT, out);
  });
}

Value concatenate(const std::vector<Value>& arrays, int64_t axis, skr_dtype dtype) {
  const std::vector<skr_array> handles(arrays.begin(), arrays.end());
  return Value::made_by([&](skr_array* out) {
    return skr_concatenate(length(handles), handles.data(), axis, dtype, out);
  });
}

Value reduce(skr_reduction reduction, const Value& array) {
  const skr_dtype dtype = array.dtype();
  return Value::made_by(
      [&](skr_array* out) { return skr_reduce(reduction, array, dtype, nullptr, out); });
}

Value reduce(skr_reduction reduction, const Value& array, const Shape& axes, double correction) {
  return reduce_as(reduction, array.dtype(), array, axes, false, correction);
}

Value reduce_as(skr_reduction reduction, skr_dtype dtype, const Value& array, const Shape& axes,
                bool keepdims, double correction) {
  const int64_t unread = 0;  // an empty list isn't NULL, which would mean every axis
  const skr_reduce_options options{sizeof options, axes.empty() ? &unread : axes.data(),
                                   length(axes), keepdims ? 1 : 0, correction};
  return Value::made_by(
      [&](skr_array* out) { return skr_reduce(reduction, array, dtype, &options, out); });
}

Value cumulate(skr_reduction reduction, const Value& array, int64_t axis) {
  const skr_dtype dtype = array.dtype();
  return Value::made_by(
      [&](skr_array* out) { return skr_cumulate(reduction, array, axis, dtype, out); });
}

Value gather(const Value& array, const Value& indices, int64_t axis) {
  return Value::made_by([&](skr_array* out) { return skr_gather(array, indices, axis, out); });
}

Value where(const Value& mask) {
  return Value::made_by([&](skr_array* out) { return skr_where(mask, out); });
}

Number item(const Value& array) {
  const Numbers values = numbers_in(array);
  EXPECT_EQ(values.size(), 1U);
  return values.at(0);
}

}  // namespace test
