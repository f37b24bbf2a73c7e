// The running state of each reduction. A new one is empty, and each has:
//
//   add(x, index)    takes in an element; the indices that one accumulator sees must increase
//   merge(other)     takes in another's elements
//   finish(divisor)  the result
//   fields(visit)    calls visit(number, field) on each field, so that they can be stored apart
#pragma once

#include "plan/portable/complex.hpp"
#include "plan/portable/op_bodies.hpp"

namespace skr::portable {

/// The type that sums and products are kept in.
template <class T>
using Total = Choose<is_real<T>, f64, Wrapping<T>>;

template <class T>
struct Sum {
  Total<T> total = 0;

  void add(T x, i64 /*index*/) { total += Total<T>(x); }
  void merge(const Sum& other) { total += other.total; }
  Total<T> value() const { return total; }
  T finish(f64 /*divisor*/) const { return T(total); }
  template <class Visit>
  void fields(Visit visit) {
    visit(0, total);
  }
};

/// Keeps each addition's rounding error (Knuth's two-sum), which doubles the precision.
template <>
struct Sum<f64> {
  f64 total = 0;
  f64 error = 0;

  void add(f64 x, i64 /*index*/) {
    const f64 sum = total + x;
    const f64 taken = sum - total;
    error += (total - (sum - taken)) + (x - taken);
    total = sum;
  }
  void merge(const Sum& other) {
    error += other.error;
    add(other.total, 0);
  }
  /// The error is NaN once anything has been infinite.
  f64 value() const { return error == error ? total + error : total; }
  f64 finish(f64 /*divisor*/) const { return value(); }
  template <class Visit>
  void fields(Visit visit) {
    visit(0, total);
    visit(1, error);
  }
};

template <class T>
struct Sum<Complex<T>> {
  Sum<T> re;
  Sum<T> im;

  void add(Complex<T> x, i64 index) {
    re.add(x.re, index);
    im.add(x.im, index);
  }
  void merge(const Sum& other) {
    re.merge(other.re);
    im.merge(other.im);
  }
  cf64 value() const { return {re.value(), im.value()}; }
  Complex<T> finish(f64 /*divisor*/) const { return cast<Complex<T>>(value()); }
  template <class Visit>
  void fields(Visit visit) {
    visit(0, re.total);
    visit(1, im.total);
    if constexpr (same<T, f64>) {
      visit(2, re.error);
      visit(3, im.error);
    }
  }
};

template <class T>
struct Mean : Sum<T> {
  T finish(f64 divisor) const { return cast<T>(this->value() / divisor); }
};

template <class T>
struct Product {
  Total<T> total = 1;

  void add(T x, i64 /*index*/) { total *= Total<T>(x); }
  void merge(const Product& other) { total *= other.total; }
  T finish(f64 /*divisor*/) const { return T(total); }
  template <class Visit>
  void fields(Visit visit) {
    visit(0, total);
  }
};

/// It tells an empty product from 1, which times an infinity would leave NaN in the other part.
template <class T>
struct Product<Complex<T>> {
  f64 re = 1;
  f64 im = 0;
  i64 is_empty = 1;

  void take(cf64 x) {
    const cf64 product = cf64{re, im} * x;
    re = is_empty != 0 ? x.re : product.re;
    im = is_empty != 0 ? x.im : product.im;
    is_empty = 0;
  }
  void add(Complex<T> x, i64 /*index*/) { take(cast<cf64>(x)); }
  void merge(const Product& other) {
    if (other.is_empty == 0) {
      take({other.re, other.im});
    }
  }
  Complex<T> finish(f64 /*divisor*/) const { return {T(re), T(im)}; }
  template <class Visit>
  void fields(Visit visit) {
    visit(0, re);
    visit(1, im);
    visit(2, is_empty);
  }
};

/// One pass, with sums taken about a centre so that a large mean doesn't cancel them away. The
/// centre is the first element, and each merge moves it to the mean.
template <class T>
struct Variance {
  f64 count = 0;
  f64 centre = 0;
  f64 sum = 0;
  f64 squares = 0;

  void add(T x, i64 /*index*/) {
    centre = count == 0 ? f64(x) : centre;
    const f64 away = f64(x) - centre;
    count += 1;
    sum += away;
    squares += away * away;
  }
  void move_centre(f64 to) {
    const f64 shift = count == 0 ? 0 : centre - to;
    squares += shift * (2 * sum + count * shift);
    sum += count * shift;
    centre = to;
  }
  void merge(Variance other) {
    centre = count == 0 ? other.centre : centre;
    const f64 both = count + other.count;
    const f64 offset = sum + other.sum + other.count * (other.centre - centre);
    const f64 mean = centre + offset / (both == 0 ? 1 : both);
    move_centre(mean);
    other.move_centre(mean);
    count = both;
    sum += other.sum;
    squares += other.squares;
  }
  f64 value(f64 divisor) const {
    const f64 spread = squares - sum * (sum / count);
    // Squares that overflowed leave NaN, where an infinite element leaves it in the sum too.
    const bool overflowed = !op_isfinite(squares) && op_isfinite(sum);
    return (overflowed ? largest<f64>() : spread < 0 ? 0 : spread) / divisor;
  }
  T finish(f64 divisor) const { return T(value(divisor)); }
  template <class Visit>
  void fields(Visit visit) {
    visit(0, count);
    visit(1, centre);
    visit(2, sum);
    visit(3, squares);
  }
};

template <class T>
struct Stddev : Variance<T> {
  T finish(f64 divisor) const { return T(sqrt(this->value(divisor))); }
};

/// The least or the greatest element. NaN beats every number, or else loses to every number.
template <class T, bool least, bool nan_wins>
struct Extreme {
  T best = is_real<T> && !nan_wins ? not_a_number<T>() : least ? largest<T>() : smallest<T>();

  /// Not `&&` and `||`, whose branches would keep loops from being vectorised.
  static bool beats(T a, T b) {
    const bool further = least ? a < b : a > b;
    return further | (nan_wins ? op_isnan(a) & !op_isnan(b) : !op_isnan(a) & op_isnan(b));
  }

  void add(T x, i64 /*index*/) { best = beats(x, best) ? x : best; }
  void merge(const Extreme& other) { add(other.best, 0); }
  T finish(f64 /*divisor*/) const { return best; }
  template <class Visit>
  void fields(Visit visit) {
    visit(0, best);
  }
};

/// Where that element first occurs.
template <class T, bool least, bool nan_wins>
struct ArgExtreme {
  using Order = Extreme<T, least, nan_wins>;
  static constexpr i64 nowhere = 0x7fffffffffffffff;

  T best = Order().best;
  i64 where = nowhere;

  void take(bool wanted, T x, i64 index) {
    best = wanted ? x : best;
    where = wanted ? index : where;
  }
  void add(T x, i64 index) { take(Order::beats(x, best) | (where == nowhere), x, index); }
  void merge(const ArgExtreme& other) {
    take(Order::beats(other.best, best) || (!Order::beats(best, other.best) && other.where < where),
         other.best, other.where);
  }
  i64 finish(f64 /*divisor*/) const { return where; }
  template <class Visit>
  void fields(Visit visit) {
    visit(0, best);
    visit(1, where);
  }
};

template <class T>
using Min = Extreme<T, true, true>;
template <class T>
using Max = Extreme<T, false, true>;
template <class T>
using FMin = Extreme<T, true, !is_real<T>>;
template <class T>
using FMax = Extreme<T, false, !is_real<T>>;
template <class T>
using ArgMin = ArgExtreme<T, true, true>;
template <class T>
using ArgMax = ArgExtreme<T, false, true>;
template <class T>
using ArgFMin = ArgExtreme<T, true, !is_real<T>>;
template <class T>
using ArgFMax = ArgExtreme<T, false, !is_real<T>>;

}  // namespace skr::portable
