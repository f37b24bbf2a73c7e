// A chain's links are interpreted, for a block of eight vectors at a time.
#include <algorithm>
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
  const Link* link = links.data();
  const std::byte* from = link->values + (at & link->moves);
  const auto operand = [&](size_t number) HWY_ATTR {
    V value;
    std::memcpy(&value, from + number * sizeof(V), sizeof(V));
    return value;
  };
  V running[] = {operand(i)...};
  do {
    ++link;
    from = link->values + (at & link->moves);
    // Tests, with the commonest first, are predicted better than a switch's one jump.
    if (link->kind == Link::Kind::Add) {
      ((running[i] = running[i] + operand(i)), ...);
    } else if (link->kind == Link::Kind::Multiply) {
      ((running[i] = running[i] * operand(i)), ...);
    } else if (link->kind == Link::Kind::Subtract) {
      ((running[i] = running[i] - operand(i)), ...);
    } else if (link->kind == Link::Kind::SubtractFrom) {
      ((running[i] = operand(i) - running[i]), ...);
    } else if (link->kind == Link::Kind::Divide) {
      ((running[i] = running[i] / operand(i)), ...);
    } else {
      ((running[i] = operand(i) / running[i]), ...);
    }
  } while (link != &links.back());
  const auto put = [&](size_t number, V value)
                       HWY_ATTR { std::memcpy(out + number * sizeof(V), &value, sizeof(V)); };
  (put(i, running[i]), ...);
}

/// For at least one block. A last one that overlaps the one before is computed ahead of it, since
/// that one's store may change its operands.
template <class V, size_t vectors>
void run_blocks(std::byte* out, std::span<const Link> links, size_t bytes) {
  constexpr size_t block = vectors * sizeof(V);
  constexpr auto each = std::make_index_sequence<vectors>();
  const size_t whole = bytes % block == 0 ? bytes : bytes - bytes % block - block;
  for (size_t at = 0; at < whole; at += block) {
    run_block<V>(out + at, links, at, each);
  }
  if (whole < bytes) {
    alignas(V) std::array<std::byte, block> last;
    run_block<V>(last.data(), links, bytes - block, each);
    run_block<V>(out + whole, links, whole, each);
    std::memcpy(out + bytes - block, last.data(), block);
  }
}

template <class T>
void chain_loop(void* out, std::span<const Link> links, int64_t count) {
  typedef T Vector __attribute__((vector_size(vector_bytes)));  // NOLINT(modernize-use-using)
  const size_t bytes = static_cast<size_t>(count) * sizeof(T);
  auto* to = static_cast<std::byte*>(out);
  const size_t rest = bytes % (8 * vector_bytes);
  // A short end costs less by itself than as part of one more block.
  const size_t most = rest <= 2 * vector_bytes && rest % vector_bytes == 0 ? bytes - rest : bytes;
  if (bytes >= 8 * vector_bytes) {
    run_blocks<Vector, 8>(to, links, most);
    for (size_t at = most; at < bytes; at += vector_bytes) {
      run_block<Vector>(to + at, links, at, std::index_sequence<0>());
    }
  } else if (bytes >= vector_bytes) {
    run_blocks<Vector, 1>(to, links, bytes);
  } else {
    run_blocks<T, 1>(to, links, bytes);
  }
}

ChainLoop chain_loop_for(DType type) {
  return with_float(type, []<class T>(T) -> ChainLoop { return chain_loop<T>; });
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(chain_loop_for);

ChainLoop find_chain_loop(DType type) { return HWY_DYNAMIC_DISPATCH(chain_loop_for)(type); }

}  // namespace skr::cpu
#endif
