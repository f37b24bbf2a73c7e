#include "ops/order/rank_filter.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "ops/elementwise.hpp"
#include "ops/saturate.hpp"
#include "plan/portable/saturate.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

/// How a pass orders the elements.
struct Ordering {
  bool descends;
  bool nan_is_first;
};

class RankFilter {
 public:
  RankFilter(Backends& backends, const RankFiltering& given)
      : backends_(backends), given_(given), window_(given.footprint, given.image.shape()) {
    require_order("a rank filter", given.image.type());
    if (given.boundary == Boundary::Fill && std::isnan(given.fill) &&
        !is_float(given.image.type()) && !is_inexact(given.type)) {
      fail(SKR_ERROR_ARGUMENT, "the fill of a {} image can't be NaN", name_of(given.image.type()));
    }
  }

  const Neighbourhood& window() const { return window_; }

  /// Rounding keeps the order, so it may come first where only the result's type holds the fill.
  Array first_image() const {
    const Array& image = given_.image;
    const bool holds_fill =
        given_.boundary != Boundary::Fill || is_float(image.type()) ||
        with_real(image.type(), [&]<class T>(T) {
          return static_cast<double>(portable::saturate<T>(given_.fill)) == given_.fill;
        });
    return holds_fill ? image : saturated(backends_, image, real_of(given_.type));
  }

  Array minimum(Array image, const Neighbourhood& window, Ordering ordering) const {
    if (!window.is_box()) {
      return pass(image, window, ordering, 0, window.count());
    }
    for (const Neighbourhood& box : window.flat_boxes(image.shape())) {
      image = pass(image, box, ordering, 0, box.elements());
    }
    return image;
  }

  Array pass(const Array& image, const Neighbourhood& window, Ordering ordering, int64_t rank,
             int64_t count) const {
    check_interrupt();
    OrderPlan plan;
    plan.type = image.type();
    plan.rank = rank;
    plan.count = count;
    plan.frame.boundary = given_.boundary;
    set_coding(plan, ordering);
    constexpr int64_t plenty = int64_t{1} << 40;
    const int64_t effort = plan.rank == 0 && window.is_box() ? 4 : std::min<int64_t>(count, 256);
    const Place place =
        place_op(backends_, {&image, 1}, std::min(image.view.count(), plenty) * effort);
    Source source = narrowed(image.source());
    if (!window.lay_over(source.view, plan)) {
      source = dense(place, image, plan.type).source();
      window.lay_over(source.view, plan);
    }
    Pass pass(place.backend);
    const NodePtr output = make_output(pass, plan.type, image.shape());
    if (output->count > 0) {
      plan.frame.image = read(pass, source);
      plan.frame.output = output->home->data();
      pass.run(plan);
    }
    return Array::of(output, place.by_hand);
  }

 private:
  void set_coding(OrderPlan& plan, Ordering ordering) const {
    const int64_t bits = plan.type == DType::Bool ? 1 : 8 * size_of(plan.type);
    const uint64_t all = ~uint64_t{0} >> (64 - bits);
    const uint64_t sign = is_signed_integer(plan.type) ? uint64_t{1} << (bits - 1) : 0;
    const portable::order::Coding coding{sign ^ (ordering.descends ? all : 0),
                                         ordering.nan_is_first ? 0 : all};
    plan.frame.coding = coding;
    plan.frame.fill = with_real(plan.type, [&]<class T>(T) -> uint64_t {
      const T fill = portable::saturate<T>(given_.fill);
      if constexpr (std::is_floating_point_v<T>) {
        return coding.key_of(fill);
      } else {
        return coding.key_of(static_cast<uint64_t>(fill)) & all;
      }
    });
  }

  Backends& backends_;
  const RankFiltering& given_;
  Neighbourhood window_;
};

}  // namespace

Array percentile_filter(Backends& backends, const RankFiltering& given, double percent) {
  if (!(std::abs(percent) <= 100)) {
    fail(SKR_ERROR_ARGUMENT, "the percentile must be from -100 to 100, not {}", percent);
  }
  const RankFilter filter(backends, given);
  const int64_t count = filter.window().count();
  const double share = static_cast<double>(count) * (percent < 0 ? percent + 100 : percent) / 100;
  const int64_t below = std::min(static_cast<int64_t>(share), count - 1);
  const int64_t rank = std::min(below, count - 1 - below);
  const Ordering ordering{rank != below, rank != below};
  const Array image = filter.first_image();
  return saturated(backends,
                   rank == 0 ? filter.minimum(image, filter.window(), ordering)
                             : filter.pass(image, filter.window(), ordering, rank, count),
                   given.type);
}

Array extreme_filter(Backends& backends, const RankFiltering& given,
                     std::initializer_list<Extreme> steps, int64_t iterations) {
  constexpr int64_t most_iterations = int64_t{1} << 16;
  if (iterations < 1 || iterations > most_iterations) {
    fail(SKR_ERROR_ARGUMENT, "iterations must be from 1 to {}, not {}", most_iterations,
         iterations);
  }
  const RankFilter filter(backends, given);
  Array image = filter.first_image();
  for (const Extreme step : steps) {
    const Neighbourhood window =
        step == Extreme::Dilation ? filter.window().mirrored() : filter.window();
    for (int64_t i = 0; i < iterations; ++i) {
      image = filter.minimum(image, window, {step != Extreme::Minimum, true});
    }
  }
  return saturated(backends, image, given.type);
}

}  // namespace skr
