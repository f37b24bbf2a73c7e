// The exact distance transform, one axis at a time, compiled once for each SIMD target.
//
// Two sweeps count the steps along the first axis. Along each other one, an element then takes the
// least of f[j] + weight * (x - j)^2. Near the background that is quickest by trying every j in
// vectors, and farther off by the lower envelope of those parabolas, in linear time.
#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/simd_targets.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "memory/buffer.hpp"
#include "plan/portable/distances.hpp"
#include "plan/region_plans.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/regions/distance.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One line of squared distances, and room to lower them.
template <class Square>
class Envelope {
 public:
  Envelope(int64_t length, double weight)
      : length_(length),
        weight_(static_cast<Square>(weight)),
        given_(static_cast<size_t>(length + 2 * margin), portable::beyond<Square>()),
        lowered_(static_cast<size_t>(length + margin)) {}

  Square* given() { return given_.data() + margin; }
  const Square* lowered() const { return lowered_.data(); }

  void lower() {
    for (int64_t x = 0; x < length_;) {
      if (lower_nearby(x)) {
        x += block;
        continue;
      }
      // Nothing beyond a zero is nearer than it, nor anything before what served the last block.
      int64_t end = std::min(x + block, length_);
      end = std::find(given() + end, given() + length_, Square{0}) - given();
      lower_by_hull(std::max<int64_t>(x - reach - 1, 0), x, end);
      x = end;
    }
  }

 private:
  using Wide = portable::Choose<portable::is_real<Square>, double, int64_t>;
  using Tag = hn::CappedTag<Square, 8>;

  static constexpr int64_t lanes = hn::MaxLanes(Tag());
  static constexpr int64_t block = 2 * lanes;
  static constexpr int64_t reach = 8 * lanes;
  static constexpr int64_t margin = reach + block;

  struct Vertex {
    Wide at;
    Wide height;
  };

  /// False if something out of reach may be nearer.
  HWY_INLINE bool lower_nearby(int64_t x) {
    const Tag tag;
    const Square* from = given() + x;
    const auto left = static_cast<size_t>(std::min(length_ - x, block));
    auto low = hn::IfThenElseZero(hn::FirstN(tag, left), hn::LoadU(tag, from));
    auto high = hn::IfThenElseZero(hn::FirstN(tag, left - std::min<size_t>(left, lanes)),
                                   hn::LoadU(tag, from + lanes));
    for (int64_t steps = 1; steps < length_;) {
      const Square next = portable::square_of(static_cast<Square>(steps), weight_);
      if (hn::AllFalse(tag, hn::Gt(hn::Max(low, high), hn::Set(tag, next)))) {
        break;
      }
      if (steps > reach) {
        return false;
      }
      for (int i = 0; i < 4; ++i, ++steps) {
        const auto cost = hn::Set(tag, portable::square_of(static_cast<Square>(steps), weight_));
        const Square* back = from - steps;
        const Square* on = from + steps;
        low = hn::Min(low, hn::Add(cost, hn::Min(hn::LoadU(tag, back), hn::LoadU(tag, on))));
        high = hn::Min(
            high, hn::Add(cost, hn::Min(hn::LoadU(tag, back + lanes), hn::LoadU(tag, on + lanes))));
      }
    }
    hn::StoreU(low, tag, lowered_.data() + x);
    hn::StoreU(high, tag, lowered_.data() + x + lanes);
    return true;
  }

  /// Whether `b` is nowhere lower than both of the others. Differences keep the terms small.
  HWY_INLINE bool is_hidden(const Vertex& a, const Vertex& b, const Vertex& c, Wide weight) const {
    const Wide u = b.at - a.at;
    const Wide v = c.at - b.at;
    return (c.height - b.height) * u + weight * u * v * (u + v) <= (b.height - a.height) * v;
  }

  /// Lowers [begin, end) by the parabolas from `first` up to and with `end`.
  void lower_by_hull(int64_t first, int64_t begin, int64_t end) {
    hull_.resize(static_cast<size_t>(length_));
    const Wide weight = portable::is_real<Square> ? weight_ : 1;
    const Square* const from = given();
    Square* const to = lowered_.data();
    Vertex* const hull = hull_.data();
    int64_t count = 0;
    for (int64_t x = first, last = std::min(end, length_ - 1); x <= last; ++x) {
      if (from[x] < portable::beyond<Square>()) {
        const Vertex own{static_cast<Wide>(x), from[x]};
        while (count > 1 && is_hidden(hull[count - 2], hull[count - 1], own, weight)) {
          --count;
        }
        hull[count++] = own;
      }
    }
    if (count == 0) {
      return std::fill(to + begin, to + end, portable::beyond<Square>());
    }
    const auto height = [&](const Vertex& vertex, int64_t x) {
      return vertex.height + portable::square_of(static_cast<Wide>(x) - vertex.at, weight);
    };
    int64_t lowest = 0;
    for (int64_t x = begin; x < end; ++x) {
      while (lowest + 1 < count && height(hull[lowest + 1], x) <= height(hull[lowest], x)) {
        ++lowest;
      }
      to[x] = static_cast<Square>(height(hull[lowest], x));
    }
  }

  int64_t length_;
  Square weight_;
  std::vector<Square> given_;
  std::vector<Square> lowered_;
  std::vector<Vertex> hull_;
};

template <class Square>
class Distances {
 public:
  /// `squares` may be the output, if its elements are as wide.
  Distances(const DistancePlan& plan, std::byte* squares)
      : plan_(plan), volume_(plan.volume), squares_(reinterpret_cast<Square*>(squares)) {}

  void run() const {
    const int64_t plane = volume_.rows * volume_.columns;
    const int64_t strip =
        std::clamp(round_up(divide_up(plane, thread_count()), 64), least_strip, most_strip);
    parallel_for(divide_up(plane, strip), grain_for(strip * volume_.planes),
                 [&](int64_t begin, int64_t end) {
                   for (int64_t at = begin * strip; at < end * strip; at += strip) {
                     sweep(at, std::min(strip, plane - at));
                   }
                 });
    if (plane == 1) {
      return store_all_roots();
    }
    if (volume_.columns == 1) {
      return finish(volume_.rows, plan_.weights[1]);
    }
    const int64_t groups = divide_up(volume_.columns, group);
    parallel_for(volume_.planes * groups, grain_for(group * volume_.rows),
                 [&](int64_t begin, int64_t end) { lower_columns(begin, end, groups); });
    finish(volume_.columns, plan_.weights[2]);
  }

 private:
  static constexpr int64_t least_strip = 256;
  static constexpr int64_t most_strip = 4096;
  static constexpr int64_t group = 64 / sizeof(Square);

  static int64_t grain_for(int64_t elements) { return divide_up(int64_t{1} << 16, elements); }

  void sweep(int64_t first, int64_t width) const {
    const int64_t pitch = volume_.rows * volume_.columns;
    const auto weight = static_cast<Square>(plan_.weights[0]);
    const auto far = portable::beyond<Square>();
    std::array<Square, most_strip> steps;
    std::fill_n(steps.begin(), width, far);
    for (int64_t plane = 0; plane < volume_.planes; ++plane) {
      const auto* mask = reinterpret_cast<const uint8_t*>(plan_.mask) + plane * pitch + first;
      Square* to = squares_ + plane * pitch + first;
      SKR_INDEPENDENT
      for (int64_t i = 0; i < width; ++i) {
        const Square next = steps.data()[i] + 1;
        to[i] = steps.data()[i] = mask[i] != 0 ? next : 0;
      }
    }
    check_interrupt();
    std::fill_n(steps.begin(), width, far);
    for (int64_t plane = volume_.planes; plane-- > 0;) {
      Square* to = squares_ + plane * pitch + first;
      SKR_INDEPENDENT
      for (int64_t i = 0; i < width; ++i) {
        const Square next = steps.data()[i] + 1;
        const Square least = steps.data()[i] = next < to[i] ? next : to[i];
        const Square square = portable::square_of<Square>(least < far ? least : 0, weight);
        to[i] = least < far ? square : far;
      }
    }
  }

  /// Along the middle axis, a cache line's worth of columns at a time.
  void lower_columns(int64_t begin, int64_t end, int64_t groups) const {
    const int64_t rows = volume_.rows;
    const int64_t columns = volume_.columns;
    const int64_t widest = std::min(group, columns);
    Envelope<Square> envelope(rows, plan_.weights[1]);
    std::vector<Square> tile(static_cast<size_t>(rows * widest));
    for (int64_t number = begin; number < end; ++number) {
      const int64_t first = number % groups * group;
      const int64_t width = std::min(group, columns - first);
      Square* corner = squares_ + number / groups * rows * columns + first;
      for (int64_t row = 0; row < rows; ++row) {
        std::copy_n(corner + row * columns, width, tile.data() + row * widest);
      }
      for (int64_t i = 0; i < width; ++i) {
        for (int64_t row = 0; row < rows; ++row) {
          envelope.given()[row] = tile.data()[row * widest + i];
        }
        envelope.lower();
        for (int64_t row = 0; row < rows; ++row) {
          tile.data()[row * widest + i] = envelope.lowered()[row];
        }
      }
      for (int64_t row = 0; row < rows; ++row) {
        std::copy_n(tile.data() + row * widest, width, corner + row * columns);
      }
    }
  }

  template <class T>
  void store_roots(const Square* squares, int64_t first, int64_t count) const {
    T* to = reinterpret_cast<T*>(plan_.output) + first;
    const double unit = plan_.unit;
    SKR_INDEPENDENT
    for (int64_t i = 0; i < count; ++i) {
      to[i] = portable::distance_of<T>(squares[i], unit);
    }
  }

  void store(const Square* squares, int64_t first, int64_t count) const {
    plan_.type == DType::F32 ? store_roots<float>(squares, first, count)
                             : store_roots<double>(squares, first, count);
  }

  void store_all_roots() const {
    std::array<Square, most_strip> squares;
    for (int64_t at = 0; at < volume_.count(); at += most_strip) {
      const int64_t count = std::min(most_strip, volume_.count() - at);
      std::memcpy(squares.data(), squares_ + at, static_cast<size_t>(count) * sizeof(Square));
      store(squares.data(), at, count);
    }
  }

  void finish_lines(int64_t begin, int64_t end, int64_t length, double weight) const {
    Envelope<Square> envelope(length, weight);
    for (int64_t at = begin * length; at < end * length; at += length) {
      std::memcpy(envelope.given(), squares_ + at, static_cast<size_t>(length) * sizeof(Square));
      envelope.lower();
      store(envelope.lowered(), at, length);
    }
  }

  /// Along the last axis.
  void finish(int64_t length, double weight) const {
    parallel_for(volume_.count() / length, grain_for(length),
                 [&](int64_t begin, int64_t end) { finish_lines(begin, end, length, weight); });
  }

  const DistancePlan& plan_;
  const Volume volume_;
  Square* const squares_;
};

void find_distances(const DistancePlan& plan, std::byte* squares) {
  plan.has_whole_squares() ? Distances<int32_t>(plan, squares).run()
                           : Distances<double>(plan, squares).run();
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(find_distances);

void CpuBackend::run(const DistancePlan& plan, Stream& stream) {
  const int64_t bytes = plan.has_whole_squares() ? 4 : 8;
  std::optional<Buffer> squares;
  if (bytes != size_of(plan.type)) {
    squares.emplace(memory(), static_cast<size_t>(plan.volume.count() * bytes), stream);
  }
  HWY_DYNAMIC_DISPATCH(find_distances)(plan, squares ? squares->data() : plan.output);
}

}  // namespace skr::cpu
#endif
