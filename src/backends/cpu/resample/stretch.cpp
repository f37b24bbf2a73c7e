// Changes the extent of one axis. Where much lies beyond that axis, an output is a sum of whole
// lines. Otherwise a piece of the axis is copied out with its boundary, and read through a table of
// weights that many rows share.
#include "backends/cpu/resample/stretch.hpp"

#include <algorithm>
#include <vector>

#include "backends/cpu/map/loops.hpp"
#include "backends/cpu/resample/resample_loops.hpp"
#include "base/arithmetic.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

template <class W>
class Stretcher {
 public:
  explicit Stretcher(const ResamplePlan& plan)
      : plan_(plan),
        work_(plan.work),
        taps_(plan.stretch.count),
        loops_(resample_loops(W{}, plan.output_type)),
        cast_(find_cast_loop(plan.working, plan.input_type)) {}

  void run() const { work_.channels >= 32 ? by_lines() : by_pixels(); }

 private:
  static constexpr int64_t products_per_task = 1 << 17;

  /// Gives the output's first element, which may be outside the image.
  int64_t weigh(int64_t output, W* weights) const {
    const double centre = plan_.stretch.centre(output);
    const int64_t first = plan_.stretch.first(plan_.taps, centre);
    if (plan_.taps > 1) {
      const double step = 1 / plan_.stretch.width;
      double total = 0;
      for (int64_t tap = 0; tap < taps_; ++tap) {
        const double distance = (static_cast<double>(first + tap) - centre) * step;
        weights[tap] = static_cast<W>(portable::kernel_at(plan_.taps, distance));
        total += weights[tap];
      }
      std::for_each(weights, weights + taps_, [&](W& weight) { weight /= static_cast<W>(total); });
    }
    return first;
  }

  /// `count` elements from a channel of position `at`, which may be outside the image. They are
  /// copied to `spare` if need be, or if `must_copy`.
  const W* load(int64_t item, int64_t at, int64_t channel, int64_t count, W* spare,
                bool must_copy) const {
    const int64_t folded = portable::fold(at, work_.extents[0], work_.boundary);
    if (folded < 0) {
      std::fill_n(spare, count, work_.fill_as<W>());
      return spare;
    }
    const int64_t place = (item * work_.extents[0] + folded) * work_.channels + channel;
    const std::byte* from = plan_.input + place * size_of(plan_.input_type);
    if (plan_.input_type == plan_.working && !must_copy) {
      return reinterpret_cast<const W*>(from);
    }
    cast_(spare, from, nullptr, nullptr, count);
    return spare;
  }

  void store(int64_t item, int64_t output, int64_t channel, const W* values, int64_t count) const {
    const int64_t place = (item * work_.outputs[0] + output) * work_.channels + channel;
    loops_.settle(plan_.output + place * size_of(plan_.output_type), values, count);
  }

  void by_lines() const {
    const int64_t strip = std::min<int64_t>(work_.channels, 4096);
    const int64_t strips = divide_up(work_.channels, strip);
    const int64_t outputs = work_.outputs[0];
    const auto lines = [&](int64_t begin, int64_t end) {
      std::vector<W> weights(taps_);
      std::vector<W> spare(strip);
      std::vector<W> sums(strip);
      for (int64_t line = begin; line < end; ++line) {
        const int64_t item = line / outputs / strips;
        const int64_t channel = line / outputs % strips * strip;
        const int64_t count = std::min(strip, work_.channels - channel);
        const int64_t first = weigh(line % outputs, weights.data());
        const W* result = sums.data();
        for (int64_t tap = 0; tap < taps_; ++tap) {
          const W* values = load(item, first + tap, channel, count, spare.data(), false);
          if (plan_.taps == 1) {
            result = values;
          } else {
            loops_.weigh_line(sums.data(), values, weights[tap], tap > 0, count);
          }
        }
        store(item, line % outputs, channel, result, count);
      }
    };
    parallel_for(work_.batch * strips * outputs, 1 + products_per_task / (strip * taps_), lines);
  }

  /// The positions from `low` up to `high`, with all their channels.
  void load_piece(int64_t item, int64_t low, int64_t high, W* piece) const {
    for (int64_t at = low; at < high;) {
      const bool is_inside = at >= 0 && at < work_.extents[0];
      const int64_t run = is_inside ? std::min(high, work_.extents[0]) - at : 1;
      load(item, at, 0, run * work_.channels, piece + (at - low) * work_.channels, true);
      at += run;
    }
  }

  void by_pixels() const {
    const int64_t channels = work_.channels;
    const int64_t reach = std::max(taps_, static_cast<int64_t>(plan_.stretch.scale)) * channels;
    const int64_t length = std::clamp<int64_t>(16384 / reach, 1, work_.outputs[0]);
    const auto rows = [&](int64_t begin, int64_t end) {
      std::vector<W> weights(length * taps_);
      std::vector<int64_t> firsts(length);
      std::vector<W> sums(length * channels + channel_lanes);
      std::vector<W> piece;
      int64_t low = 0;
      int64_t high = 0;
      for (int64_t row = begin; row < end; ++row) {
        const int64_t item = row % work_.batch;
        const int64_t start = row / work_.batch * length;
        const int64_t count = std::min(length, work_.outputs[0] - start);
        if (row == begin || item == 0) {
          for (int64_t i = 0; i < count; ++i) {
            const int64_t first = weigh(start + i, &weights[i * taps_]);
            low = i == 0 ? first : low;
            high = first + taps_;
            firsts[i] = (first - low) * channels;
          }
          piece.resize((high - low) * channels + channel_lanes);
        }
        load_piece(item, low, high, piece.data());
        loops_.weigh_pixels(sums.data(), piece.data(), firsts.data(), weights.data(), taps_,
                            channels, count);
        store(item, start, 0, sums.data(), count * channels);
      }
    };
    // A table costs as much as a dozen rows.
    const int64_t grain = std::max(products_per_task / (length * reach) + 1,
                                   std::min<int64_t>(work_.batch / thread_count(), 64));
    parallel_for(divide_up(work_.outputs[0], length) * work_.batch, grain, rows);
  }

  const ResamplePlan& plan_;
  const portable::Resampling& work_;
  const int64_t taps_;
  const ResampleLoops<W> loops_;
  const Loop cast_;
};

}  // namespace

void stretch_axis(const ResamplePlan& plan) {
  with_float(plan.working, [&]<class W>(W) { Stretcher<W>(plan).run(); });
}

}  // namespace skr::cpu
