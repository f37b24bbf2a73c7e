#pragma once

#include <optional>
#include <vector>

#include "graph/array.hpp"
#include "plan/order_plan.hpp"

namespace skr {

/// As skr_footprint.
struct Footprint {
  Dims axes;  ///< from 1 to 3
  std::optional<Dims> sides;
  std::optional<Array> mask;
};

/// A footprint that has been checked against an image, with its axes in the image's order.
class Neighbourhood {
 public:
  Neighbourhood(const Footprint& footprint, const Dims& shape);

  bool is_box() const { return mask_.empty(); }
  int64_t elements() const { return element_count(sides_); }
  /// How many elements count. Throws if that is more than a filter can rank.
  int64_t count() const;
  /// Turned about its output.
  Neighbourhood mirrored() const;
  /// Boxes whose minima, one after another, are this box's, and which suit an OrderPlan.
  std::vector<Neighbourhood> flat_boxes(const Dims& shape) const;

  /// Gives the plan its footprint, and its frame the axes. False if the view has too many that
  /// can't be seen as one, which a dense one never has.
  bool lay_over(const Layout& view, OrderPlan& plan) const;

 private:
  Neighbourhood() = default;
  void read_mask(const Array& mask, const Dims& order);
  void make_cross();

  /// For each axis of the image.
  Dims sides_;
  Dims before_;
  std::vector<uint8_t> mask_;
};

}  // namespace skr
