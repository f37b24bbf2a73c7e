#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "skerry/array.h"

namespace skr::portable {

/// Its arithmetic is in plan/portable/complex.hpp.
template <class T>
struct Complex {
  T re;
  T im;
};

}  // namespace skr::portable

// The table of element types. A row is
//
//   X(enumerator, constant, C++ type, name, kind)
//
// in the order of skr_dtype, which means nothing. The name is the type's in messages and in
// portable/numbers.hpp.
// clang-format off
#define SKR_REAL_DTYPES(X)                   \
  X(Bool, BOOL, bool,     "bool", Boolean)   \
  X(I8,   I8,   int8_t,   "i8",   Signed)    \
  X(I16,  I16,  int16_t,  "i16",  Signed)    \
  X(I32,  I32,  int32_t,  "i32",  Signed)    \
  X(I64,  I64,  int64_t,  "i64",  Signed)    \
  X(U8,   U8,   uint8_t,  "u8",   Unsigned)  \
  X(U16,  U16,  uint16_t, "u16",  Unsigned)  \
  X(U32,  U32,  uint32_t, "u32",  Unsigned)  \
  X(U64,  U64,  uint64_t, "u64",  Unsigned)  \
  X(F32,  F32,  float,    "f32",  Float)     \
  X(F64,  F64,  double,   "f64",  Float)

#define SKR_DTYPES(X)                                   \
  SKR_REAL_DTYPES(X)                                    \
  X(CF32, CF32, Complex<float>,  "cf32", ComplexFloat)  \
  X(CF64, CF64, Complex<double>, "cf64", ComplexFloat)
// clang-format on

namespace skr {

using portable::Complex;

enum class DType : uint8_t {
#define SKR_ROW(enumerator, constant, ...) enumerator = SKR_##constant,
  SKR_DTYPES(SKR_ROW)
#undef SKR_ROW
};

/// What a type's bits stand for. `.npy` and DLPack each name a type by its kind and its size.
struct TypeKind {
  char npy_letter;
  uint8_t dlpack_code;

  friend constexpr bool operator==(const TypeKind&, const TypeKind&) = default;
};

namespace kinds {
constexpr TypeKind Boolean{'b', 6};
constexpr TypeKind Signed{'i', 0};
constexpr TypeKind Unsigned{'u', 1};
constexpr TypeKind Float{'f', 2};
constexpr TypeKind ComplexFloat{'c', 5};
}  // namespace kinds

struct TypeInfo {
  DType type;
  TypeKind kind;
  int8_t bytes;
  std::string_view name;
};

inline constexpr std::array type_table{
#define SKR_ROW(enumerator, constant, native, name, kind) \
  TypeInfo{DType::enumerator, kinds::kind, sizeof(native), name},
    SKR_DTYPES(SKR_ROW)
#undef SKR_ROW
};

constexpr size_t dtype_count = type_table.size();

constexpr const TypeInfo& info_of(DType type) { return type_table[static_cast<size_t>(type)]; }
constexpr int64_t size_of(DType type) { return info_of(type).bytes; }
constexpr std::string_view name_of(DType type) { return info_of(type).name; }
constexpr bool is_float(DType type) { return info_of(type).kind == kinds::Float; }
constexpr bool is_signed_integer(DType type) { return info_of(type).kind == kinds::Signed; }
constexpr bool is_integer(DType type) {
  return is_signed_integer(type) || info_of(type).kind == kinds::Unsigned;
}

constexpr bool is_complex(DType type) { return info_of(type).kind == kinds::ComplexFloat; }
constexpr bool is_inexact(DType type) { return is_float(type) || is_complex(type); }

/// The type of a complex one's parts. Any other is given back.
constexpr DType real_of(DType type) {
  return type == DType::CF32 ? DType::F32 : type == DType::CF64 ? DType::F64 : type;
}
/// cf64, unless the type or its parts are f32.
constexpr DType complex_of(DType type) {
  return real_of(type) == DType::F32 ? DType::CF32 : DType::CF64;
}

/// Whether a cast exists. None drops an imaginary part.
constexpr bool can_cast(DType from, DType to) {
  return !is_complex(from) || is_complex(to) || to == DType::Bool;
}
[[noreturn]] void fail_to_cast(DType from, DType to);
inline void require_cast(DType from, DType to) {
  if (!can_cast(from, to)) [[unlikely]] {
    fail_to_cast(from, to);
  }
}
/// Throws for a complex type. `name` is that of an operation which compares elements.
void require_order(std::string_view name, DType type);

/// An element of any type, in the first bytes.
using ScalarBits = std::array<uint64_t, 2>;

#define SKR_ROW(enumerator, constant, native, ...) native,
template <size_t dtype>
using TypeAt = std::tuple_element_t<dtype, std::tuple<SKR_DTYPES(SKR_ROW) void>>;
#undef SKR_ROW

#define SKR_ROW(enumerator, ...) \
  static_assert(info_of(DType::enumerator).type == DType::enumerator);
SKR_DTYPES(SKR_ROW)
#undef SKR_ROW

template <class T, size_t first = 0>
constexpr DType dtype_of() {
  if constexpr (std::is_same_v<T, TypeAt<first>>) {
    return static_cast<DType>(first);
  } else {
    return dtype_of<T, first + 1>();
  }
}

/// Throws an internal error. A dispatch never lets one type stand in for another.
[[noreturn]] void fail_for_lack_of_code();

/// Calls `f` with a zero of the C++ type that `type` names.
template <class F>
constexpr decltype(auto) with_type(DType type, const F& f) {
  switch (type) {
#define SKR_ROW(enumerator, constant, ...) \
  case DType::enumerator: return f(TypeAt<SKR_##constant>{});
    SKR_DTYPES(SKR_ROW)
#undef SKR_ROW
  }
  fail_for_lack_of_code();
}

/// The same for code that serves every type but the complex ones.
template <class F>
constexpr decltype(auto) with_real(DType type, const F& f) {
  switch (type) {
#define SKR_ROW(enumerator, constant, ...) \
  case DType::enumerator: return f(TypeAt<SKR_##constant>{});
    SKR_REAL_DTYPES(SKR_ROW)
#undef SKR_ROW
    default: fail_for_lack_of_code();
  }
}

/// The same for code that serves only f32 and f64.
template <class F>
constexpr decltype(auto) with_float(DType type, const F& f) {
  switch (type) {
    case DType::F32: return f(float{});
    case DType::F64: return f(double{});
    default: fail_for_lack_of_code();
  }
}

/// The same for those two and their complex types.
template <class F>
constexpr decltype(auto) with_inexact(DType type, const F& f) {
  switch (type) {
    case DType::CF32: return f(Complex<float>{});
    case DType::CF64: return f(Complex<double>{});
    default: return with_float(type, f);
  }
}

/// Calls `f` with a zero of the unsigned type of `bytes` bytes.
template <class F>
constexpr decltype(auto) with_unsigned(int64_t bytes, const F& f) {
  switch (bytes) {
    case 1: return f(uint8_t{});
    case 2: return f(uint16_t{});
    case 4: return f(uint32_t{});
    case 8: return f(uint64_t{});
    default: fail_for_lack_of_code();
  }
}

/// Calls `f` with a zero of some type of `bytes` bytes, for code that only moves elements.
template <class F>
constexpr decltype(auto) with_width(int64_t bytes, const F& f) {
  return bytes == sizeof(Complex<double>) ? f(Complex<double>{}) : with_unsigned(bytes, f);
}

}  // namespace skr
