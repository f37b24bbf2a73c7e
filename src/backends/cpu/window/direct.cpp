// Direct and separable correlation. The output is cut into panels of columns, and a thread sweeps
// down a panel a strip at a time. The lines under the strip are copied into a ring, which applies
// the boundary and keeps a power-of-two row stride from crowding them into a few cache sets.
#include <algorithm>
#include <numeric>

#include "backends/cpu/window/correlate.hpp"
#include "backends/cpu/window/lines.hpp"
#include "backends/cpu/window/strip.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

bool is_separable(const CorrelationPlan& plan) {
  return plan.method == CorrelationPlan::Method::Separable;
}

/// Vectors lie along rows, so an output too narrow to fill them is computed on its side.
bool is_better_turned(const CorrelationPlan& plan) {
  return plan.output.columns < 8 && plan.output.rows >= 32 && plan.channels == 1;
}

CorrelationPlan turned(CorrelationPlan plan) {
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

WindowPlan turned(WindowPlan plan) {
  plan.core = turned(plan.core);
  for (Expression* formula : {&plan.producer, &plan.expression}) {
    if (const size_t rank = formula->shape.size(); rank > 0) {
      Dims order(rank, 0);
      std::iota(order.begin(), order.end(), 0);
      std::swap(order[rank - 2], order[rank - 1]);
      formula->permute(order);
    }
  }
  return plan;
}

/// What the threads share. Strips are numbered down each panel, then across, then by item. The
/// arrays hold Elements, and the sums are made in T.
template <class Element, class T>
struct Panels {
  explicit Panels(const WindowPlan& work)
      : window(work),
        plan(work.core),
        mask(weights_of(plan.mask)),
        row_mask(is_separable(plan) ? weights_of(plan.row_mask) : std::vector<T>()),
        ring_lines(plan.mask.rows - 1 + strip_rows),
        width(even_width()),
        across(divide_up(plan.output.columns, width)),
        down(divide_up(plan.output.rows, strip_rows)) {}

  std::vector<T> weights_of(const Planes& planes) const {
    const std::vector<Element> weights = packed<Element>(plan, planes);
    return {weights.begin(), weights.end()};
  }

  int64_t even_width() const {
    constexpr int64_t ring_bytes = 192 * KiB;
    constexpr int64_t widest = 8 * KiB;
    const int64_t bytes = std::clamp<int64_t>(ring_bytes / ring_lines, 256, widest);
    const int64_t count = divide_up(plan.output.columns, bytes / int64_t{sizeof(T)});
    return round_up(divide_up(plan.output.columns, count), per_cache_line<T>);
  }

  const WindowPlan& window;
  const CorrelationPlan& plan;
  std::vector<T> mask;
  std::vector<T> row_mask;
  int64_t ring_lines;
  int64_t width;
  int64_t across;
  int64_t down;
};

/// One thread's buffers.
template <class Element, class T>
class Sweep {
 public:
  explicit Sweep(const Panels<Element, T>& panels)
      : panels_(panels),
        plan_(panels.plan),
        // An odd number of cache lines spreads a column over every set.
        stride_((divide_up(panels.width + plan_.mask_columns() - 1, per_cache_line<T>) | 1) *
                per_cache_line<T>),
        ring_(panels.ring_lines * stride_ * (takes_steps() ? 2 : 1) + overrun),
        column_sums_(is_separable(plan_) ? strip_rows * stride_ + overrun : 0),
        sums_(strip_rows * stride_ + overrun),
        spare_(takes_steps() ? strip_rows * stride_ + overrun : 0),
        narrowed_(std::is_same_v<Element, T> ? 0 : static_cast<size_t>(panels.width)),
        reader_(panels.window, true),
        writer_(panels.window) {
    // Twice round, so that a strip's lines are adjacent in it wherever they begin.
    lines_.reserve(static_cast<size_t>(2 * panels.ring_lines));
    for (int64_t i = 0; i < 2 * panels.ring_lines; ++i) {
      lines_.push_back(ring_.data() + i % panels.ring_lines * stride_);
      if (takes_steps()) {
        steps_.push_back(lines_.back() + panels.ring_lines * stride_);
      }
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
    writer_.flush();
  }

 private:
  static constexpr int64_t overrun = strip_overrun_bytes / sizeof(T);

  bool takes_steps() const { return plan_.form.kind == SumForm::Steps; }

  void descend(int64_t item, int64_t x, int64_t top, int64_t bottom) {
    const int64_t columns = std::min(panels_.width, plan_.output.columns - x);
    reader_.select_columns(x, columns + plan_.mask_columns() - 1);
    int64_t unread = top;
    for (int64_t y = top; y < bottom; y += strip_rows) {
      check_interrupt();
      const int64_t rows = std::min<int64_t>(strip_rows, bottom - y);
      T* const* lines = lines_.data() + (y - top) % panels_.ring_lines;
      const int64_t first_new = unread - y;
      for (; unread < y + rows + plan_.mask.rows - 1; ++unread) {
        fill_line(item, top, unread, columns + plan_.mask_columns() - 1);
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
        strip.upcoming[i] = reinterpret_cast<const std::byte*>(reader_.source(item, unread + i));
        if (strip.upcoming[i] == nullptr) {
          break;
        }
      }
      if (!is_separable(plan_)) {
        sum_products(strip);
      } else if (takes_steps()) {
        sum_steps(strip, steps_.data() + (lines - lines_.data()), first_new);
      } else {
        sum_down(strip);
        sum_across(strip, column_sums_.data());
      }
      for (int64_t i = 0; i < rows; ++i) {
        writer_.write(item, y + i, x, finished(strip.sums + i * stride_, columns), columns);
      }
    }
  }

  /// Fills the ring's line `y` of a descent from `top`. A boundary repeats rows, which in an image
  /// of few rows are most of the lines.
  void fill_line(int64_t item, int64_t top, int64_t y, int64_t count) {
    const auto line = [&](int64_t at) { return lines_[(at - top) % panels_.ring_lines]; };
    if (plan_.image.rows < 4 * plan_.mask.rows && count > 8 * panels_.ring_lines) {
      for (int64_t twin = y - 1; twin >= top && twin > y - panels_.ring_lines; --twin) {
        if (reader_.folded_row(twin) == reader_.folded_row(y)) {
          std::copy_n(line(twin), count, line(y));
          return;
        }
      }
    }
    reader_.copy(item, y, line(y));
  }

  void sum_down(Strip<T> strip) {
    strip.sums = column_sums_.data();
    strip.columns += plan_.mask_columns() - 1;
    strip.upcoming = {};
    sum_products(strip);
  }

  /// Reads the lines that follow `first`, and leaves out the last `unused` weights.
  void sum_across(Strip<T> strip, const T* first, int64_t unused = 0) {
    std::array<const T*, strip_rows> lines{};
    for (int i = 0; i < strip_rows; ++i) {
      lines[i] = first + i * stride_;
    }
    strip.lines = lines.data();
    strip.mask = panels_.row_mask.data();
    strip.mask_rows = 1;
    strip.spacing = plan_.channels;
    strip.mask_columns = plan_.row_mask.columns - unused;
    sum_products(strip);
  }

  /// SumForm::Steps. The steps that lead to the lines before `first_new` are in their ring already.
  void sum_steps(const Strip<T>& strip, T* const* steps, int64_t first_new) {
    if constexpr (std::is_floating_point_v<T>) {
      const LineLoops<T> loops = line_loops<T>();
      const int64_t read = strip.columns + plan_.mask_columns() - 1;
      for (int64_t i = std::max<int64_t>(first_new, 1); i < strip.rows + strip.mask_rows - 1; ++i) {
        loops.subtract(strip.lines[i], strip.lines[i - 1], steps[i - 1], read);
      }
      Strip<T> down = strip;
      down.lines = steps;
      --down.mask_rows;
      sum_down(down);
      for (int64_t i = 0; i < strip.rows; ++i) {
        T* line = column_sums_.data() + i * stride_;
        loops.add(strip.lines[i + strip.mask_rows / 2], line, read);
        loops.subtract(line + plan_.channels, line, spare_.data() + i * stride_,
                       read - plan_.channels);
      }
      sum_across(strip, spare_.data(), 1);
      for (int64_t i = 0; i < strip.rows; ++i) {
        loops.add(column_sums_.data() + i * stride_ + plan_.mask_columns() / 2,
                  strip.sums + i * stride_, strip.columns);
      }
    }
  }

  const Element* finished(T* sums, int64_t count) {
    if constexpr (std::is_floating_point_v<T>) {
      if (plan_.form.divisor != 1) {
        line_loops<T>().divide(sums, static_cast<T>(plan_.form.divisor), count);
      }
    }
    if constexpr (std::is_same_v<Element, T>) {
      return sums;
    } else {
      std::copy_n(sums, count, narrowed_.begin());
      return narrowed_.data();
    }
  }

  const Panels<Element, T>& panels_;
  const CorrelationPlan& plan_;
  int64_t stride_;
  Scratch<T> ring_;
  Scratch<T> column_sums_;
  Scratch<T> sums_;
  Scratch<T> spare_;
  std::vector<Element> narrowed_;
  std::vector<T*> lines_;
  std::vector<T*> steps_;  ///< a second ring, of the steps from each line to the next
  LineReader<Element> reader_;
  LineWriter writer_;
};

template <class Element, class T = Element>
void sweep_panels(const WindowPlan& window) {
  const Panels<Element, T> panels(window);
  constexpr int64_t products_per_task = int64_t{1} << 21;
  constexpr int64_t copying = 16;  // costs as much as this many products
  const int64_t products = std::ssize(panels.mask) + std::ssize(panels.row_mask) + copying +
                           4 * (window.producer.cost() + window.expression.cost());
  const int64_t grain = divide_up(products_per_task / (strip_rows * panels.width) + 1, products);
  parallel_for(window.core.batch * panels.across * panels.down, grain,
               [&](int64_t begin, int64_t end) { Sweep<Element, T>(panels).run(begin, end); });
}

}  // namespace

void correlate_directly(const WindowPlan& window) {
  const CorrelationPlan& plan = window.core;
  const auto sweep = plan.form.kind == SumForm::WideMean ? sweep_panels<float, double>
                     : plan.type == DType::I64
                         ? sweep_panels<uint64_t>
                         : with_float(plan.type, []<class T>(T) { return &sweep_panels<T>; });
  is_better_turned(plan) ? sweep(turned(window)) : sweep(window);
}

double direct_cost(const CorrelationPlan& original) {
  const CorrelationPlan plan = is_better_turned(original) ? turned(original) : original;
  const int64_t lanes = 32 / size_of(plan.type);
  const double vectors = static_cast<double>(plan.batch * plan.output.rows) *
                         static_cast<double>(divide_up(plan.output.columns, lanes));
  // Fitted on Zen 3. A strip shares each load among up to seven rows of the mask.
  const int64_t loads =
      plan.output.rows > strip_rows / 2 ? divide_up(plan.mask.rows, 7) : plan.mask.rows;
  return vectors * (3 + 0.17 * static_cast<double>((plan.mask.rows + loads) * plan.mask.columns));
}

}  // namespace skr::cpu
