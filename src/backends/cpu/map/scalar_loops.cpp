// Integer operations that one operand's being a scalar makes much quicker, compiled once for each
// SIMD target. They give the bits of the portable bodies.
#include <bit>

#include "backends/cpu/map/loops.hpp"
#include "backends/cpu/simd_targets.hpp"
#include "plan/portable/op_bodies.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/map/scalar_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

__extension__ using U128 = unsigned __int128;

/// Divides by multiplying (Granlund and Montgomery, 1994). The divisor is at least 2.
template <class U>
class Reciprocal {
 public:
  explicit Reciprocal(U divisor)
      : shift_(static_cast<int>(std::bit_width(U(divisor - 1))) - 1),
        factor_(U((((Twice{2} << shift_) - divisor) << bits) / divisor + 1)) {}

  U quotient(U n) const {
    const auto high = U(Twice{n} * factor_ >> bits);
    const auto sum = U(U(U(n - high) >> 1) + high);
    // No vector instruction shifts narrow lanes by a variable in a form that compilers find.
    return bits > 16 ? U(sum >> shift_) : shift_ == 0 ? sum : U(Twice{sum} * scale_ >> bits);
  }

 private:
  static constexpr int bits = 8 * sizeof(U);
  using Twice =
      portable::Choose<bits == 64, U128, portable::Choose<bits == 32, uint64_t, uint32_t>>;

  int shift_;
  U factor_;
  U scale_ = U(Twice{1} << (bits - shift_));
};

/// A byte's factor has bits to spare, so that one multiplication is exact.
template <>
class Reciprocal<uint8_t> {
 public:
  explicit Reciprocal(uint8_t divisor) : factor_(static_cast<uint16_t>(65536 / divisor + 1)) {}

  uint8_t quotient(uint8_t n) const { return static_cast<uint8_t>(uint32_t{n} * factor_ >> 16); }

 private:
  uint16_t factor_;
};

template <Op op, class T>
void divide_loop(void* out, const void* a, const void* b, const void* /*c*/, int64_t count) {
  using U = std::make_unsigned_t<T>;
  auto* to = static_cast<T*>(out);
  const auto* from = static_cast<const T*>(a);
  const T divisor = *static_cast<const T*>(b);
  const auto size = U(portable::op_abs(divisor));
  if (size < 2) {
    for (int64_t i = 0; i < count; ++i) {
      to[i] = op == Op::divide ? portable::op_multiply(from[i], divisor) : T(0);
    }
    return;
  }
  const auto sign_of = [](T x) {
    return portable::has_sign<T> ? U(x >> (8 * sizeof(T) - 1)) : U(0);
  };
  const Reciprocal<U> reciprocal(size);
  SKR_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    const U sign = sign_of(from[i]);
    const auto both = U(sign ^ sign_of(divisor));
    const auto quotient = T(U(reciprocal.quotient(U((U(from[i]) ^ sign) - sign)) ^ both) - both);
    to[i] = op == Op::divide
                ? quotient
                : portable::op_subtract(from[i], portable::op_multiply(quotient, divisor));
  }
}

template <Op op, class T>
void shift_loop(void* out, const void* a, const void* b, const void* /*c*/, int64_t count) {
  const hn::ScalableTag<T> d;
  constexpr auto lanes = static_cast<int64_t>(hn::MaxLanes(d));
  auto* to = static_cast<T*>(out);
  const auto* from = static_cast<const T*>(a);
  const T places = *static_cast<const T*>(b);
  int64_t i = 0;
  for (; std::make_unsigned_t<T>(places) < 8 * sizeof(T) && i + lanes <= count; i += lanes) {
    if constexpr (op == Op::shift_left) {
      hn::StoreU(hn::ShiftLeftSame(hn::LoadU(d, from + i), static_cast<int>(places)), d, to + i);
    } else {
      hn::StoreU(hn::ShiftRightSame(hn::LoadU(d, from + i), static_cast<int>(places)), d, to + i);
    }
  }
  for (; i < count; ++i) {
    to[i] = op == Op::shift_left ? portable::op_shift_left(from[i], places)
                                 : portable::op_shift_right(from[i], places);
  }
}

/// Each of Philox's words is the low half of a 64-bit lane, whose high half nothing reads.
void random_loop(void* out, const void* a, const void* b, const void* /*c*/, int64_t count) {
  auto* to = static_cast<uint64_t*>(out);
  const uint64_t key = *static_cast<const uint64_t*>(a);
  const auto* counters = static_cast<const uint64_t*>(b);
  int64_t i = 0;
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  const hn::ScalableTag<uint64_t> d;
  const hn::ScalableTag<uint32_t> halves;
  constexpr auto lanes = static_cast<int64_t>(hn::MaxLanes(d));
  constexpr int64_t together = 3;  // so that no multiplication waits for the one before
  for (; i + together * lanes <= count; i += together * lanes) {
    std::array<std::array<hn::Vec<decltype(d)>, 4>, together> words;
    for (int64_t k = 0; k < together; ++k) {
      const auto counter = hn::LoadU(d, counters + i + k * lanes);
      words[k] = {counter, hn::ShiftRight<32>(counter), hn::Zero(d), hn::Zero(d)};
    }
#pragma GCC unroll 10
    for (uint64_t step = 0; step < 10; ++step) {
      const auto k0 = hn::Set(d, key + step * 0x9E3779B9U);
      const auto k1 = hn::Set(d, (key >> 32) + step * 0xBB67AE85U);
#pragma GCC unroll 3
      for (auto& c : words) {
        const auto p0 = hn::MulEven(hn::BitCast(halves, c[0]), hn::Set(halves, 0xD2511F53U));
        const auto p1 = hn::MulEven(hn::BitCast(halves, c[2]), hn::Set(halves, 0xCD9E8D57U));
        c = {hn::Xor(hn::ShiftRight<32>(p1), hn::Xor(c[1], k0)), p1,
             hn::Xor(hn::ShiftRight<32>(p0), hn::Xor(c[3], k1)), p0};
      }
    }
    for (int64_t k = 0; k < together; ++k) {
      const auto low = hn::And(words[k][0], hn::Set(d, 0xffff'ffffU));
      hn::StoreU(hn::Or(hn::ShiftLeft<32>(words[k][1]), low), d, to + i + k * lanes);
    }
  }
#endif
  for (; i < count; ++i) {
    to[i] = portable::op_random_bits(key, counters[i]);
  }
}

Loop scalar_loop_for(Op op, DType type) {
  return with_real(type, [=]<class T>(T) -> Loop {
    if constexpr (is_integer(dtype_of<T>())) {
      switch (op) {
        case Op::divide: return divide_loop<Op::divide, T>;
        case Op::remainder: return divide_loop<Op::remainder, T>;
        case Op::shift_left: return shift_loop<Op::shift_left, T>;
        case Op::shift_right: return shift_loop<Op::shift_right, T>;
        case Op::random_bits: return random_loop;
        default: break;
      }
    }
    return nullptr;
  });
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(scalar_loop_for);

Loop find_scalar_loop(const Step& step, const Expression& expression) {
  if (step.kind != Step::Kind::Apply || step.arity() != 2 || !is_integer(step.working)) {
    return nullptr;
  }
  const Step& operand = expression.steps[step.arguments[step.op == Op::random_bits ? 0 : 1]];
  return operand.kind == Step::Kind::Scalar
             ? HWY_DYNAMIC_DISPATCH(scalar_loop_for)(step.op, step.working)
             : nullptr;
}

}  // namespace skr::cpu
#endif
