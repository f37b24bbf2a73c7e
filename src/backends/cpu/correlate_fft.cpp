// Correlation by overlap-save: each thread takes a tile of the image through both transforms in its
// own cache, and keeps the outputs whose mask lay inside the tile.
#include <algorithm>
#include <bit>

#include "backends/cpu/correlate.hpp"
#include "backends/cpu/correlate_tile.hpp"
#include "backends/cpu/correlate_twiddles.hpp"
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

/// The direct plan for one window of the output.
template <class T>
CorrelationPlan part_of(CorrelationPlan plan, const Window& window) {
  plan.method = CorrelationPlan::Method::Direct;
  plan.batch = 1;
  plan.image.data = reinterpret_cast<std::byte*>(element_at<T>(plan.image, window.item, 0, 0));
  plan.output.data =
      reinterpret_cast<std::byte*>(element_at<T>(plan.output, window.item, window.y, window.x));
  plan.output.rows = window.rows;
  plan.output.columns = window.columns;
  plan.top -= window.y;
  plan.left -= window.x;
  return plan;
}

template <class T>
portable::Magnitudes<T> transform_mask(const CorrelationPlan& plan, TileShape shape, T* spectrum) {
  const TileLoops<T> loops = tile_loops<T>();
  CorrelationPlan mask_as_image;
  mask_as_image.image = plan.mask;
  LineReader<T> reader(mask_as_image);
  Tile<T> tile(shape);
  const auto magnitudes = loops.load(tile, reader, {0, 0, 0, plan.mask.rows, plan.mask.columns});
  loops.make_spectrum(tile, spectrum);
  return magnitudes;
}

template <class T>
void correlate_tiles(const CorrelationPlan& plan) {
  const Grid grid = cheapest_grid(plan);
  const TileLoops<T> loops = tile_loops<T>();
  Scratch<T> spectrum(grid.shape.area());
  const portable::Magnitudes<T> mask = transform_mask(plan, grid.shape, spectrum.data());
  constexpr int64_t elements_per_task = int64_t{1} << 15;
  const int64_t grain = divide_up(elements_per_task, grid.shape.area());
  parallel_for(grid.count, grain, [&](int64_t begin, int64_t end) {
    Tile<T> tile(grid.shape);
    LineReader<T> reader(plan);
    const LineWriter writer(plan);
    for (int64_t index = begin; index < end; ++index) {
      const Window outputs = grid.window(index, plan.output);
      Window inputs = outputs;
      inputs.rows += plan.mask.rows - 1;
      inputs.columns += plan.mask.columns - 1;
      if (loops.load(tile, reader, inputs).suit_fft(mask, bits_of(grid.shape.area()))) {
        loops.correlate(tile, spectrum.data());
        loops.store(tile, writer, outputs);
      } else {
        correlate_directly(part_of<T>(plan, outputs));
      }
    }
  });
}

}  // namespace

void correlate_by_fft(const CorrelationPlan& plan) {
  (plan.type == DType::F32 ? correlate_tiles<float> : correlate_tiles<double>)(plan);
}

double fft_cost(const CorrelationPlan& plan) { return cheapest_grid(plan).cost(plan.type); }

}  // namespace skr::cpu
