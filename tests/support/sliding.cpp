#include "support/sliding.hpp"

#include <algorithm>

namespace test {

std::vector<Grid> MaskCase::masks(double least, double most) const {
  const auto weights = [&](const Shape& extents, uint64_t seed) {
    const double scale = is_float(dtype) ? 1 : 100;
    const Doubles values = noise(count_of(extents), seed, least * scale, most * scale);
    return Grid{SKR_F64, extents, {values.begin(), values.end()}}.cast(dtype);
  };
  if (way == Way::Separable) {
    return {weights({shape[0]}, 1), weights({shape[1]}, 2)};
  }
  return {weights(shape, 3)};
}

skr_method MaskCase::method() const {
  return way == Way::Separable ? skr_method{SKR_METHOD_AUTO} : static_cast<skr_method>(way);
}

std::vector<MaskCase> mask_cases(const std::vector<skr_dtype>& dtypes,
                                 const std::vector<Shape>& shapes, const std::vector<Way>& ways) {
  std::vector<MaskCase> cases;
  for (const Way way : ways) {
    for (const Shape& shape : shapes) {
      for (const skr_dtype dtype : dtypes) {
        if (is_float(dtype) || way != Way::Fft) {
          cases.push_back({dtype, shape, way});
        }
      }
    }
  }
  return cases;
}

std::ostream& operator<<(std::ostream& out, const MaskCase& mask) {
  constexpr std::array ways{"auto", "direct", "fft", "separable"};
  return out << ways.at(static_cast<size_t>(mask.way)) << '_' << name_of(mask.dtype) << '_'
             << mask.shape[0] << 'x' << mask.shape[1];
}

Shape Sliding::mask_shape() const {
  return masks.size() == 1 ? masks[0].shape : Shape{masks[0].shape[0], masks[1].shape[0]};
}

Shape Sliding::result_shape() const {
  Shape shape = image.shape;
  for (size_t axis = 0; axis < 2 && mode != SKR_MODE_SAME; ++axis) {
    shape[shape.size() - 2 + axis] += (mask_shape()[axis] - 1) * (mode == SKR_MODE_FULL ? 1 : -1);
  }
  return shape;
}

skr_dtype Sliding::result_type() const {
  for (const skr_dtype dtype : {SKR_F64, SKR_F32}) {
    if (image.dtype == dtype || std::ranges::count(masks, dtype, &Grid::dtype) > 0) {
      return dtype;
    }
  }
  return SKR_I64;
}

Value Sliding::run(skr_array into) const {
  std::vector<Value> weights(masks.size());
  std::ranges::transform(masks, weights.begin(), &Grid::upload);
  return run(image.upload(), weights, into);
}

Value Sliding::run(const Value& pixels, const std::vector<Value>& weights, skr_array into) const {
  const skr_convolve_options options{sizeof options, into, mode, boundary, fill, method, 0};
  return Value::made_by([&](skr_array* out) {
    if (weights.size() == 1) {
      return (flip ? skr_convolve2d : skr_correlate2d)(pixels, weights[0], &options, out);
    }
    return (flip ? skr_convolve2d_separable : skr_correlate2d_separable)(pixels, weights[0],
                                                                         weights[1], &options, out);
  });
}

std::ostream& operator<<(std::ostream& out, const Sliding& sliding) {
  constexpr std::array modes{"full", "same", "valid"};
  constexpr std::array boundaries{"fill", "wrap", "symmetric", "nearest", "mirror"};
  constexpr std::array methods{"auto", "direct", "fft"};
  out << (sliding.flip ? "convolve2d of " : "correlate2d of ") << name_of(sliding.image.dtype)
      << testing::PrintToString(sliding.image.shape);
  for (const Grid& mask : sliding.masks) {
    out << " by " << name_of(mask.dtype) << testing::PrintToString(mask.shape);
  }
  return out << ", mode " << modes.at(sliding.mode) << ", boundary "
             << boundaries.at(sliding.boundary) << ", fill " << sliding.fill << ", method "
             << methods.at(sliding.method);
}

Grid any_image(skr_dtype dtype, const Shape& shape) {
  return is_float(dtype) ? Grid::real(dtype, shape, -1, 1) : Grid::whole(dtype, shape, -999, 999);
}

}  // namespace test
