#pragma once

#include <array>
#include <optional>
#include <string>

#include "plan/portable/interpolation.hpp"

namespace skr {

/// Reads a dense image between its elements. Nothing is empty.
struct ResamplePlan {
  enum class Kind : uint8_t {
    /// Along one axis, by `stretch`. Beyond the edges, even a fill is weighed like any element.
    Stretch,
    /// By the matrix and the offset.
    Affine,
    /// At `coordinates` plus the offset. The first of the outputs counts the points.
    Points,
  };

  Kind kind = Kind::Affine;
  int rank = 2;
  int taps = 2;
  portable::Resampling work{};
  portable::Stretch stretch{};
  /// f32 or f64.
  DType working = DType::F32;
  /// Any real type for a stretch. Otherwise see reads_as_it_is.
  DType input_type = DType::F32;
  const std::byte* input = nullptr;
  DType output_type = DType::F32;
  std::byte* output = nullptr;
  /// f32 or f64.
  DType coordinate_type = DType::F64;
  std::array<const std::byte*, 3> coordinates{};

  /// The outputs of one channel of one image.
  int64_t points() const { return work.outputs[0] * work.outputs[1] * work.outputs[2]; }
};

/// Whether a warp takes an input of this type.
constexpr bool reads_as_it_is(DType type, DType working, int taps) {
  return type == working || (taps < 4 && working == DType::F32 &&
                             (type == DType::U8 || type == DType::U16 || type == DType::I16));
}

/// The largest tiles, of at most 2^`side_bits` a side, whose boxes have at most `capacity` elements
/// with one more in each row. Nothing if the plan can't be tiled, or would copy far more than it
/// reads.
std::optional<portable::WarpTiles> tiles_of(const ResamplePlan& plan, int side_bits,
                                            int64_t capacity);

std::string summary(const ResamplePlan& plan);

}  // namespace skr
