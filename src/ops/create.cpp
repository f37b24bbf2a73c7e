#include "ops/create.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "base/error.hpp"
#include "ops/formula.hpp"

namespace skr {
namespace {

Array random_bits(Backends& backends, const Place& place, const Dims& shape, Draw draw) {
  const Formula<uint64_t> words(backends);
  return words(Op::random_bits, draw.seed,
               words(Op::add, positions(place, Layout::dense(shape)), draw.skip));
}

/// The top bits, as many as Real holds, as a fraction in [0, 1).
template <class Real>
Array fraction(Backends& backends, const Array& bits) {
  constexpr int digits = std::numeric_limits<Real>::digits;
  const Array top = Formula<uint64_t>(backends)(Op::shift_right, bits, 64 - digits);
  return Formula<Real>(backends)(Op::multiply, copy_as(backends, top, DType::I64),
                                 std::ldexp(1.0, -digits));
}

/// The parts have keys of their own, so that an element uses one counter.
template <class Make>
Array random_parts(Backends& backends, const Place& place, DType type, const Dims& shape, Draw draw,
                   const Make& make) {
  const DType real = real_of(type);
  return apply(backends, Op::complex, real,
               {make(backends, place, real, shape, draw),
                make(backends, place, real, shape, {draw.seed ^ 0x9e3779b97f4a7c15, draw.skip})});
}

}  // namespace

Array positions(const Place& place, const Layout& view) {
  auto counter = std::make_shared<Node>(Node::Kind::Counter, place.backend, DType::I64, Dims());
  return {std::make_shared<Storage>(std::move(counter), place.by_hand), view};
}

Array sequence(Backends& backends, const Place& place, DType type, const Dims& shape,
               const void* start, const void* step) {
  if (is_complex(type)) {
    const DType real = real_of(type);
    const auto part = [&](int64_t offset) {
      return sequence(backends, place, real, shape, static_cast<const std::byte*>(start) + offset,
                      static_cast<const std::byte*>(step) + offset);
    };
    return apply(backends, Op::complex, real, {part(0), part(size_of(real))});
  }
  const Place anywhere{backends.host(), false};
  const DType working = is_float(type) ? DType::F64 : DType::I64;
  const auto is = [&](const void* number, int whole) {
    return with_real(type, [&]<class T>(T) {
      const auto bytes = std::bit_cast<std::array<std::byte, sizeof(T)>>(static_cast<T>(whole));
      return std::memcmp(number, bytes.data(), bytes.size()) == 0;
    });
  };
  Array values = positions(place, Layout::dense(shape));
  if (!is(step, 1)) {
    values = apply(backends, Op::multiply, working, {values, full(anywhere, type, {}, step)});
  }
  if (!is(step, 1) || !is(start, 0)) {
    values = apply(backends, Op::add, working, {full(anywhere, type, {}, start), values});
  }
  return copy_to(place, values, type);
}

Array linspace(Backends& backends, const Place& place, DType type, double first, double last,
               int64_t count) {
  const Formula<double> reals(backends);
  const Array i = positions(place, Layout::dense({count}));
  const auto is = [&](int64_t index) { return Formula<int64_t>(backends)(Op::equal, i, index); };
  // Halving keeps the distance between the ends finite.
  const double scale = std::isinf(last - first) ? 2 : 1;
  const double step =
      (last / scale - first / scale) / static_cast<double>(std::max<int64_t>(count - 1, 1));
  const Array between =
      reals(Op::multiply, reals(Op::add, reals(Op::multiply, i, step), first / scale), scale);
  return copy_to(place,
                 reals(Op::select, is(0), first, reals(Op::select, is(count - 1), last, between)),
                 type);
}

Array eye(Backends& backends, const Place& place, DType type, const Dims& shape, int64_t offset) {
  const Array column_less_row = positions(place, {shape, {-1, 1}, 0});
  return copy_to(place, Formula<int64_t>(backends)(Op::equal, column_less_row, offset), type);
}

Array uniform(Backends& backends, const Place& place, DType type, const Dims& shape, Draw draw) {
  if (is_complex(type)) {
    return random_parts(backends, place, type, shape, draw, uniform);
  }
  const Array bits = random_bits(backends, place, shape, draw);
  switch (type) {
    case DType::F32: return fraction<float>(backends, bits);
    case DType::F64: return fraction<double>(backends, bits);
    case DType::Bool:
      return copy_to(place, Formula<uint64_t>(backends)(Op::bit_and, bits, 1), type);
    default: return copy_to(place, bits, type);
  }
}

Array normal(Backends& backends, const Place& place, DType type, const Dims& shape, Draw draw) {
  if (is_complex(type)) {
    return random_parts(backends, place, type, shape, draw, normal);
  }
  if (!is_float(type)) {
    fail(SKR_ERROR_TYPE, "normal random numbers must be floats, not {}", name_of(type));
  }
  // Box and Muller's transform. The angle has a key of its own, so that an element uses one
  // counter.
  const Formula<double> reals(backends);
  const Array u = uniform(backends, place, DType::F64, shape, draw);
  const Array v =
      uniform(backends, place, DType::F64, shape, {draw.seed ^ 0x5851f42d4c957f2d, draw.skip});
  const Array radius =
      reals(Op::sqrt, reals(Op::multiply, reals(Op::log, reals(Op::subtract, 1, u)), -2));
  const Array cosine = reals(Op::cos, reals(Op::multiply, v, 2 * std::numbers::pi));
  return copy_to(place, reals(Op::multiply, radius, cosine), type);
}

}  // namespace skr
