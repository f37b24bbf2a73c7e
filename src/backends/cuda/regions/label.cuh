// Labelling by union-find over the runs of plan/portable/runs.hpp, bound by the latency of the
// forest's scattered reads.
//
// A thread has one word of 32 elements. The runs that start in a block's words have consecutive
// numbers, so the steps that go by run share them out evenly.
#pragma once

#include "backends/cuda/jit/warp.cuh"
#include "backends/cuda/regions/region_arguments.cuh"
#include "plan/portable/runs.hpp"

namespace skr::portable {

struct WordPlace {
  explicit WordPlace(const LabelArguments& arguments)
      : runs{arguments.bits,       arguments.before,  arguments.planes,
             arguments.rows.value, arguments.columns, arguments.words.value} {
    number = i64(blockIdx.x) * LabelArguments::threads + threadIdx.x;
    exists = number < runs.planes * runs.rows * runs.words;
    line = arguments.words.quotient(i32(exists ? number : 0));
    word = i32(number - line * runs.words);
  }

  i64 first_element() const { return line * runs.columns + 32 * i64(word); }
  int length() const { return exists ? int(min(runs.columns - 32 * i64(word), i64(32))) : 0; }

  Runs<u32> runs;
  i64 number;
  bool exists;
  i32 line;
  i32 word;
};

/// No run's parent is greater than itself, and only atomics change a root's. So a stale read still
/// leads down the same tree, and the reads may be cached.
struct Forest {
  i32* parents;

  i32 root_of(i32 run) const {
    i32 parent = parents[run];
    for (i32 next = 0; parent != run && (next = parents[parent]) != parent; parent = next) {
      parents[run] = next;
      run = parent;
    }
    return parent;
  }

  void join(i32 a, i32 b) const {
    a = root_of(a);
    b = root_of(b);
    while (a != b) {
      const i32 high = max(a, b);
      b = min(a, b);
      const i32 found = atomicCAS(parents + high, high, b);
      a = found == high ? b : root_of(found);
    }
  }
};

struct Labelling {
  using Arguments = LabelArguments;
  static constexpr int threads = Arguments::threads;

  /// The sum over the block's earlier threads. It adds the whole block's to `total`.
  static u32 sum_before(u32 own, u32& total) {
    __shared__ u32 warp_totals[threads / 32];
    u32 before = warp_running_sum(own);
    if (lane() == 31) {
      warp_totals[threadIdx.x / 32] = before;
    }
    __syncthreads();
#pragma unroll
    for (u32 warp = 0; warp < threads / 32; ++warp) {
      before += warp == threadIdx.x / 32 ? total : 0;
      total += warp_totals[warp];
    }
    __syncthreads();
    return before - own;
  }

  static u32 bits_from(const u8* mask, int length) {
    u32 bits = 0;
    if (length == 32 && u64(mask) % 16 == 0) {
      const ulonglong2 low = __ldg(reinterpret_cast<const ulonglong2*>(mask));
      const ulonglong2 high = __ldg(reinterpret_cast<const ulonglong2*>(mask) + 1);
      return true_bytes(low.x) | true_bytes(low.y) << 8 | true_bytes(high.x) << 16 |
             true_bytes(high.y) << 24;
    }
#pragma unroll 8
    for (int i = 0; i < length; ++i) {
      bits |= __ldg(mask + i) != 0 ? 1U << i : 0;
    }
    return bits;
  }

  static void pack(const Arguments& arguments) {
    const WordPlace own(arguments);
    u32 bits = 0;
    u32 carry = 0;
    if (own.exists) {
      const u8* mask = arguments.mask + own.first_element();
      const bool flips = arguments.fills_holes != 0;
      bits = bits_from(mask, own.length()) ^ (flips ? ~0U >> (32 - own.length()) : 0);
      carry = own.word > 0 && (__ldg(mask - 1) != 0) != flips ? 1 : 0;
    }
    u32 total = 0;
    const u32 before = sum_before(__popc(bits & ~(bits << 1 | carry)), total);
    if (own.exists) {
      arguments.bits[own.number] = bits;
      arguments.before[own.number] = before;
    }
    if (threadIdx.x == 0) {
      arguments.runs[blockIdx.x] = total;
    }
  }

  /// In one block.
  static void sum(const Arguments& arguments) {
    constexpr int each = 8;
    u32 total = 0;
    for (i64 start = 0; start <= arguments.blocks; start += each * threads) {
      const i64 first = start + each * threadIdx.x;
      u32 counts[each];
      u32 own = 0;
#pragma unroll
      for (int i = 0; i < each; ++i) {
        counts[i] = first + i < arguments.blocks ? arguments.summed[first + i] : 0;
        own += counts[i];
      }
      u32 before = sum_before(own, total);
#pragma unroll
      for (int i = 0; i < each; ++i) {
        if (first + i <= arguments.blocks) {
          arguments.summed[first + i] = before;
        }
        before += counts[i];
      }
    }
    if (threadIdx.x == 0 && arguments.summed == arguments.roots) {
      *arguments.count = total;
    }
  }

  static void plant(const Arguments& arguments) {
    const WordPlace own(arguments);
    const u32 before = arguments.runs[blockIdx.x];
    const u32 last = arguments.runs[blockIdx.x + 1];
    if (own.exists) {
      arguments.before[own.number] += before;
    }
    for (u32 run = before + (blockIdx.x > 0 ? 1 : 0) + threadIdx.x; run <= last; run += threads) {
      arguments.parents[run] = i32(run);
    }
  }

  static void join(const Arguments& arguments) {
    const WordPlace own(arguments);
    if (!own.exists) {
      return;
    }
    const i64 plane = arguments.rows.quotient(own.line);
    const i64 row = own.line - plane * arguments.rows.value;
    const auto join = [&](u32 a, u32 b) { Forest{arguments.parents}.join(i32(a), i32(b)); };
    own.runs.for_neighbours(plane, row, arguments.connectivity, [&](i64 other, bool has_corners) {
      own.runs.for_contacts(own.line, other, own.word, has_corners, join);
    });
    if (arguments.fills_holes != 0) {
      own.runs.for_exits(plane, row, own.word, join);
    }
  }

  /// Another thread's shortcut may land after this one's, so a run can stay a step from its root.
  static void flatten(const Arguments& arguments) {
    const u32 last = arguments.runs[blockIdx.x + 1];
    u32 roots = 0;
    for (u32 run = arguments.runs[blockIdx.x] + 1 + threadIdx.x; run <= last; run += threads) {
      const i32 root = Forest{arguments.parents}.root_of(i32(run));
      arguments.parents[run] = root;
      roots += root == i32(run) ? 1 : 0;
    }
    u32 total = 0;
    sum_before(roots, total);
    if (threadIdx.x == 0) {
      arguments.roots[blockIdx.x] = total;
    }
  }

  /// Gives each root the negative of its label.
  static void number(const Arguments& arguments) {
    const u32 last = arguments.runs[blockIdx.x + 1];
    u32 total = arguments.roots[blockIdx.x];
    for (u32 start = arguments.runs[blockIdx.x] + 1; start <= last; start += threads) {
      const u32 run = start + threadIdx.x;
      const bool is_root = run <= last && arguments.parents[run] == i32(run);
      const u32 before = sum_before(is_root ? 1 : 0, total);
      if (is_root) {
        arguments.parents[run] = -i32(before + 1);
      }
    }
  }

  static void run(const Arguments& arguments) {
    switch (arguments.task) {
      case Arguments::packing: return pack(arguments);
      case Arguments::summing: return sum(arguments);
      case Arguments::planting: return plant(arguments);
      case Arguments::joining: return join(arguments);
      case Arguments::flattening: return flatten(arguments);
      case Arguments::numbering: return number(arguments);
    }
  }
};

/// The last step. A block lists its runs' labels, and then a warp writes one word at a time.
struct Painting {
  using Arguments = LabelArguments;
  static constexpr int threads = Arguments::threads;

  /// A root that wasn't numbered stands for itself, so only the outside gives 0.
  static i32 label_of(const i32* parents, i32 run) {
    i32 parent = parents[run];
    while (parent >= 0 && parent != run) {
      run = parent;
      parent = parents[run];
    }
    return abs(parent);
  }

  static void run(const Arguments& arguments) {
    // The first is that of a run which comes in from the block before.
    __shared__ i32 labels[16 * threads + 1];
    __shared__ uint4 words[threads];
    const u32 before = arguments.runs[blockIdx.x];
    const u32 count = arguments.runs[blockIdx.x + 1] - before;
    const WordPlace own(arguments);
    const RunWord<u32> word =
        own.exists ? own.runs.at(own.line, own.word) : RunWord<u32>{0, 0, before};
    words[threadIdx.x] = {word.bits, word.starts(), (word.before - before) << 6 | own.length(),
                          u32(own.first_element())};
    for (u32 i = threadIdx.x; i <= count; i += threads) {
      labels[i] = label_of(arguments.parents, i32(before + i));
    }
    __syncthreads();
#pragma unroll 4
    for (u32 i = 0; i < 32; ++i) {
      const uint4 shown = words[threadIdx.x / 32 * 32 + i];
      const i32 label = labels[(shown.z >> 6) + __popc(shown.y << (31 - lane()))];
      const bool is_in_run = (shown.x >> lane() & 1) != 0;
      if (lane() >= int(shown.z & 63)) {
        continue;
      }
      if (arguments.fills_holes != 0) {
        static_cast<bool*>(arguments.output)[shown.w + lane()] = !is_in_run || label != 0;
      } else {
        static_cast<i32*>(arguments.output)[shown.w + lane()] = is_in_run ? label : 0;
      }
    }
  }
};

}  // namespace skr::portable
