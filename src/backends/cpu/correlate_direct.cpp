// Direct and separable correlation. The output is cut into panels of columns, and a thread sweeps
// down a panel a strip at a time. The lines under the strip are copied into a ring, which applies
// the boundary and keeps a power-of-two row stride from crowding them into a few cache sets.
#include <algorithm>

#include "backends/cpu/correlate.hpp"
#include "backends/cpu/correlate_lines.hpp"
#include "backends/cpu/correlate_strip.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

bool is_separable(const CorrelationPlan& plan) {
  return plan.method == CorrelationPlan::Method::Separable;
}

/// Vectors lie along rows, so an output too narrow to fill them is computed on its side.
CorrelationPlan oriented(CorrelationPlan plan) {
  if (plan.output.columns >= 8 || plan.output.rows < 32) {
    return plan;
  }
  for (Planes* planes : {&plan.image, &plan.mask, &plan.row_mask, &plan.output}) {
    std::swap(planes->rows, planes->columns);
    std::swap(planes->row_stride, planes->column_stride);
  }
  std::swap(plan.top, plan.left);
  if (is_separable(plan)) {
    std::swap(plan.mask, plan.row_mask);
  }
  return plan;
}

/// What the threads share. Strips are numbered down each panel, then across, then by item.
template <class T>
struct Panels {
  explicit Panels(const CorrelationPlan& work)
      : plan(work),
        mask(packed<T>(plan, plan.mask)),
        row_mask(is_separable(plan) ? packed<T>(plan, plan.row_mask) : std::vector<T>()),
        ring_lines(plan.mask.rows - 1 + strip_rows),
        width(even_width()),
        across(divide_up(plan.output.columns, width)),
        down(divide_up(plan.output.rows, strip_rows)) {}

  int64_t even_width() const {
    constexpr int64_t ring_bytes = 192 * KiB;
    constexpr int64_t widest = 8 * KiB;
    const int64_t bytes = std::clamp<int64_t>(ring_bytes / ring_lines, 256, widest);
    const int64_t count = divide_up(plan.output.columns, bytes / int64_t{sizeof(T)});
    return round_up(divide_up(plan.output.columns, count), per_cache_line<T>);
  }

  const CorrelationPlan& plan;
  std::vector<T> mask;
  std::vector<T> row_mask;
  int64_t ring_lines;
  int64_t width;
  int64_t across;
  int64_t down;
};

/// One thread's buffers.
template <class T>
class Sweep {
 public:
  explicit Sweep(const Panels<T>& panels)
      : panels_(panels),
        plan_(panels.plan),
        // An odd number of cache lines spreads a column over every set.
        stride_((divide_up(panels.width + plan_.mask_columns() - 1, per_cache_line<T>) | 1) *
                per_cache_line<T>),
        ring_(panels.ring_lines * stride_ + overrun),
        column_sums_(is_separable(plan_) ? strip_rows * stride_ + overrun : 0),
        sums_(strip_rows * stride_ + overrun),
        reader_(plan_),
        writer_(plan_) {
    // Twice round, so that a strip's lines are adjacent in it wherever they begin.
    lines_.reserve(static_cast<size_t>(2 * panels.ring_lines));
    for (int64_t i = 0; i < 2 * panels.ring_lines; ++i) {
      lines_.push_back(ring_.data() + i % panels.ring_lines * stride_);
    }
  }

  void run(int64_t begin, int64_t end) {
    while (begin < end) {
      const int64_t panel = begin / panels_.down;
      const int64_t first = begin % panels_.down;
      const int64_t count = std::min(end - begin, panels_.down - first);
      descend(panel / panels_.across, panel % panels_.across * panels_.width, first * strip_rows,
              std::min((first + count) * strip_rows, plan_.output.rows));
      begin += count;
    }
  }

 private:
  static constexpr int64_t overrun = strip_overrun_bytes / sizeof(T);

  void descend(int64_t item, int64_t x, int64_t top, int64_t bottom) {
    const int64_t columns = std::min(panels_.width, plan_.output.columns - x);
    reader_.select_columns(x, columns + plan_.mask_columns() - 1);
    int64_t unread = top;
    for (int64_t y = top; y < bottom; y += strip_rows) {
      const int64_t rows = std::min<int64_t>(strip_rows, bottom - y);
      T* const* lines = lines_.data() + (y - top) % panels_.ring_lines;
      for (; unread < y + rows + plan_.mask.rows - 1; ++unread) {
        reader_.copy(item, unread, lines[unread - y]);
      }
      Strip<T> strip{lines,
                     panels_.mask.data(),
                     plan_.mask.rows,
                     plan_.mask.columns,
                     sums_.data(),
                     stride_,
                     rows,
                     columns};
      for (int i = 0; i < strip_rows; ++i) {
        strip.upcoming[i] = reader_.source(item, unread + i);
        if (strip.upcoming[i] == nullptr) {
          break;
        }
      }
      if (is_separable(plan_)) {
        sum_down_then_across(strip);
      } else {
        sum_products(strip);
      }
      for (int64_t i = 0; i < rows; ++i) {
        writer_.write(item, y + i, x, strip.sums + i * stride_, columns);
      }
    }
  }

  void sum_down_then_across(Strip<T> across) {
    Strip<T> down = across;
    down.sums = column_sums_.data();
    down.columns += plan_.row_mask.columns - 1;
    down.upcoming = {};
    sum_products(down);

    std::array<const T*, strip_rows> lines{};
    for (int i = 0; i < strip_rows; ++i) {
      lines[i] = down.sums + i * stride_;
    }
    across.lines = lines.data();
    across.mask = panels_.row_mask.data();
    across.mask_rows = 1;
    across.mask_columns = plan_.row_mask.columns;
    sum_products(across);
  }

  const Panels<T>& panels_;
  const CorrelationPlan& plan_;
  int64_t stride_;
  Scratch<T> ring_;
  Scratch<T> column_sums_;
  Scratch<T> sums_;
  std::vector<T*> lines_;
  LineReader<T> reader_;
  LineWriter writer_;
};

template <class T>
void sweep_panels(const CorrelationPlan& plan) {
  const Panels<T> panels(plan);
  constexpr int64_t products_per_task = int64_t{1} << 21;
  constexpr int64_t copying = 16;  // costs as much as this many products
  const int64_t products = std::ssize(panels.mask) + std::ssize(panels.row_mask) + copying;
  const int64_t grain = divide_up(products_per_task / (strip_rows * panels.width) + 1, products);
  parallel_for(plan.batch * panels.across * panels.down, grain,
               [&](int64_t begin, int64_t end) { Sweep<T>(panels).run(begin, end); });
}

}  // namespace

void correlate_directly(const CorrelationPlan& plan) {
  const auto sweep = plan.type == DType::F32   ? sweep_panels<float>
                     : plan.type == DType::F64 ? sweep_panels<double>
                                               : sweep_panels<uint64_t>;
  sweep(oriented(plan));
}

double direct_cost(const CorrelationPlan& original) {
  const CorrelationPlan plan = oriented(original);
  const int64_t lanes = 32 / size_of(plan.type);
  const double vectors = static_cast<double>(plan.batch * plan.output.rows) *
                         static_cast<double>(divide_up(plan.output.columns, lanes));
  // Fitted on Zen 3. A strip shares each load among up to seven rows of the mask.
  const int64_t loads =
      plan.output.rows > strip_rows / 2 ? divide_up(plan.mask.rows, 7) : plan.mask.rows;
  return vectors * (3 + 0.17 * static_cast<double>((plan.mask.rows + loads) * plan.mask.columns));
}

}  // namespace skr::cpu
