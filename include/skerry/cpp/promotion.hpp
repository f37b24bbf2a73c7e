// The type in which an operation works.
//
// 1. There are four kinds: bool, integer, float and complex. Of two arrays, the later kind's type
//    wins, and within a kind the wider one; but f64 and cf32 give cf64. A signed and an unsigned
//    integer give the narrowest signed type that holds both; for u64 there is none, which is
//    SKR_ERROR_TYPE.
// 2. A C++ number takes the arrays' type, unless it is of a later kind and so keeps its own; but a
//    complex one takes the precision of float arrays. An integer that the type can't hold is
//    SKR_ERROR_ARGUMENT.
// 3. A function that only floats have, such as sqrt or mean, takes other types as f64.
#ifndef SKERRY_CPP_PROMOTION_HPP
#define SKERRY_CPP_PROMOTION_HPP

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

#include "skerry/cpp/array.hpp"

namespace skerry {
namespace detail {

constexpr DType float_type(DType type) { return kind_of(type) >= 2 ? type : DType::f64; }

struct Operands;

}  // namespace detail

/// The type of an operation between arrays of these two types.
inline DType promote(DType a, DType b) {
  using detail::bits_of;
  if (detail::kind_of(a) + detail::kind_of(b) == 5) {  // a float and a complex number
    return detail::complex_type(bits_of(a) >= bits_of(b) ? a : b);
  }
  if (detail::kind_of(a) != detail::kind_of(b)) {
    return detail::kind_of(a) > detail::kind_of(b) ? a : b;
  }
  if (detail::is_signed(a) == detail::is_signed(b)) {
    return bits_of(a) >= bits_of(b) ? a : b;
  }
  if (a == DType::u64 || b == DType::u64) {
    throw Error(SKR_ERROR_TYPE, "no integer type holds both " + to_string(a) + " and " +
                                    to_string(b) + ": cast one with astype");
  }
  const auto signed_bits = [](DType type) {
    return bits_of(type) * (detail::is_signed(type) ? 1 : 2);
  };
  return detail::integer_type(true, std::max(signed_bits(a), signed_bits(b)));
}

/// A parameter that takes an array or a C++ number. Like a std::string_view, it doesn't keep the
/// array alive.
class Operand {
 public:
  Operand(const Array& array) : array_(array.handle()), dtype_(array.dtype()) {}

  template <class T,
            std::enable_if_t<std::is_arithmetic_v<T> || detail::is_complex_number<T>, int> = 0>
  Operand(T value)
      : number_(detail::array_of(skr_scalar, static_cast<skr_dtype>(dtype_of<T>), &value)),
        dtype_(dtype_of<T>) {
    if constexpr (std::is_integral_v<T>) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8_t is a number here.
      integer_ = static_cast<std::uint64_t>(value);
    }
  }

 private:
  friend struct detail::Operands;

  Array number_;
  skr_array array_ = 0;
  DType dtype_;
  std::uint64_t integer_ = 0;  // An integer number's value, with its sign extended.
};

namespace detail {

/// Applies the rules above to the operands of one call.
struct Operands {
  static skr_array handle(const Operand& operand) {
    return is_number(operand) ? operand.number_.handle() : operand.array_;
  }

  static std::vector<skr_array> handles(std::initializer_list<Operand> operands) {
    std::vector<skr_array> found(operands.size());
    std::transform(operands.begin(), operands.end(), found.begin(), handle);
    return found;
  }

  /// Rules 1 and 2.
  static DType common_type(const Operand* first, const Operand* last) {
    DType arrays = DType::boolean;
    int number_kind = 0;
    for (const Operand* each = first; each != last; ++each) {
      if (is_number(*each)) {
        number_kind = std::max(number_kind, kind_of(each->dtype_));
      } else {
        arrays = promote(arrays, each->dtype_);
      }
    }
    if (is_float(arrays) && number_kind > kind_of(arrays)) {
      return complex_type(arrays);
    }
    DType type = arrays;
    for (const Operand* each = first; each != last && number_kind > kind_of(arrays); ++each) {
      if (kind_of(each->dtype_) == number_kind) {
        type = promote(type, each->dtype_);
      }
    }
    return type;
  }

  /// The same for an array of type `array` and one other operand.
  static DType type_with(DType array, const Operand& other) {
    if (is_float(array) && is_number(other) && is_complex(other.dtype_)) {
      return complex_type(array);
    }
    const bool yields = is_number(other) && kind_of(other.dtype_) <= kind_of(array);
    return yields ? array : promote(array, other.dtype_);
  }

  /// The operand's handle, once it is known not to be an integer that `type` would wrap.
  static skr_array fitting(const Operand& operand, DType type) {
    if (kind_of(type) == 1) {
      const bool negative = is_signed(operand.dtype_) && operand.integer_ > INT64_MAX;
      const std::uint64_t most = UINT64_MAX >> (64 - bits_of(type) + (is_signed(type) ? 1 : 0));
      if (negative ? !is_signed(type) || ~operand.integer_ > most : operand.integer_ > most) {
        const std::string value = negative
                                      ? std::to_string(static_cast<std::int64_t>(operand.integer_))
                                      : std::to_string(operand.integer_);
        throw Error(SKR_ERROR_ARGUMENT, value + " doesn't fit in " + to_string(type));
      }
    }
    return handle(operand);
  }

  /// All three rules.
  static DType working_type(skr_op op, std::initializer_list<Operand> operands) {
    constexpr std::uint64_t floats = (1U << SKR_F32) | (1U << SKR_F64);
    const bool has_condition = op == SKR_OP_SELECT && operands.size() > 1;
    const Operand* first = operands.begin() + (has_condition ? 1 : 0);
    DType type = common_type(first, operands.end());
    if (struct_of<skr_op_info>(skr_op_describe, op).dtypes == floats) {
      type = float_type(type);
    }
    std::for_each(first, operands.end(), [&](const Operand& each) { fitting(each, type); });
    return type;
  }

 private:
  static bool is_number(const Operand& operand) { return operand.number_.handle() != 0; }
};

}  // namespace detail
}  // namespace skerry

#endif
