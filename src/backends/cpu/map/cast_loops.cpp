// Casts, compiled once for each SIMD target. Before AVX-512 no instruction converts between floats
// and 64-bit integers, so those go by other ways to the bits of portable::cast.
#include "backends/cpu/map/loops.hpp"
#include "backends/cpu/simd_targets.hpp"
#include "plan/portable/op_bodies.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/map/cast_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

template <class From>
bool all_fit_i32(const From* from, int64_t count) {
  using Flag = portable::Choose<sizeof(From) == 4, uint32_t, uint64_t>;
  Flag outside = 0;
  for (int64_t i = 0; i < count; ++i) {
    outside |= fabs(from[i]) < From(0x1p31) ? 0 : ~Flag{0};
  }
  return outside == 0;
}

/// Then an f64 holds them exactly, and a cast to f32 by way of it rounds only once.
template <class From>
bool all_fit_53_bits(const From* from, int64_t count) {
  uint64_t bits = 0;
  for (int64_t i = 0; i < count; ++i) {
    bits |= static_cast<uint64_t>(from[i]) + (portable::has_sign<From> ? uint64_t{1} << 53 : 0);
  }
  return bits >> (portable::has_sign<From> ? 54 : 53) == 0;
}

/// Each half becomes a float's fraction. Only their sum rounds.
template <class From>
HWY_INLINE double to_f64(From x) {
  constexpr uint64_t flip = portable::has_sign<From> ? 0x8000'0000 : 0;
  const auto bits = static_cast<uint64_t>(x);
  const auto high = portable::same_bits<double>(bits >> 32 ^ (0x4530'0000'0000'0000 | flip));
  const auto low = portable::same_bits<double>((bits & 0xffff'ffff) | 0x4330'0000'0000'0000);
  return high - (0x1p84 + flip * 0x1p32 + 0x1p52) + low;
}

template <class To, class From>
void cast_loop(void* out, const void* a, const void* /*b*/, const void* /*c*/, int64_t count) {
  auto* to = static_cast<Stored<To>*>(out);
  const auto* from = static_cast<const From*>(a);
  if constexpr (portable::is_real<From> && is_integer(dtype_of<To>())) {
    if (all_fit_i32(from, count)) {
      SKR_INDEPENDENT
      for (int64_t i = 0; i < count; ++i) {
        to[i] = static_cast<To>(static_cast<int32_t>(from[i]));
      }
      return;
    }
  } else if constexpr (portable::is_real<To> && is_integer(dtype_of<From>()) && sizeof(From) == 8) {
    if (sizeof(To) == 8 || all_fit_53_bits(from, count)) {
      SKR_INDEPENDENT
      for (int64_t i = 0; i < count; ++i) {
        to[i] = static_cast<To>(to_f64(from[i]));
      }
      return;
    }
  }
  SKR_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    to[i] = portable::cast<To>(from[i]);
  }
}

template <size_t to, size_t from>
constexpr Loop cast_loop_if_any() {
  if constexpr (can_cast(static_cast<DType>(from), static_cast<DType>(to))) {
    return cast_loop<TypeAt<to>, Stored<TypeAt<from>>>;
  } else {
    return nullptr;
  }
}

template <size_t... cell>
constexpr auto cast_loops(std::index_sequence<cell...> /*cells*/) {
  return std::array{cast_loop_if_any<cell / dtype_count, cell % dtype_count>()...};
}

Loop cast_loop_for(DType to, DType from) {
  static constexpr auto casts = cast_loops(std::make_index_sequence<dtype_count * dtype_count>());
  return casts[static_cast<size_t>(to) * dtype_count + static_cast<size_t>(from)];
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(cast_loop_for);

Loop find_cast_loop(DType to, DType from) { return HWY_DYNAMIC_DISPATCH(cast_loop_for)(to, from); }

}  // namespace skr::cpu
#endif
