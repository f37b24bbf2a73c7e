#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>

namespace skr {

/// Element types, numbered as skr_dtype.
enum class DType : uint8_t { Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64 };
constexpr size_t dtype_count = 11;

constexpr bool is_float(DType type) { return type >= DType::F32; }
constexpr bool is_integer(DType type) { return type != DType::Bool && !is_float(type); }
constexpr bool is_signed_integer(DType type) { return type >= DType::I8 && type <= DType::I64; }

constexpr int64_t size_of(DType type) {
  constexpr std::array<int8_t, dtype_count> sizes{1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
  return sizes[static_cast<size_t>(type)];
}

/// The name in messages, which is also the type's name in generated kernels.
constexpr std::string_view name_of(DType type) {
  constexpr std::array<std::string_view, dtype_count> names{
      "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"};
  return names[static_cast<size_t>(type)];
}

template <size_t dtype>
using TypeAt =
    std::tuple_element_t<dtype, std::tuple<bool, int8_t, int16_t, int32_t, int64_t, uint8_t,
                                           uint16_t, uint32_t, uint64_t, float, double>>;

template <class T, size_t first = 0>
constexpr DType dtype_of() {
  if constexpr (std::is_same_v<T, TypeAt<first>>) {
    return static_cast<DType>(first);
  } else {
    return dtype_of<T, first + 1>();
  }
}

/// Calls `f` with a zero of the C++ type that `type` names.
template <class F>
constexpr decltype(auto) with_type(DType type, const F& f) {
  switch (type) {
    case DType::Bool: return f(bool{});
    case DType::I8: return f(int8_t{});
    case DType::I16: return f(int16_t{});
    case DType::I32: return f(int32_t{});
    case DType::I64: return f(int64_t{});
    case DType::U8: return f(uint8_t{});
    case DType::U16: return f(uint16_t{});
    case DType::U32: return f(uint32_t{});
    case DType::U64: return f(uint64_t{});
    case DType::F32: return f(float{});
    case DType::F64: break;
  }
  return f(double{});
}

/// Calls `f` with a zero of the unsigned type of `bytes` bytes, for code that only moves elements.
template <class F>
constexpr decltype(auto) with_width(int64_t bytes, const F& f) {
  switch (bytes) {
    case 1: return f(uint8_t{});
    case 2: return f(uint16_t{});
    case 4: return f(uint32_t{});
    default: return f(uint64_t{});
  }
}

}  // namespace skr
