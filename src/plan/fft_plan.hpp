#pragma once

#include "plan/expression.hpp"

namespace skr {

/// A discrete Fourier transform over some axes of an array, as NumPy's fftn, ifftn, rfftn or
/// irfftn. The other axes are a batch. Nothing is empty.
struct Fourier {
  enum class Kind : uint8_t {
    Forward,
    Inverse,
    /// Along the last of `axes`, only the first n / 2 + 1 frequencies are given.
    RealForward,
    /// It takes those. Once the other axes have been transformed, the imaginary parts of the first,
    /// and of the last if n is even, are ignored.
    RealInverse,
  };

  Kind kind = Kind::Forward;
  /// f32 or f64: the type of the parts.
  DType real = DType::F64;
  /// With the whole length n along each of `axes`.
  Dims shape;
  /// At least one, and no two alike. They ascend, except that the last of a real transform, which
  /// is the halved one, may be any axis.
  Dims axes;
  /// What the plain sums are multiplied by, in either direction.
  double scale = 1;

  bool is_inverse() const { return kind == Kind::Inverse || kind == Kind::RealInverse; }
  bool is_real() const { return kind >= Kind::RealForward; }
  size_t last_axis() const { return static_cast<size_t>(axes.back()); }
  /// Whether the array's last axis is the only one transformed.
  bool is_of_rows() const { return axes.size() == 1 && last_axis() + 1 == shape.size(); }

  /// Of the side that holds the frequencies.
  Dims spectrum_shape() const {
    Dims extents = shape;
    extents[last_axis()] = is_real() ? shape[last_axis()] / 2 + 1 : shape[last_axis()];
    return extents;
  }
  Dims input_shape() const { return is_inverse() ? spectrum_shape() : shape; }
  Dims output_shape() const { return is_inverse() ? shape : spectrum_shape(); }
  DType input_type() const;
  DType output_type() const;
};

/// A transform, with the formulas before and after it if the back end takes them, which it may only
/// for one of rows. Each formula's last axis is the row, and the one or more before it count the
/// rows, though not with the same extents. The bits of the transform depend only on `core`: never
/// on the formulas, the strides or the addresses.
struct FftPlan {
  bool has_producer() const { return !producer.steps.empty(); }
  bool has_consumer() const { return !expression.steps.empty(); }

  Fourier core;
  /// Of the input's type and shape, with any strides: negative, zero or overlapping too. It is
  /// never written.
  Operand input{};
  /// New dense memory of the output's type and shape, which may be used for work on the way.
  std::byte* output = nullptr;
  /// Its step `input_value` is the input, which then has no memory.
  Expression producer{};
  uint16_t input_value = 0;
  /// The consumer. Its Window step is the output, which then has no memory either.
  Expression expression{};
};

}  // namespace skr
