// Solves Poisson's equation in a cube whose faces are held at zero, by conjugate gradients.
#include <cmath>
#include <iostream>
#include <skerry/skerry.hpp>
#include <utility>

namespace {

using skerry::Array;
using skerry::Slice;

constexpr int n = 100;
constexpr double tolerance = 1e-5;

/// Six times each inner cell, less its six neighbours.
Array laplacian(const Array& u) {
  const Slice lo = Slice::range(0, n);
  const Slice in = Slice::range(1, n + 1);
  const Slice hi = Slice::from(2);
  return 6 * u(in, in, in) - u(lo, in, in) - u(hi, in, in) - u(in, lo, in) - u(in, hi, in) -
         u(in, in, lo) - u(in, in, hi);
}

}  // namespace

int main() try {
  const Array source = skerry::full({n, n, n}, 1.0);
  const Array framed = pad(source, 1);  // the search direction, with its faces
  const Slice in = Slice::range(1, n + 1);
  Array p = framed(in, in, in);
  Array r = source;
  Array x = 0 * source;
  auto squares = sum(r * r).item<double>();
  int steps = 0;
  for (; std::sqrt(squares) > tolerance; ++steps) {
    const Array q = laplacian(framed).eval_later();
    const double alpha = squares / sum(p * q).item<double>();
    x = (x + alpha * p).eval_later();
    r = (r - alpha * q).eval_later();
    const double old = std::exchange(squares, sum(r * r).item<double>());
    p.assign(r + squares / old * p);
  }
  std::cout << "the peak is " << amax(x) << " after " << steps << " steps\n";
  return amax(abs(laplacian(pad(x, 1)) - source)) < tolerance ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
