// A whole transform of each of a block's lines, with the formulas around it. Global memory is read
// and written once, which is what bounds it.
//
// A team of threads has a line. Each member holds a few butterflies in registers, and the line
// passes through shared memory between stages. The first stage takes its points from the producer
// and the last gives them to the consumer. Where a formula is long, or that would waste most of
// each access, a loop over shared memory does it instead.
//
// Neighbouring threads take neighbouring points, or with `across` neighbouring lines. A block reads
// its lines before it writes them, so the transform may be in place.
#pragma once

#include "backends/cuda/fft/line_arithmetic.cuh"
#include "backends/cuda/fft/line_formulas.cuh"

namespace skr::portable {

template <class Tiling, class Producer, class Consumer, int... radices>
class WholeLines {
  using T = typename Tiling::T;
  using Point = Complex<T>;
  using Index = decltype(typename Producer::Index() + typename Consumer::Index());

 public:
  struct Arguments {
    LineJob<T> job;
    typename Producer::Frame before;
    typename Consumer::Frame after;
  };

  static void run(const Arguments& arguments) {
    const WholeLines block(arguments);
    if constexpr (Tiling::loops_in) {
      block.template each_item<points, Tiling::batch_in>(
          [&](const auto& items) { block.take_in(items); });
      meet();
    }
    block.template stage<1, radices...>();
    if constexpr (Tiling::loops_out) {
      block.template each_item<items_out, Tiling::batch_out>(
          [&](const auto& items) { block.give_out(items); });
    }
  }

 private:
  static constexpr Packing packing = Tiling::packing;
  static constexpr int points = (radices * ...);
  static constexpr int team = Tiling::team;
  static constexpr int lines = Tiling::lines;
  static constexpr bool across = Tiling::across;
  static constexpr bool unpacks = packing == Packing::packed_forward;
  static constexpr int items_out =
      unpacks || packing == Packing::odd_forward ? points / 2 + 1 : points;
  /// A crew is the threads that wait for each other.
  static constexpr bool crew_is_warp = !across && 32 % team == 0;
  static constexpr int crew = crew_is_warp ? 32 : team * lines;
  static constexpr int crew_lines = crew / team;

  using Before = LineFormula<Producer, T, unpacks>;
  using After = LineFormula<Consumer, T, packing == Packing::packed_inverse>;

  struct Item {
    int line;  ///< in the block
    int number;
  };

  explicit WholeLines(const Arguments& arguments)
      : arguments_(arguments),
        job_{arguments.job.lines, static_cast<const Point*>(Tiling::twiddles()),
             arguments.job.scale, arguments.job.is_inverse},
        first_line_(Index(blockIdx.x) * lines),
        last_line_(int(min(arguments.job.lines - 1 - first_line_, i64(lines - 1)))) {}

  static void meet() { crew_is_warp ? __syncwarp() : __syncthreads(); }

  /// Point `base + offset`. Only a power of two has gaps, and there the two share no bits.
  static Point& shared(int line, u32 base, u32 offset = 0) {
    const auto spread = [](u32 point) { return point + point / Tiling::gap_after; };
    Point* first = reinterpret_cast<Point*>(dynamic_shared());
    return across ? (first + spread(base) * lines + line)[spread(offset) * lines]
                  : (first + line * Tiling::pitch + spread(base))[spread(offset)];
  }

  /// A line past the end reads the last one, and writes nothing.
  Index existing(int line) const { return first_line_ + min(line, last_line_); }

  Point point_of(int line, int j) const {
    return enter(job_, packing, points, j,
                 [&](int i) { return Before::produce(arguments_.before, existing(line), i); });
  }

  Delivery<T, Index> delivery(int line, int item, Point value, bool is_wanted = true) const {
    return {existing(line), item, is_wanted && line <= last_line_, value};
  }

  /// Deals `count` items of each of its lines among a crew, `batch` at a time while that many last.
  template <int count, int batch, class Work>
  static void each_item(const Work& work) {
    constexpr u32 total = crew_lines * count;
    constexpr u32 batched = batch > 1 ? total - total % (batch * crew) : 0;
    const u32 member = crew_is_warp ? threadIdx.x % 32 : threadIdx.x;
    const auto item = [](u32 n) {
      const u32 first = crew_is_warp ? threadIdx.x / 32 * crew_lines : 0;
      return crew_lines == 1 ? Item{int(first), int(n)}
             : across        ? Item{int(n % lines), int(n / lines)}
                             : Item{int(first + n / count), int(n % count)};
    };
    if constexpr (batched > 0) {
#pragma unroll 1
      for (u32 n = member; n < batched; n += batch * crew) {
        Item items[batch];
#pragma unroll
        for (int i = 0; i < batch; ++i) {
          items[i] = item(n + i * crew);
        }
        work(items);
      }
    }
    if constexpr (batched < total) {
#pragma unroll 1
      for (u32 n = batched + member; n < total; n += crew) {
        const Item one[] = {item(n)};
        work(one);
      }
    }
  }

  template <int count>
  void take_in(const Item (&items)[count]) const {
    Point values[count];
#pragma unroll
    for (int i = 0; i < count; ++i) {
      values[i] = point_of(items[i].line, items[i].number);
    }
#pragma unroll
    for (int i = 0; i < count; ++i) {
      shared(items[i].line, items[i].number) = values[i];
    }
  }

  template <int count>
  void give_out(const Item (&items)[count]) const {
    Delivery<T, Index> deliveries[unpacks ? 2 * count : count];
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const int line = items[i].line;
      const int k = items[i].number;
      if constexpr (unpacks) {
        const Unpacked<T> pair(job_, points, k, [&](int j) { return shared(line, j); });
        deliveries[2 * i] = delivery(line, k, pair.low);
        deliveries[2 * i + 1] = delivery(line, points - k, pair.high);
      } else {
        deliveries[i] = delivery(line, k, leave(job_, packing, shared(line, k)));
      }
    }
    After::consume(arguments_.after, deliveries);
  }

  /// The outputs of butterfly j of the last stage.
  template <int radix>
  void give_out(int line, int j, const Point (&v)[radix]) const {
    constexpr int batch = 4;
#pragma unroll
    for (int first = 0; first < radix; first += batch) {
      Delivery<T, Index> deliveries[batch];
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const int r = first + i < radix ? first + i : first;
        const int k = j + r * (points / radix);
        const bool exists = items_out == points || k < items_out;
        deliveries[i] =
            delivery(line, exists ? k : 0, leave(job_, packing, v[r]), exists && first + i < radix);
      }
      After::consume(arguments_.after, deliveries);
    }
  }

  template <int done, int radix, int... later>
  void stage() const {
    constexpr int count = points / radix;
    constexpr int turns = (count + team - 1) / team;
    constexpr bool is_last = sizeof...(later) == 0;
    constexpr bool reads_shared = done > 1 || Tiling::loops_in;
    constexpr bool writes_shared = !is_last || Tiling::loops_out;
    const int line = across ? threadIdx.x % lines : threadIdx.x / team;
    const int member = across ? threadIdx.x / lines : threadIdx.x % team;
    const auto each_turn = [&](const auto& work) {
#pragma unroll
      for (int turn = 0; turn < turns; ++turn) {
        if ((turn + 1) * team <= count || member + turn * team < count) {
          work(turn, member + turn * team);
        }
      }
    };
    __builtin_assume(member >= 0 && member < team);

    Point v[turns][radix];
    each_turn([&](int turn, int j) {
#pragma unroll
      for (int r = 0; r < radix; ++r) {
        if constexpr (reads_shared) {
          v[turn][r] = shared(line, j, r * count);
        } else {
          v[turn][r] = point_of(line, j + r * count);
        }
      }
    });
    // The last stage writes the very points that it read.
    if (reads_shared && !is_last) {
      meet();
    }
    each_turn([&](int turn, int j) {
      stage_butterfly(v[turn], job_.twiddles, j, done);
      if constexpr (writes_shared) {
#pragma unroll
        for (int r = 0; r < radix; ++r) {
          shared(line, first_output(j, radix, done), r * done) = v[turn][r];
        }
      } else {
        give_out(line, j, v[turn]);
      }
    });
    if (writes_shared) {
      meet();
    }
    if constexpr (!is_last) {
      stage<done * radix, later...>();
    }
  }

  const Arguments& arguments_;
  const LineJob<T> job_;
  const Index first_line_;
  const int last_line_;
};

}  // namespace skr::portable
