// Correlation by overlap-save: each thread takes a tile of the image through both transforms in its
// own cache, and keeps the outputs whose mask lay inside the tile.
#include <algorithm>
#include <atomic>
#include <bit>
#include <optional>

#include "backends/cpu/window/audit.hpp"
#include "backends/cpu/window/correlate.hpp"
#include "backends/cpu/window/tile.hpp"
#include "backends/cpu/window/twiddles.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

static_assert(TileShape::longest_side <= longest_transform);

int bits_of(int64_t power_of_two) { return std::countr_zero(static_cast<uint64_t>(power_of_two)); }

/// The output, cut into what tiles of one shape give.
struct Grid {
  Grid(const CorrelationPlan& plan, TileShape tile)
      : shape(tile),
        rows(tile.rows - plan.mask.rows + 1),
        columns(tile.columns - plan.mask.columns + 1),
        down(divide_up(plan.output.rows, rows)),
        across(divide_up(plan.output.columns, columns)),
        count(plan.batch * down * across) {}

  Window window(int64_t index, const Planes& output) const {
    const int64_t y = index / across % down * rows;
    const int64_t x = index % across * columns;
    return {index / across / down, y, x, std::min(rows, output.rows - y),
            std::min(columns, output.columns - x)};
  }

  /// Fitted on Zen 3, where a tile of 2^18 bytes and the spectrum fill the second-level cache.
  double cost(DType type) const {
    const int64_t bytes = shape.area() * size_of(type);
    const int spill = std::max(0, bits_of(bytes) - 18);
    const double per_vector = 6.5 + 0.36 * bits_of(shape.area()) + 0.45 * spill * spill;
    const double per_tile =
        static_cast<double>(bytes) / 32 * per_vector + 25 * static_cast<double>(shape.rows);
    // The mask's transform is about half a tile's work, but the other threads wait for it.
    return static_cast<double>(count + 2) * per_tile;
  }

  TileShape shape;
  int64_t rows;
  int64_t columns;
  int64_t down;
  int64_t across;
  int64_t count;
};

/// It must not depend on the number of threads, since the rounding depends on it.
Grid cheapest_grid(const CorrelationPlan& plan) {
  constexpr int64_t fits_any_mask = 2 * CorrelationPlan::largest_fft_mask;
  static_assert(fits_any_mask * fits_any_mask <= TileShape::largest_area);
  Grid best(plan, {fits_any_mask, fits_any_mask});
  for (int64_t rows = TileShape::fewest_rows; rows <= TileShape::longest_side; rows *= 2) {
    const int64_t widest = std::min(TileShape::longest_side, TileShape::largest_area / rows);
    for (int64_t columns = TileShape::fewest_columns; columns <= widest; columns *= 2) {
      if (rows >= plan.mask.rows && columns >= plan.mask.columns) {
        const Grid grid(plan, {rows, columns});
        if (grid.cost(plan.type) < best.cost(plan.type)) {
          best = grid;
        }
      }
    }
  }
  return best;
}

/// What the threads share.
template <class T>
struct Job {
  explicit Job(const CorrelationPlan& work)
      : plan(work),
        grid(cheapest_grid(plan)),
        spectrum(grid.shape.area()),
        mask(packed<T>(plan, plan.mask), plan.mask.rows) {
    CorrelationPlan mask_as_image;
    mask_as_image.image = plan.mask;
    LineReader<T> reader(mask_as_image);
    FftTile<T> tile(grid.shape);
    loops.load(tile, reader, {0, 0, 0, plan.mask.rows, plan.mask.columns});
    mask.survey.spectrum_peak = loops.make_spectrum(tile, spectrum.data());
  }

  const CorrelationPlan& plan;
  const Grid grid;
  const TileLoops<T> loops = tile_loops<T>();
  Scratch<T> spectrum;
  AuditedMask<T> mask;
};

/// One thread's buffers.
template <class T>
class Tiler {
  using Retake = portable::Retake<T>;

 public:
  Tiler(Job<T>& job, const WindowPlan& window)
      : job_(job),
        loops_(job.loops),
        judge_(job.mask.survey, bits_of(job.grid.shape.area())),
        tile_(job.grid.shape),
        reader_(window, false),
        writer_(window) {}

  void run(const Window& outputs) {
    outputs_ = inputs_ = outputs;
    inputs_.rows += job_.mask.rows - 1;
    inputs_.columns += job_.mask.columns - 1;
    const portable::Verdict<T> verdict = transform();
    if (verdict.is_settled) {
      loops_.store(tile_, writer_, outputs_);
    } else {
      audit(verdict);
    }
    writer_.flush();
  }

 private:
  portable::Census load() { return loops_.load(tile_, reader_, inputs_); }

  /// Whether this many points can be summed directly in `quarters` of a transform's time.
  bool are_few(int64_t points, int64_t quarters) const {
    return points * job_.mask.survey.taps <= 8 * quarters * tile_.shape.area();
  }

  /// Leaves the outputs in the tile.
  portable::Verdict<T> transform() {
    portable::Census census = load();
    Retake retake = are_few(census.count, 3) && judge_.can_transform({}) && census.count > 0
                        ? Retake{Retake::Faint, 0}
                        : judge_.faint_part(census);
    if (retake.kind == Retake::Faint) {
      const portable::Census faint = loops_.take_part(tile_, retake);
      const bool gains = !judge_.can_transform(census) || are_few(census.count - faint.count, 16);
      census = gains ? faint : load();
      retake = gains ? retake : Retake();
    }
    correlate(census);
    if (const Retake digits = judge_.low_digits(census);
        retake.kind == Retake::None && digits.kind != Retake::None) {
      first_.assign(tile_.elements.data(), tile_.elements.data() + tile_.size());
      load();
      retake = digits;
      census = loops_.take_part(tile_, retake);
      correlate(census);
      loops_.correct(tile_, first_.data(), retake);
    }
    return judge_.verdict(census, retake);
  }

  void correlate(portable::Census& census) {
    if (census.count == 0) {
      std::fill_n(tile_.elements.data(), tile_.size(), T{0});
    } else if (judge_.can_transform(census)) {
      census.kinds = job_.mask.survey.census.fractions == 0 ? loops_.kinds(tile_) : 0;
      loops_.correlate(tile_, job_.spectrum.data(), outputs_, census);
    }
  }

  void audit(const portable::Verdict<T>& verdict) {
    // An odd number of cache lines spreads a column over every set.
    const int64_t stride =
        (divide_up(tile_.shape.columns + Audit<T>::spare_columns, per_cache_line<T>) | 1) *
        per_cache_line<T>;
    const int64_t size = (tile_.shape.rows + Audit<T>::spare_rows) * stride;
    T* pixels = (sheets_ ? *sheets_ : sheets_.emplace(2 * size)).data();
    T* sums = pixels + size;

    loops_.unpack(tile_, outputs_, sums, stride);
    const auto read_row = [&](int64_t y) {
      reader_.copy(inputs_.item, inputs_.y + y, pixels + y * stride);
    };
    finish(Audit<T>{job_.mask, verdict, std::cref(read_row), pixels, sums, stride, outputs_.rows,
                    outputs_.columns});
    for (int64_t y = 0; y < outputs_.rows; ++y) {
      writer_.write(outputs_.item, outputs_.y + y, outputs_.x, sums + y * stride, outputs_.columns);
    }
  }

  Job<T>& job_;
  const TileLoops<T>& loops_;
  const portable::Judge<T> judge_;
  FftTile<T> tile_;
  LineReader<T> reader_;
  const LineWriter writer_;
  Window outputs_{};
  Window inputs_{};
  std::vector<T> first_;              ///< the outputs of a tile's first transform
  std::optional<Scratch<T>> sheets_;  ///< an audit's pixels, and then its outputs
};

template <class T>
void correlate_tiles(const WindowPlan& window) {
  const CorrelationPlan& plan = window.core;
  Job<T> job(plan);
  constexpr int64_t elements_per_task = int64_t{1} << 15;
  const int64_t grain = divide_up(elements_per_task, job.grid.shape.area());
  // Each thread takes tiles as it is free: their costs differ, and buffers are dear to make.
  std::atomic<int64_t> next = 0;
  const int64_t threads = std::min<int64_t>(thread_count(), divide_up(job.grid.count, grain));
  parallel_for(threads, 1, [&](int64_t /*begin*/, int64_t /*end*/) {
    std::optional<Tiler<T>> tiler;
    for (int64_t index = next++; index < job.grid.count; index = next++) {
      check_interrupt();
      (tiler ? *tiler : tiler.emplace(job, window)).run(job.grid.window(index, plan.output));
    }
  });
}

}  // namespace

void correlate_by_fft(const WindowPlan& window) {
  with_float(window.core.type, [&]<class T>(T) { correlate_tiles<T>(window); });
}

double fft_cost(const CorrelationPlan& plan) { return cheapest_grid(plan).cost(plan.type); }

}  // namespace skr::cpu
