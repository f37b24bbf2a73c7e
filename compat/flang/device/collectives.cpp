// Barriers, fences, warp operations, and the reductions of kernel loops. Lanes count from 1 in
// Fortran's arguments, and from 0 here.
#include "target.hpp"

using namespace skr::cuf;
using namespace skr::cuf::device;

namespace {

/// Numbered as in modules/cudadevice.fypp.
enum Shuffle : unsigned char { Index, Up, Down, Xor };

int own_lane() { return thread_rank() % warp_size; }

}  // namespace

#ifdef __NVPTX__

SKR_DEVICE void skr_device_sync_block() { __syncthreads(); }
SKR_DEVICE int skr_device_sync_count(int holds) { return __nvvm_bar0_popc(holds); }
SKR_DEVICE int skr_device_sync_or(int holds) { return __nvvm_bar0_or(holds); }
SKR_DEVICE int skr_device_sync_and(int holds) { return __nvvm_bar0_and(holds); }
SKR_DEVICE void skr_device_sync_fence() { __nvvm_membar_gl(); }
SKR_DEVICE void skr_device_sync_fence_block() { __nvvm_membar_cta(); }
SKR_DEVICE void skr_device_sync_fence_system() { __nvvm_membar_sys(); }
SKR_DEVICE void skr_device_sync_warp(Lanes lanes) { __nvvm_bar_warp_sync(lanes); }
SKR_DEVICE Lanes skr_device_sync_active() { return __nvvm_activemask(); }
SKR_DEVICE Lanes skr_device_sync_ballot(Lanes lanes, int holds) {
  return __nvvm_vote_ballot_sync(lanes, holds != 0) & lanes;
}
SKR_DEVICE Lanes skr_device_sync_match(Lanes lanes, Word value) {
  return __nvvm_match_any_sync_i64(lanes, value);
}

SKR_DEVICE int skr_device_sync_shuffle(Lanes lanes, int value, int kind, int operand, int width) {
  const int segment = (warp_size - width) << 8;
  switch (kind) {
    case Index: return __nvvm_shfl_sync_idx_i32(lanes, value, operand - 1, segment | 31);
    case Up: return __nvvm_shfl_sync_up_i32(lanes, value, operand, segment);
    case Down: return __nvvm_shfl_sync_down_i32(lanes, value, operand, segment | 31);
    default: return __nvvm_shfl_sync_bfly_i32(lanes, value, operand, segment | 31);
  }
}

SKR_DEVICE Word skr_device_sync_shuffle_wide(Lanes lanes, Word value, int kind, int operand,
                                             int width) {
  const unsigned low = skr_device_sync_shuffle(lanes, int(value), kind, operand, width);
  const unsigned high = skr_device_sync_shuffle(lanes, int(value >> 32), kind, operand, width);
  return Word(Bits{high} << 32 | low);
}

// The counter only grows, by the number of blocks at each barrier.
SKR_DEVICE void skr_device_sync_grid() {
  __syncthreads();
  if (thread_rank() == 0) {
    auto* arrivals = static_cast<Bits*>(services().scratch);
    __nvvm_membar_gl();
    const Bits round =
        __scoped_atomic_fetch_add(arrivals, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE) /
        grid_size();
    while (*static_cast<volatile Bits*>(arrivals) < (round + 1) * grid_size()) {
    }
    __nvvm_membar_gl();
  }
  __syncthreads();
}

/// The runtime gives a loop with results blocks of one thread, or of whole warps.
static Partial combine_in_block(Reduction reduction, Number number, Partial own) {
  static __attribute__((address_space(3), loader_uninitialized)) Bits of_warps[2][warp_size];
  if (block_size() == 1) {
    return own;
  }
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    const auto from_above = [&](Bits bits) {
      return Bits(skr_device_sync_shuffle_wide(~0U, Word(bits), Down, distance, warp_size));
    };
    own = combine(
        reduction, number, own,
        {from_above(own.bits), reduction == Reduction::Last ? from_above(own.iteration) : 0});
  }
  __syncthreads();
  if (own_lane() == 0) {
    of_warps[0][thread_rank() / warp_size] = own.bits;
    of_warps[1][thread_rank() / warp_size] = own.iteration;
  }
  __syncthreads();
#pragma nounroll
  for (int warp = 1; thread_rank() == 0 && warp < block_size() / warp_size; ++warp) {
    own = combine(reduction, number, own, {of_warps[0][warp], of_warps[1][warp]});
  }
  return own;
}

#else

extern "C" {
int skr_cuf_wait_for_block(int holds);
void skr_cuf_wait_for_grid();
Lanes skr_cuf_wait_for_warp(Lanes lanes, Word value, const Word** values);
void skr_cuf_take_turns();
}

SKR_DEVICE void skr_device_sync_block() { skr_cuf_wait_for_block(0); }
SKR_DEVICE int skr_device_sync_count(int holds) { return skr_cuf_wait_for_block(holds); }
SKR_DEVICE int skr_device_sync_or(int holds) { return int(skr_cuf_wait_for_block(holds) > 0); }
SKR_DEVICE int skr_device_sync_and(int holds) {
  return int(skr_cuf_wait_for_block(int(holds == 0)) == 0);
}
SKR_DEVICE void skr_device_sync_grid() { skr_cuf_wait_for_grid(); }
SKR_DEVICE void skr_device_sync_turn() { skr_cuf_take_turns(); }
SKR_DEVICE void skr_device_sync_fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
SKR_DEVICE void skr_device_sync_fence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
SKR_DEVICE void skr_device_sync_fence_system() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

/// Those of `lanes` that have arrived, and whose value is `wanted`.
static Lanes lanes_with(Lanes lanes, Word own, Word wanted) {
  const Word* values = nullptr;
  const Lanes arrived = skr_cuf_wait_for_warp(lanes, own, &values);
  Lanes found = 0;
  for (int lane = 0; lane < warp_size; ++lane) {
    found |= Lanes(values[lane] == wanted) << lane;
  }
  return found & arrived;
}

SKR_DEVICE void skr_device_sync_warp(Lanes lanes) { lanes_with(lanes, 0, 0); }
SKR_DEVICE Lanes skr_device_sync_active() { return lanes_with(0, 0, 0); }
SKR_DEVICE Lanes skr_device_sync_ballot(Lanes lanes, int holds) {
  return lanes_with(lanes, Word(holds != 0), 1) & lanes;
}
SKR_DEVICE Lanes skr_device_sync_match(Lanes lanes, Word value) {
  return lanes_with(lanes, value, value);
}

SKR_DEVICE Word skr_device_sync_shuffle_wide(Lanes lanes, Word value, int kind, int operand,
                                             int width) {
  const int lane = own_lane();
  const int first = lane & -width;
  const int source = kind == Index  ? first + ((operand - 1) & (width - 1))
                     : kind == Up   ? lane - operand
                     : kind == Down ? lane + operand
                                    : lane ^ operand;
  const Word* values = nullptr;
  const Lanes arrived = skr_cuf_wait_for_warp(lanes, value, &values);
  const bool is_in_range = source < first + width && source >= (kind == Xor ? 0 : first);
  return is_in_range && (arrived >> source & 1) != 0 ? values[source] : value;
}

SKR_DEVICE int skr_device_sync_shuffle(Lanes lanes, int value, int kind, int operand, int width) {
  return int(skr_device_sync_shuffle_wide(lanes, value, kind, operand, width));
}

static Partial combine_in_block(Reduction /*reduction*/, Number /*number*/, Partial own) {
  return own;
}

#endif

SKR_DEVICE void skr_device_reduce(Word result, Word reduction, Word number, Bits bits,
                                  Bits iteration) {
  const Partial total = combine_in_block(Reduction(reduction), Number(number), {bits, iteration});
  if (thread_rank() == 0) {
    static_cast<Partial*>(services().scratch)[result * grid_size() + block_rank()] = total;
  }
}
