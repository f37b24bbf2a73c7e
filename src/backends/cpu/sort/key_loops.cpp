// Plain loops, compiled once for each SIMD target.
#include "backends/cpu/sort/key_loops.hpp"

#include "backends/cpu/simd_targets.hpp"
#include "plan/portable/sort_key.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/sort/key_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

template <class T>
HWY_FLATTEN KeyRange encode(const T* values, int64_t count, portable::SortKey<T>* keys) {
  using Key = portable::SortKey<T>;
  Key least = ~Key{0};
  Key most = 0;
  SKR_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    const Key key = keys[i] = portable::sort_key(values[i]);
    least = key < least ? key : least;
    most = key > most ? key : most;
  }
  return {least, most};
}

template <class T>
HWY_FLATTEN void decode(const portable::SortKey<T>* keys, int64_t count, T* values) {
  SKR_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    values[i] = portable::from_sort_key<T>(keys[i]);
  }
}

KeyRange encode_keys(DType type, const std::byte* values, int64_t count, void* keys) {
  return with_type(type, [&]<class T>(T) {
    return encode(reinterpret_cast<const Stored<T>*>(values), count,
                  static_cast<portable::SortKey<T>*>(keys));
  });
}

void decode_keys(DType type, const void* keys, int64_t count, std::byte* values) {
  with_type(type, [&]<class T>(T) {
    decode(static_cast<const portable::SortKey<T>*>(keys), count,
           reinterpret_cast<Stored<T>*>(values));
  });
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(encode_keys);
HWY_EXPORT(decode_keys);

KeyRange to_keys(DType type, const std::byte* values, int64_t count, void* keys) {
  return HWY_DYNAMIC_DISPATCH(encode_keys)(type, values, count, keys);
}

void from_keys(DType type, const void* keys, int64_t count, std::byte* values) {
  HWY_DYNAMIC_DISPATCH(decode_keys)(type, keys, count, values);
}

}  // namespace skr::cpu
#endif
