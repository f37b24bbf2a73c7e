// Batches of matrices as both back ends read and write them, and what each does with the factors
// that its library gives it.
#pragma once

#include <math.h>

#include "plan/portable/complex.hpp"
#include "plan/portable/numbers.hpp"

namespace skr::portable::linalg {

template <class T>
using Real = Choose<same<T, f32> || same<T, cf32>, f32, f64>;
template <class T>
using Wide = Choose<is_real<T>, f64, cf64>;

template <class T>
inline f64 re(T x) {
  if constexpr (is_real<T>) {
    return x;
  } else {
    return x.re;
  }
}

template <class T>
inline f64 im(T x) {
  if constexpr (is_real<T>) {
    return 0;
  } else {
    return x.im;
  }
}

/// A real T drops the imaginary part.
template <class T>
inline T number(f64 real, f64 imaginary = 0) {
  if constexpr (is_real<T>) {
    return T(real);
  } else {
    return {Real<T>(real), Real<T>(imaginary)};
  }
}

template <class T>
inline T conjugate(T x) {
  if constexpr (is_real<T>) {
    return x;
  } else {
    return {x.re, -x.im};
  }
}

/// Within a factor of the root of 2 of the magnitude. LAPACK picks its pivots by it too.
template <class T>
inline f64 rough_size(T x) {
  return is_real<T> ? fabs(re(x)) : fabs(re(x)) + fabs(im(x));
}

template <class T>
inline f64 squared_size(T x) {
  return is_real<T> ? re(x) * re(x) : re(x) * re(x) + im(x) * im(x);
}

inline f64 greater_of(f64 a, f64 b) { return a > b ? a : b; }

template <class T>
inline f64 greater_part(T x) {
  return is_real<T> ? fabs(re(x)) : greater_of(fabs(re(x)), fabs(im(x)));
}

template <class T>
inline bool is_finite(T x) {
  return (fabs(re(x)) < largest<f64>()) & (fabs(im(x)) < largest<f64>());
}

/// The exponent of a size, kept to where two_to can make both it and its negative.
inline i32 exponent_of(f64 size) {
  const i32 exponent = i32(same_bits<u64>(size) >> 52) - 1023;
  return exponent < -1022 ? -1022 : exponent > 1022 ? 1022 : exponent;
}

inline f64 two_to(i32 exponent) { return same_bits<f64>(u64(exponent + 1023) << 52); }

/// What matrix a view's memory stands for. No form reads more than it needs.
enum class Form : u8 {
  Absent,
  Whole,
  Symmetric,  ///< these two by the lower triangle
  Hermitian,
  Lower,
  Upper,
  UnitLower,
  UnitUpper,
  Identity
};

/// Strides count elements. A result's form is Whole, or Absent if it isn't wanted.
struct Matrices {
  void* data = nullptr;
  i64 batch_stride = 0;
  i64 row_stride = 0;
  i64 column_stride = 0;
  Form form = Form::Absent;
  bool conjugates = false;

  bool exists() const { return form != Form::Absent; }

  template <class T>
  T& at(i64 item, i64 i, i64 j) const {
    return static_cast<T*>(data)[item * batch_stride + i * row_stride + j * column_stride];
  }

  template <class T>
  T get(i64 item, i64 i, i64 j) const {
    const auto stored = [&](i64 row, i64 column) {
      const T x = at<T>(item, row, column);
      return conjugates ? conjugate(x) : x;
    };
    switch (form) {
      case Form::Whole: return stored(i, j);
      case Form::Symmetric: return i >= j ? stored(i, j) : stored(j, i);
      case Form::Hermitian:
        return i == j  ? number<T>(re(stored(i, i)))
               : i > j ? stored(i, j)
                       : conjugate(stored(j, i));
      case Form::Lower: return i >= j ? stored(i, j) : T{};
      case Form::Upper: return i <= j ? stored(i, j) : T{};
      case Form::UnitLower: return i > j ? stored(i, j) : number<T>(i == j ? 1 : 0);
      case Form::UnitUpper: return i < j ? stored(i, j) : number<T>(i == j ? 1 : 0);
      default: return number<T>(i == j ? 1 : 0);
    }
  }

  template <class T, class From>
  void set(i64 item, i64 i, i64 j, From value) const {
    at<T>(item, i, j) = cast<T>(conjugates ? conjugate(value) : value);
  }

  bool is_upper() const { return form == Form::Upper || form == Form::UnitUpper; }
  bool has_unit_diagonal() const { return form == Form::UnitLower || form == Form::UnitUpper; }

  Matrices as(Form other) const {
    return {data, batch_stride, row_stride, column_stride, other, conjugates};
  }

  /// Dense and column-major, as the libraries have them.
  static Matrices of_columns(void* first, i64 rows, i64 columns) {
    return {first, rows * columns, 1, rows, Form::Whole, false};
  }
};

/// The operands and results of one routine. plan/linalg_plan.hpp says what they are for each.
struct Problem {
  i64 batch = 0;
  i64 rows = 0;
  i64 columns = 0;
  i64 width = 0;
  Matrices a;
  Matrices b;
  Matrices results[3];

  i64 steps() const { return rows < columns ? rows : columns; }
};

enum class Cause : u8 { NotFinite, Overflow, Singular, Indefinite, NoConvergence, None = 7 };

/// A matrix of the batch and its cause, such that the least is the one to report.
inline u64 fault_of(i64 item, Cause cause) { return u64(item) << 3 | u64(cause); }
constexpr u64 no_fault = ~u64(0);

/// A pivot under this share of the terms that cancelled in it is nothing but their rounding.
constexpr f64 lost_share = 0x1p-52;

/// `noise` is lost_share of those terms.
template <class T>
inline Cause judge_pivot(T pivot, f64 noise) {
  return !is_finite(pivot)           ? Cause::Overflow
         : rough_size(pivot) > noise ? Cause::None
                                     : Cause::Singular;
}

/// The noise in pivot k of LAPACK's factors, from every `step`th term.
template <class T>
inline f64 noise_in_pivot(const Matrices& lu, i64 item, i64 k, i64 first, i64 step) {
  f64 noise = 0;
  for (i64 j = first; j < k; j += step) {
    noise += lost_share * rough_size(lu.at<T>(item, k, j)) * rough_size(lu.at<T>(item, j, k));
  }
  return noise;
}

/// Where LAPACK's exchanges, which count from 1, leave a row.
inline i64 place_of_row(i64 row, const i32* pivots, i64 steps) {
  for (i64 k = 0; k < steps && k <= row; ++k) {
    const i64 other = pivots[k] - 1;
    row = row == k ? other : row == other ? k : row;
  }
  return row;
}

/// A product of pivots with its exponent kept apart, so that it overflows only if its value does.
template <class T>
class Determinant {
 public:
  void multiply(Wide<T> pivot, bool was_exchanged) {
    product_ = normalised(product_ * normalised(was_exchanged ? -pivot : pivot));
  }

  void spoil() { product_ = number<Wide<T>>(not_a_number<f64>(), not_a_number<f64>()); }

  void store(const Problem& problem, i64 item) const {
    const f64 size = sqrt(squared_size(product_));
    if (problem.results[0].exists()) {
      const i32 exponent = i32(exponent_ < -9999 ? -9999 : exponent_ > 9999 ? 9999 : exponent_);
      const auto value =
          number<Wide<T>>(ldexp(re(product_), exponent), ldexp(im(product_), exponent));
      problem.results[0].set<T>(item, 0, 0, size == 0 ? Wide<T>{} : value);
    } else {
      constexpr f64 log_of_two = 0.693147180559945309417;
      problem.results[1].set<T>(item, 0, 0, size == 0 ? Wide<T>{} : product_ / size);
      // A size just under 1 is nearly 2 halved, and their logarithms would cancel.
      const i32 halved = size > 1.5 ? 1 : 0;
      problem.results[2].set<Real<T>>(
          item, 0, 0, log(size * two_to(-halved)) + f64(exponent_ + halved) * log_of_two);
    }
  }

  /// All of it, from LAPACK's factors.
  static void store(const Problem& problem, i64 item, const Matrices& lu, const i32* pivots,
                    bool was_finite) {
    Determinant determinant;
    for (i64 k = 0; k < (was_finite ? problem.rows : 0); ++k) {
      determinant.multiply(cast<Wide<T>>(lu.at<T>(item, k, k)), pivots[k] != k + 1);
    }
    if (!was_finite) {
      determinant.spoil();
    }
    determinant.store(problem, item);
  }

 private:
  Wide<T> normalised(Wide<T> x) {
    const i32 exponent = exponent_of(greater_part(x));
    exponent_ += exponent;
    return x * two_to(-exponent);
  }

  Wide<T> product_ = number<Wide<T>>(1);
  i64 exponent_ = 0;
};

/// LAPACK's reflector I - tau v v^H, which leaves a column with only a real `top`. The first
/// element of v is 1, and isn't stored.
template <class W>
class Reflector {
 public:
  /// What brings a column to about 1. `below` is the greatest part of an element after the first.
  static f64 scale_for(W first, f64 below) {
    return two_to(-exponent_of(greater_of(below, greater_part(first))));
  }

  /// `squares` is the sum over those elements, once scaled.
  Reflector(W first, f64 scale, f64 squares, bool is_zero_below) : top(first), scale_(scale) {
    if (!is_zero_below || im(first) != 0) {
      const f64 beta = -copysign(sqrt(squares + squared_size(first * scale)), re(first));
      const W lead = first * scale - number<W>(beta);
      top = number<W>(beta / scale);
      tau = -lead / beta;
      inverse_ = conjugate(lead) / squared_size(lead);
    }
  }

  /// Of v, for an element of the column.
  W element_for(W x) const { return x * scale_ * inverse_; }

  W top;
  W tau{};

 private:
  f64 scale_;
  W inverse_{};
};

/// An element of a real matrix's eigenvectors. LAPACK keeps a conjugate pair as its two parts.
template <class T>
inline cf64 unpacked(const Matrices& vectors, i64 item, i64 i, i64 j, f64 imaginary_of_value) {
  const auto at = [&](i64 column) { return f64(vectors.at<T>(item, i, column)); };
  return imaginary_of_value > 0   ? cf64{at(j), at(j + 1)}
         : imaginary_of_value < 0 ? cf64{at(j - 1), -at(j)}
                                  : cf64{at(j), 0};
}

}  // namespace skr::portable::linalg
