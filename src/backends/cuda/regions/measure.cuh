// Gathers a measure of plan/portable/measures.hpp for every label, bound by memory for large
// regions and by atomics for small ones.
//
// A thread keeps one label's cells in registers until it meets another. They then go to a slot in
// shared memory, if that label was first to ask for it, so that a large region's threads don't all
// queue at one address. The rest go straight to the table.
#pragma once

#include "backends/cuda/regions/region_arguments.cuh"
#include "plan/portable/measures.hpp"

namespace skr::portable {

template <class Kind>
struct Measuring {
  using Arguments = MeasureArguments;
  using Input = typename Kind::Input;
  using Cell = unsigned long long;
  static constexpr int threads = Arguments::threads;
  static constexpr int width = Kind::width;
  static constexpr u32 slots = 512;

  struct Cache {
    Cell cells[slots * width];
    u32 owners[slots];
  };

  static void to_table(Cell* cell, Cell term) {
    if (term != 0) {
      Kind::adds ? atomicAdd(cell, term) : atomicMax(cell, term);
    }
  }

  /// In shared memory, an atomic of 64 bits is a loop.
  static void to_cache(Cell* cell, Cell term) {
    if constexpr (Kind::adds) {
      u32* halves = reinterpret_cast<u32*>(cell);
      const u32 low = atomicAdd(halves, u32(term)) + u32(term);
      const u32 high = u32(term >> 32) + (low < u32(term) ? 1 : 0);
      if (high != 0) {
        atomicAdd(halves + 1, high);
      }
    } else if (term > *static_cast<volatile Cell*>(cell)) {
      atomicMax(cell, term);
    }
  }

  static void hand_in(const Arguments& arguments, Cache& cache, u32 label, const u64* cells) {
    const u32 slot = label % slots;
    const u32 owner = atomicCAS(cache.owners + slot, 0, label);
#pragma unroll
    for (int i = 0; i < width; ++i) {
      owner == 0 || owner == label
          ? to_cache(cache.cells + slot * width + i, cells[i])
          : to_table(arguments.table + i64(label - 1) * width + i, cells[i]);
    }
  }

  static Input input_at(const Arguments& arguments, u32 at) {
    if constexpr (same<Input, LabelRun>) {
      const i32 line = arguments.columns.quotient(i32(at));
      const i32 plane = arguments.rows.quotient(line);
      return {u64(plane), u64(line - plane * i32(arguments.rows.value)),
              u64(at - line * i32(arguments.columns.value)), 1};
    } else {
      return __ldg(static_cast<const Input*>(arguments.values) + at);
    }
  }

  static void gather_tile(const Arguments& arguments, Cache& cache) {
    constexpr int unroll = 4;
    const u32 start = blockIdx.x * Arguments::tile;
    const u32 end = min(start + Arguments::tile, u32(arguments.elements));
    u32 held = 0;
    u64 cells[width] = {};
    for (u32 first = start + threadIdx.x; first < end; first += unroll * threads) {
      u32 labels[unroll];
      Input inputs[unroll];
#pragma unroll
      for (int k = 0; k < unroll; ++k) {
        const u32 at = first + k * threads;
        labels[k] = at < end ? __ldg(arguments.labels + at) : 0;
        inputs[k] = input_at(arguments, min(at, end - 1));
      }
#pragma unroll
      for (int k = 0; k < unroll; ++k) {
        if (labels[k] - 1 >= u32(arguments.count)) {
          continue;
        }
        if (labels[k] != held && held != 0) {
          hand_in(arguments, cache, held, cells);
        }
        u64 terms[width];
        Kind::terms(inputs[k], terms);
#pragma unroll
        for (int i = 0; i < width; ++i) {
          cells[i] = labels[k] == held ? gathered<Kind>(cells[i], terms[i]) : terms[i];
        }
        held = labels[k];
      }
    }
    if (held != 0) {
      hand_in(arguments, cache, held, cells);
    }
  }

  static void gather(const Arguments& arguments) {
    __shared__ Cache cache;
    for (u32 i = threadIdx.x; i < slots * width; i += threads) {
      cache.cells[i] = 0;
    }
    for (u32 i = threadIdx.x; i < slots; i += threads) {
      cache.owners[i] = 0;
    }
    __syncthreads();
    gather_tile(arguments, cache);
    __syncthreads();
    for (u32 i = threadIdx.x; i < slots * width; i += threads) {
      if (const u32 label = cache.owners[i / width]; label != 0) {
        to_table(arguments.table + i64(label - 1) * width + i % width, cache.cells[i]);
      }
    }
  }

  static void run(const Arguments& arguments) {
    const i64 own = i64(blockIdx.x) * threads + threadIdx.x;
    if (arguments.task == Arguments::gathering) {
      gather(arguments);
    } else if (arguments.task == Arguments::clearing && own < arguments.count * width) {
      arguments.table[own] = 0;
    } else if (arguments.task == Arguments::finishing && own < arguments.count) {
      Kind::finish(reinterpret_cast<const u64*>(arguments.table) + own * width, arguments.rank, own,
                   static_cast<typename Kind::Output*>(arguments.output));
    }
  }
};

}  // namespace skr::portable
