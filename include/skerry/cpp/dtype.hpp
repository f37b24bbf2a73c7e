// Element types, and the C++ types that stand for them.
#ifndef SKERRY_CPP_DTYPE_HPP
#define SKERRY_CPP_DTYPE_HPP

#include <complex>
#include <string>
#include <type_traits>

#include "skerry/array.h"
#include "skerry/cpp/core.hpp"

namespace skerry {

enum class DType : skr_dtype {
  boolean = SKR_BOOL,
  i8 = SKR_I8,
  i16 = SKR_I16,
  i32 = SKR_I32,
  i64 = SKR_I64,
  u8 = SKR_U8,
  u16 = SKR_U16,
  u32 = SKR_U32,
  u64 = SKR_U64,
  f32 = SKR_F32,
  f64 = SKR_F64,
  cf32 = SKR_CF32,
  cf64 = SKR_CF64,
};

namespace detail {

constexpr bool is_float(DType type) { return type == DType::f32 || type == DType::f64; }
constexpr bool is_signed(DType type) { return type >= DType::i8 && type <= DType::i64; }
constexpr bool is_unsigned(DType type) { return type >= DType::u8 && type <= DType::u64; }

constexpr bool is_complex(DType type) { return type == DType::cf32 || type == DType::cf64; }

/// In the order bool, integer, float, complex.
constexpr int kind_of(DType type) {
  if (is_complex(type)) {
    return 3;
  }
  return is_float(type) ? 2 : (type == DType::boolean ? 0 : 1);
}

/// The type of a complex one's parts. Any other is given back.
constexpr DType real_type(DType type) {
  return is_complex(type) ? (type == DType::cf32 ? DType::f32 : DType::f64) : type;
}
constexpr DType complex_type(DType type) {
  return real_type(type) == DType::f32 ? DType::cf32 : DType::cf64;
}

template <class T>
inline constexpr bool is_complex_number =
    std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

/// For a complex type, of a part.
constexpr int bits_of(DType type) {
  switch (real_type(type)) {
    case DType::i16:
    case DType::u16: return 16;
    case DType::i32:
    case DType::u32:
    case DType::f32: return 32;
    case DType::i64:
    case DType::u64:
    case DType::f64: return 64;
    default: return 8;
  }
}

constexpr DType integer_type(bool has_sign, int bits) {
  switch (bits) {
    case 8: return has_sign ? DType::i8 : DType::u8;
    case 16: return has_sign ? DType::i16 : DType::u16;
    case 32: return has_sign ? DType::i32 : DType::u32;
    default: return has_sign ? DType::i64 : DType::u64;
  }
}

template <class T>
constexpr DType find_dtype() {
  static_assert((std::is_arithmetic_v<T> && sizeof(T) <= 8) || is_complex_number<T>,
                "an element is a bool, an integer of up to 64 bits, a float or a double, or a "
                "std::complex of either");
  if constexpr (is_complex_number<T>) {
    return sizeof(T) == 8 ? DType::cf32 : DType::cf64;
  } else if constexpr (std::is_same_v<T, bool>) {
    return DType::boolean;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? DType::f32 : DType::f64;
  } else {
    return integer_type(std::is_signed_v<T>, 8 * sizeof(T));
  }
}

}  // namespace detail

template <class T>
inline constexpr DType dtype_of = detail::find_dtype<std::remove_cv_t<T>>();

/// "bool", "i32", "f64", "cf32" and so on.
inline std::string to_string(DType type) {
  if (type == DType::boolean) {
    return "bool";
  }
  const char* integer = detail::is_signed(type) ? "i" : "u";
  // A character put before a temporary string trips GCC 12's -Wrestrict.
  const char* real = detail::is_float(type) ? "f" : integer;
  const std::string letter = detail::is_complex(type) ? "cf" : real;
  const std::string bits = std::to_string(detail::bits_of(type));
  return letter + bits;
}

}  // namespace skerry

#endif
