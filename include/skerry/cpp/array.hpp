// Arrays, their views, and loans of their memory.
#ifndef SKERRY_CPP_ARRAY_HPP
#define SKERRY_CPP_ARRAY_HPP

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

#include "skerry/cpp/device.hpp"
#include "skerry/cpp/dtype.hpp"
#include "skerry/cpp/shape.hpp"
#include "skerry/ops.h"
#include "skerry/view.h"

namespace skerry {

class Array;
class Operand;
class Subarray;

/// What an operation returns. It is const so that `gather(a, i) += 1`, which would change only a
/// temporary, doesn't compile. A variable that it initialises is an ordinary Array.
using Computed = const Array;

// A view of a temporary view can be written to, and a view of a Computed can't.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SKERRY_VIEW(name, parameters, arguments)                   \
  [[nodiscard]] inline Array name parameters const&;               \
  [[nodiscard]] Array name parameters&& { return name arguments; } \
  [[nodiscard]] Computed name parameters const&& { return name arguments; }
// NOLINTEND(bugprone-macro-parentheses)

/// A view of shared storage. Copying or assigning an Array makes another name for the same
/// elements, as with std::shared_ptr; `copy` and `assign` copy elements. One that was
/// default-constructed or moved from names nothing, and using it is SKR_ERROR_HANDLE.
class Array {
 public:
  Array() = default;
  Array(const Array& other) {
    if (other.handle() != 0) {
      check(skr_array_share(other.handle(), owner_.out()));
    }
  }
  Array(Array&&) noexcept = default;
  // Only for lvalues, or `a.slice({0}) = b` would compile and write nothing.
  Array& operator=(const Array& other) & { return *this = Array(other); }
  Array& operator=(Array&&) & noexcept = default;
  ~Array() = default;

  /// Takes over a handle from the C ABI, and gives one back to it.
  static Array adopt(skr_array owned) noexcept {
    Array array;
    *array.owner_.out() = owned;
    return array;
  }
  [[nodiscard]] skr_array release() & noexcept { return owner_.release(); }
  [[nodiscard]] skr_array release() && noexcept { return owner_.release(); }
  [[nodiscard]] skr_array release() const&& { return Array(*this).release(); }
  skr_array handle() const noexcept { return owner_.get(); }

  DType dtype() const { return static_cast<DType>(info().dtype); }
  Device device() const { return static_cast<Device>(info().device); }
  int rank() const { return info().rank; }
  std::int64_t size() const { return info().count; }
  bool writable() const { return info().writable != 0; }

  Shape shape() const {
    const skr_array_info found = info();
    return Shape(found.shape, found.shape + found.rank);
  }

  /// One extent. A negative axis counts from the last.
  std::int64_t shape(std::int64_t axis) const {
    const skr_array_info found = info();
    if (axis < -found.rank || axis >= found.rank) {
      throw Error(SKR_ERROR_INDEX,
                  std::to_string(axis) + " is not an axis for shape " + detail::text_of(shape()));
    }
    return found.shape[axis < 0 ? axis + found.rank : axis];
  }

  /// In elements.
  std::vector<std::int64_t> strides() const {
    const skr_array_info found = info();
    return std::vector<std::int64_t>(found.strides, found.strides + found.rank);
  }

  /// Every way to read waits for the values. For these two T must be the array's type.
  template <class T>
  void download(T* data, std::size_t count) const;

  template <class T>
  std::vector<T> to_vector() const;

  /// The one element, as a T of its own kind or a later one. An integer must fit.
  template <class T>
  T item() const;

  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  explicit operator T() const {
    return item<T>();
  }

  /// Whether the one element isn't zero.
  inline explicit operator bool() const;

  /// One element, by its row-major position. T must be the array's type.
  template <class T>
  T get(std::int64_t position) const;

  template <class T>
  void set(std::int64_t position, T value) const&;
  template <class T>
  void set(std::int64_t position, T value) && {
    set(position, value);
  }
  template <class T>
  void set(std::int64_t position, T value) const&& = delete;

  /// Enqueues the work that computes the array, without waiting for it.
  Array eval() const {
    check(skr_eval(handle()));
    return *this;
  }

  /// The same, but the work may be held back to fuse with what follows: see skr_eval_later.
  Array eval_later() const {
    check(skr_eval_later(handle()));
    return *this;
  }

  Stream stream() const { return Stream::made_by(skr_array_get_stream, handle()); }
  void set_stream(const Stream& target) { check(skr_array_set_stream(handle(), target.handle())); }

  // Copies.
  [[nodiscard]] Array copy() const { return astype(dtype()); }
  [[nodiscard]] inline Computed astype(DType type) const;
  [[nodiscard]] inline Computed to(Device target) const;

  // Views. One extent of `reshape` may be -1, for whatever the others leave.
  SKERRY_VIEW(slice, (const std::vector<Slice>& slices), (slices))
  SKERRY_VIEW(transpose, (), ())
  SKERRY_VIEW(transpose, (const std::vector<std::int64_t>& axes), (axes))
  SKERRY_VIEW(diagonal,
              (std::int64_t offset = 0, std::int64_t first = -2, std::int64_t second = -1),
              (offset, first, second))
  SKERRY_VIEW(windows, (std::int64_t length, std::int64_t step = 1, std::int64_t axis = -1),
              (length, step, axis))
  SKERRY_VIEW(broadcast, (const Shape& extents), (extents))
  SKERRY_VIEW(reshape, (const Shape& extents), (extents))

  // As `slice`, with an integer or a Slice for each leading axis. See subarray.hpp.
  inline Subarray operator[](Slice first) const&;
  inline Subarray operator[](Slice first) &&;
  Computed operator[](Slice first) const&& { return slice({first}); }

  template <class... Slices>
  Subarray operator()(Slices... slices) const&;
  template <class... Slices>
  Subarray operator()(Slices... slices) &&;
  template <class... Slices>
  Computed operator()(Slices... slices) const&& {
    return slice({Slice(slices)...});
  }

  // Writes, which broadcast the operand and cast the result to this array's type. See ops.hpp.
  inline Array& assign(const Operand& source);
  Array& operator+=(const Operand& other) { return update(SKR_OP_ADD, other); }
  Array& operator-=(const Operand& other) { return update(SKR_OP_SUBTRACT, other); }
  Array& operator*=(const Operand& other) { return update(SKR_OP_MULTIPLY, other); }
  Array& operator/=(const Operand& other) { return update(SKR_OP_DIVIDE, other); }
  Array& operator%=(const Operand& other) { return update(SKR_OP_REMAINDER, other); }
  Array& operator&=(const Operand& other) { return update(SKR_OP_BIT_AND, other); }
  Array& operator|=(const Operand& other) { return update(SKR_OP_BIT_OR, other); }
  Array& operator^=(const Operand& other) { return update(SKR_OP_BIT_XOR, other); }
  Array& operator<<=(const Operand& other) { return update(SKR_OP_SHIFT_LEFT, other); }
  Array& operator>>=(const Operand& other) { return update(SKR_OP_SHIFT_RIGHT, other); }

 private:
  inline Array& update(skr_op op, const Operand& other);

  skr_array_info info() const {
    return detail::struct_of<skr_array_info>(skr_array_describe, handle());
  }

  detail::Owner<skr_array, skr_array_release> owner_;
};

#undef SKERRY_VIEW

namespace detail {

template <class Function, class... Arguments>
Array array_of(Function function, Arguments... arguments) {
  return Array::adopt(result_of<skr_array>(function, arguments...));
}

template <class T>
void require_dtype(DType held) {
  if (held != dtype_of<T>) {
    throw Error(SKR_ERROR_TYPE,
                "the array holds " + to_string(held) + ", not " + to_string(dtype_of<T>));
  }
}

template <class T>
void require_dtype(const Array& array) {
  require_dtype<T>(array.dtype());
}

/// Never null, which to the ABI means all of the axes.
inline const std::int64_t* axes_data(const std::vector<std::int64_t>& axes) {
  static constexpr std::int64_t none = 0;
  return axes.empty() ? &none : axes.data();
}

}  // namespace detail

template <class T>
void Array::download(T* data, std::size_t count) const {
  detail::require_dtype<T>(*this);
  check(skr_array_download(handle(), data, static_cast<std::int64_t>(count * sizeof(T))));
}

template <class T>
T Array::get(std::int64_t position) const {
  detail::require_dtype<T>(*this);
  T value{};
  check(skr_array_get_element(handle(), position, &value, sizeof value));
  return value;
}

template <class T>
void Array::set(std::int64_t position, T value) const& {
  detail::require_dtype<T>(*this);
  check(skr_array_set_element(handle(), position, &value, sizeof value));
}

template <class T>
std::vector<T> Array::to_vector() const {
  detail::require_dtype<T>(*this);
  // A std::vector<bool> has no bytes to copy into.
  using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
  std::vector<Stored> values(static_cast<std::size_t>(size()));
  check(skr_array_download(handle(), values.data(),
                           static_cast<std::int64_t>(values.size() * sizeof(T))));
  if constexpr (std::is_same_v<T, bool>) {
    return std::vector<bool>(values.begin(), values.end());
  } else {
    return values;
  }
}

template <class T>
T Array::item() const {
  if (size() != 1) {
    throw Error(SKR_ERROR_SHAPE,
                "item needs an array of one element, not " + std::to_string(size()));
  }
  const DType type = dtype();
  if (type == dtype_of<T>) {
    return get<T>(0);
  }
  if (detail::kind_of(type) > detail::kind_of(dtype_of<T>)) {
    throw Error(SKR_ERROR_TYPE, "the array holds " + to_string(type) + ", not " +
                                    to_string(dtype_of<T>) + ": cast it with astype");
  }
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    const auto bits = astype(DType::i64).get<std::int64_t>(0);
    const auto magnitude = static_cast<std::uint64_t>(bits);
    const bool is_negative = bits < 0 && type != DType::u64;
    if (is_negative ? bits < static_cast<std::int64_t>(Limits::min())
                    : magnitude > static_cast<std::uint64_t>(Limits::max())) {
      throw Error(SKR_ERROR_TYPE, (is_negative ? std::to_string(bits) : std::to_string(magnitude)) +
                                      " doesn't fit in " + to_string(dtype_of<T>));
    }
  }
  return astype(dtype_of<T>).template get<T>(0);
}

inline Array::operator bool() const {
  if (size() != 1) {
    throw Error(SKR_ERROR_SHAPE, "an array of shape " + detail::text_of(shape()) +
                                     " is neither true nor false: use all or any");
  }
  return astype(DType::boolean).get<bool>(0);
}

inline Computed Array::astype(DType type) const {
  const skr_array operand = handle();
  return detail::array_of(skr_apply, SKR_OP_COPY, 1, &operand, static_cast<skr_dtype>(type));
}

inline Computed Array::to(Device target) const {
  return detail::array_of(skr_array_to_device, handle(), static_cast<skr_device>(target));
}

inline Array Array::slice(const std::vector<Slice>& slices) const& {
  const std::vector<skr_slice> plain = Slice::resolve(slices, [&] { return shape(); });
  return detail::array_of(skr_array_slice, handle(), detail::count_of(plain), plain.data());
}

inline Array Array::transpose() const& {
  return detail::array_of(skr_array_transpose, handle(), 0, nullptr);
}

inline Array Array::transpose(const std::vector<std::int64_t>& axes) const& {
  return detail::array_of(skr_array_transpose, handle(), detail::count_of(axes),
                          detail::axes_data(axes));
}

inline Array Array::diagonal(std::int64_t offset, std::int64_t first, std::int64_t second) const& {
  return detail::array_of(skr_array_diagonal, handle(), first, second, offset);
}

inline Array Array::windows(std::int64_t length, std::int64_t step, std::int64_t axis) const& {
  return detail::array_of(skr_array_windows, handle(), length, step, axis);
}

inline Array Array::broadcast(const Shape& extents) const& {
  return detail::array_of(skr_array_broadcast, handle(), detail::count_of(extents), extents.data());
}

inline Array Array::reshape(const Shape& extents) const& {
  const Shape whole = detail::completed(extents, size());
  return detail::array_of(skr_array_reshape, handle(), detail::count_of(whole), whole.data());
}

/// A loan of an array's memory, on its device and with its strides. A const T is read-only.
template <class T>
class Borrow {
 public:
  explicit Borrow(const Array& array) : Borrow(array, skr_array_borrow) {}

  /// With an address on the host, wherever Skerry placed the array.
  static Borrow on_host(const Array& array) { return Borrow(array, skr_array_borrow_host); }

  T* data() const noexcept { return owner_.get() != 0 ? static_cast<T*>(data_) : nullptr; }

 private:
  Borrow(const Array& array, decltype(skr_array_borrow)& lend) {
    detail::require_dtype<T>(array);
    check(lend(array.handle(), std::is_const_v<T> ? 0 : 1, &data_, owner_.out()));
  }

  void* data_ = nullptr;
  detail::Owner<skr_borrow, skr_borrow_release> owner_;
};

}  // namespace skerry

#endif
