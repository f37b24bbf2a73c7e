// Making arrays. Naming a device places one by hand, and Device::automatic leaves it to Skerry.
#ifndef SKERRY_CPP_CREATE_HPP
#define SKERRY_CPP_CREATE_HPP

#include <cstdint>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "skerry/cpp/exchange.hpp"
#include "skerry/cpp/promotion.hpp"
#include "skerry/create.h"

namespace skerry {
namespace detail {

/// Calls a function that takes a type, a shape, `middle` and a device.
template <class Function, class... Middle>
Array create(Function function, DType type, const Shape& shape, Device device, Middle... middle) {
  return array_of(function, static_cast<skr_dtype>(type), count_of(shape), shape.data(), middle...,
                  static_cast<skr_device>(device));
}

/// Calls `use` with the address of the values, which a std::vector<bool> doesn't have.
template <class T, class Use>
auto with_data(const std::vector<T>& values, const Use& use) {
  if constexpr (std::is_same_v<T, bool>) {
    const std::vector<std::uint8_t> bytes(values.begin(), values.end());
    return use(bytes.data());
  } else {
    return use(values.data());
  }
}

/// Only a type with `data()` and `size()` has one, such as std::span or std::array.
template <class Range>
using ElementOf = std::remove_pointer_t<decltype(void(std::declval<Range&>().size()),
                                                 std::declval<Range&>().data())>;

/// A container passes its own const on to its elements, and a span doesn't.
template <class Range>
inline constexpr bool owns_elements =
    !std::is_trivially_copyable_v<Range> ||
    !std::is_same_v<ElementOf<std::remove_const_t<Range>>, ElementOf<const Range>>;

inline Array random(skr_distribution distribution, const Shape& shape, DType type,
                    std::uint64_t seed, std::uint64_t skip, Device device) {
  return array_of(skr_array_random, distribution, static_cast<skr_dtype>(type), count_of(shape),
                  shape.data(), seed, skip, static_cast<skr_device>(device));
}

}  // namespace detail

/// A copy of row-major host memory.
template <class T>
Array upload(const T* data, const Shape& shape, Device device = Device::automatic) {
  return detail::create(skr_array_upload, dtype_of<T>, shape, device, data);
}

/// A copy of rank 1, which `reshape` turns into any other.
template <class T>
Array upload(const std::vector<T>& values, Device device = Device::automatic) {
  const Shape shape{static_cast<std::int64_t>(values.size())};
  return detail::with_data(values, [&](const void* data) {
    return detail::create(skr_array_upload, dtype_of<T>, shape, device, data);
  });
}

template <class T>
Array upload(std::initializer_list<T> values, Device device = Device::automatic) {
  return upload(values.begin(), {static_cast<std::int64_t>(values.size())}, device);
}

template <class Range, class = detail::ElementOf<const Range>>
Array upload(const Range& values, Device device = Device::automatic) {
  return upload(values.data(), {static_cast<std::int64_t>(values.size())}, device);
}

/// An array over your memory on `device`, which is read-only if T is const. No strides means
/// row-major.
template <class T>
Array wrap(T* data, const Shape& shape, Device device,
           const std::vector<std::int64_t>& strides = {}) {
  if (!strides.empty() && strides.size() != shape.size()) {
    throw Error(SKR_ERROR_SHAPE, std::to_string(strides.size()) +
                                     " strides don't fit a shape of rank " +
                                     std::to_string(shape.size()));
  }
  Array array = detail::create(skr_array_wrap, dtype_of<T>, shape, device,
                               strides.empty() ? nullptr : strides.data(),
                               const_cast<std::remove_const_t<T>*>(data));
  if constexpr (std::is_const_v<T>) {
    return from_dlpack(to_dlpack(array, false));  // A tensor is the ABI's way to forbid writes.
  } else {
    return array;
  }
}

/// The same of rank 1, over a span or a container.
template <class Range, class = detail::ElementOf<Range>>
Array wrap(Range&& values, Device device = Device::cpu) {
  static_assert(
      std::is_lvalue_reference_v<Range> || !detail::owns_elements<std::remove_reference_t<Range>>,
      "the array would outlive this temporary's elements: use upload");
  return wrap(values.data(), {static_cast<std::int64_t>(values.size())}, device);
}

template <class T>
Array full(const Shape& shape, T value, Device device = Device::automatic) {
  return detail::create(skr_array_full, dtype_of<T>, shape, device, &value);
}

inline Array zeros(const Shape& shape, DType type, Device device = Device::automatic) {
  const std::complex<double> zero;
  return detail::create(skr_array_full, type, shape, device, &zero);
}

/// The element at row-major position i is `start + i * step`.
template <class T>
Array sequence(const Shape& shape, T start, T step = 1, Device device = Device::automatic) {
  return detail::create(skr_array_sequence, dtype_of<T>, shape, device, &start, &step);
}

inline Array linspace(double first, double last, std::int64_t count, DType type = DType::f64,
                      Device device = Device::automatic) {
  return detail::array_of(skr_array_linspace, static_cast<skr_dtype>(type), first, last, count,
                          static_cast<skr_device>(device));
}

inline Array eye(std::int64_t rows, std::int64_t columns, std::int64_t offset = 0,
                 DType type = DType::f64, Device device = Device::automatic) {
  return detail::array_of(skr_array_eye, static_cast<skr_dtype>(type), rows, columns, offset,
                          static_cast<skr_device>(device));
}

/// Both continue the sequence that `seed` names from its number `skip`.
inline Array random_uniform(const Shape& shape, DType type, std::uint64_t seed,
                            std::uint64_t skip = 0, Device device = Device::automatic) {
  return detail::random(SKR_UNIFORM, shape, type, seed, skip, device);
}

inline Array random_normal(const Shape& shape, DType type, std::uint64_t seed,
                           std::uint64_t skip = 0, Device device = Device::automatic) {
  return detail::random(SKR_NORMAL, shape, type, seed, skip, device);
}

inline Computed concatenate(const std::vector<Array>& arrays, std::int64_t axis = 0) {
  std::vector<skr_array> handles;
  handles.reserve(arrays.size());
  DType type = DType::boolean;
  for (const Array& array : arrays) {
    handles.push_back(array.handle());
    type = promote(type, array.dtype());
  }
  return detail::array_of(skr_concatenate, detail::count_of(handles), handles.data(), axis,
                          static_cast<skr_dtype>(type));
}

}  // namespace skerry

#endif
