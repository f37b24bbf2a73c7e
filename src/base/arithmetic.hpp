#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace skr {

constexpr size_t KiB = size_t{1} << 10;
constexpr size_t MiB = size_t{1} << 20;

template <class T>
constexpr T divide_up(T value, std::type_identity_t<T> step) {
  return (value + step - 1) / step;
}

template <class T>
constexpr T round_up(T value, std::type_identity_t<T> step) {
  return divide_up(value, step) * step;
}

constexpr int64_t floor_divide(int64_t value, int64_t by) {
  const int64_t quotient = value / by;
  return quotient * by != value && (value < 0) != (by < 0) ? quotient - 1 : quotient;
}

/// The largest power of two that isn't above `value`, or else 1.
constexpr int64_t power_of_two_within(int64_t value) {
  return value < 1 ? 1 : static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(value)));
}

inline uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

/// Folds `value` into a running hash. The result is the same in every process and version.
constexpr uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 29);
}

constexpr uint64_t hash_bytes(std::string_view bytes) {
  uint64_t hash = bytes.size();
  for (const char byte : bytes) {
    hash = mix(hash, static_cast<unsigned char>(byte));
  }
  return hash;
}

}  // namespace skr
