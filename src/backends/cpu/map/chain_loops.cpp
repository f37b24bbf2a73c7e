// A chain's links are interpreted, for a block of eight vectors at a time.
#include <cstring>

#include "backends/cpu/map/chains.hpp"
#include "backends/cpu/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/map/chain_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

constexpr size_t vector_bytes = HWY_TARGET == HWY_AVX3 ? 64 : HWY_TARGET == HWY_AVX2 ? 32 : 16;

/// Computes `sizeof...(i)` consecutive values of type V, from `at` bytes into each operand.
template <class V, size_t... i>
HWY_INLINE void run_block(std::byte* out, std::span<const Link> links, size_t at,
                          std::index_sequence<i...> /*vectors*/) {
  const std::byte* from = links[0].values + at;
  const auto operand = [&](size_t number) HWY_ATTR {
    V value;
    std::memcpy(&value, from + number * sizeof(V), sizeof(V));
    return value;
  };
  V running[] = {operand(i)...};
  for (const Link& link : links.subspan(1)) {
    from = link.values + (link.is_scalar ? 0 : at);
    switch (link.kind) {
      case Link::Kind::Add: ((running[i] = running[i] + operand(i)), ...); break;
      case Link::Kind::Subtract: ((running[i] = running[i] - operand(i)), ...); break;
      case Link::Kind::Multiply: ((running[i] = running[i] * operand(i)), ...); break;
      case Link::Kind::Divide: ((running[i] = running[i] / operand(i)), ...); break;
      case Link::Kind::SubtractFrom: ((running[i] = operand(i) - running[i]), ...); break;
      case Link::Kind::DivideInto: ((running[i] = operand(i) / running[i]), ...); break;
    }
  }
  const auto put = [&](size_t number, V value)
                       HWY_ATTR { std::memcpy(out + number * sizeof(V), &value, sizeof(V)); };
  (put(i, running[i]), ...);
}

/// For at least one block. The last one may overlap the one before, so it is computed first, before
/// a store can change its operands.
template <class V, size_t vectors>
void run_blocks(std::byte* out, std::span<const Link> links, size_t bytes) {
  constexpr size_t block = vectors * sizeof(V);
  constexpr auto each = std::make_index_sequence<vectors>();
  alignas(V) std::array<std::byte, block> last;
  run_block<V>(last.data(), links, bytes - block, each);
  for (size_t at = 0; at < bytes - block; at += block) {
    run_block<V>(out + at, links, at, each);
  }
  std::memcpy(out + bytes - block, last.data(), block);
}

template <class T>
void chain_loop(void* out, std::span<const Link> links, int64_t count) {
  typedef T Vector __attribute__((vector_size(vector_bytes)));  // NOLINT(modernize-use-using)
  const size_t bytes = static_cast<size_t>(count) * sizeof(T);
  auto* to = static_cast<std::byte*>(out);
  if (bytes >= 8 * vector_bytes) {
    run_blocks<Vector, 8>(to, links, bytes);
  } else if (bytes >= vector_bytes) {
    run_blocks<Vector, 1>(to, links, bytes);
  } else {
    run_blocks<T, 1>(to, links, bytes);
  }
}

ChainLoop chain_loop_for(DType type) {
  return type == DType::F32 ? chain_loop<float> : chain_loop<double>;
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(chain_loop_for);

ChainLoop find_chain_loop(DType type) { return HWY_DYNAMIC_DISPATCH(chain_loop_for)(type); }

}  // namespace skr::cpu
#endif
