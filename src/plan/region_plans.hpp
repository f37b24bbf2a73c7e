#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "base/dtype.hpp"

/// Work on the regions of a picture or a volume. All operands are dense, and none is empty.
namespace skr {

/// An array of fewer than three axes has extents of 1 in front.
struct Volume {
  int64_t planes = 1;
  int64_t rows = 1;
  int64_t columns = 1;

  int64_t count() const { return planes * rows * columns; }
};

/// The most elements that a LabelPlan or a MeasurePlan takes, and so the greatest label.
constexpr int64_t most_labelled = INT32_MAX;

/// Numbers the connected parts of a mask from 1, in the row-major order of their first elements.
struct LabelPlan {
  Volume volume;
  /// Any byte but 0 is true.
  const std::byte* mask = nullptr;
  /// Along how many axes at once two neighbours may differ.
  int64_t connectivity = 1;
  /// The output is then the mask, as bools, with those parts of its complement that touch no edge.
  /// An axis of extent 1 has no edges.
  bool fills_holes = false;
  std::byte* output = nullptr;  ///< i32
  std::byte* count = nullptr;   ///< one i64, unless it fills holes
};

/// The distance from each element to the nearest zero byte of a mask, or infinity if it has none.
struct DistancePlan {
  /// Only the last axes may have extent 1, and none reaches 2^31.
  Volume volume;
  const std::byte* mask = nullptr;
  /// The square of a step along each axis, in `unit`s.
  std::array<double, 3> weights{1, 1, 1};
  double unit = 1;
  DType type = DType::F64;  ///< or f32
  std::byte* output = nullptr;

  /// Whether every squared distance is a whole number below portable::beyond<i32>().
  bool has_whole_squares() const;
};

enum class Measure : uint8_t { Area, Sum, Mean, Minimum, Maximum, Centroid, Box };

/// One measure of each of the labels from 1 to `count`, as plan/portable/measures.hpp defines it.
/// They all work in integers, so that no order of the elements changes a bit.
struct MeasurePlan {
  Measure measure = Measure::Area;  ///< any but Mean
  Volume volume;
  int64_t rank = 2;
  const std::byte* labels = nullptr;  ///< i32
  int64_t count = 0;
  /// Of the values: an integer type for a sum, or any number type for an extreme.
  DType type = DType::U8;
  const std::byte* values = nullptr;
  std::byte* output = nullptr;
};

std::string summary(const LabelPlan& plan);
std::string summary(const DistancePlan& plan);
std::string summary(const MeasurePlan& plan);

}  // namespace skr
