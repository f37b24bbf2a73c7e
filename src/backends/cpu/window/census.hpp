// Gathers a portable::Census from vectors. Highway includes this once for each target.
#if defined(SKERRY_CORRELATE_CENSUS) == defined(HWY_TARGET_TOGGLE)
#ifdef SKERRY_CORRELATE_CENSUS
#undef SKERRY_CORRELATE_CENSUS
#else
#define SKERRY_CORRELATE_CENSUS
#endif

#include <hwy/highway.h>

#include <array>
#include <cmath>

#include "plan/portable/census.hpp"

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class D>
HWY_INLINE auto lanes_of(D tag, hn::Vec<D> values) {
  std::array<hn::TFromD<D>, hn::MaxLanes(D())> lanes;
  hn::StoreU(values, tag, lanes.data());
  return lanes;
}

/// A census of the image for each lane, without its kinds.
template <class T>
class InputTally {
  using D = hn::ScalableTag<T>;
  using Bits = hn::RebindToUnsigned<D>;
  using Keys = portable::Keys<T>;

 public:
  HWY_INLINE InputTally()
      : most_(hn::Zero(D())),
        energy_(hn::Zero(D())),
        exponents_(hn::Zero(Bits())),
        count_(hn::Zero(Bits())) {}

  HWY_INLINE void add(hn::Vec<D> values) {
    const auto size = hn::Abs(values);
    const auto counts = hn::VecFromMask(D(), hn::Gt(size, hn::Zero(D())));
    most_ = hn::Max(most_, size);
    energy_ = hn::MulAdd(size, size, energy_);
    exponents_ = hn::Add(exponents_, hn::ShiftRight<Keys::digits - 1>(hn::BitCast(Bits(), size)));
    count_ = hn::Sub(count_, hn::BitCast(Bits(), counts));
  }

  HWY_INLINE portable::Census total() const {
    const auto most = lanes_of(D(), most_);
    const auto energy = lanes_of(D(), energy_);
    const auto exponents = lanes_of(Bits(), exponents_);
    const auto count = lanes_of(Bits(), count_);
    portable::Census census;
    for (size_t i = 0; i < most.size(); ++i) {
      // Only the energy is sure to have noticed a NaN.
      const bool has_nan = std::isnan(energy[i]);
      census.merge({energy[i], exponents[i], static_cast<uint32_t>(count[i]) + has_nan,
                    Keys::of(has_nan ? energy[i] : most[i])});
    }
    return census;
  }

 private:
  hn::Vec<D> most_;
  hn::Vec<D> energy_;
  hn::Vec<Bits> exponents_;
  hn::Vec<Bits> count_;
};

/// The kinds of `count` values, a multiple of the widest vector.
template <class T>
uint32_t kinds_among(const T* values, int64_t count) {
  const hn::ScalableTag<T> tag;
  auto fractions = hn::FirstN(tag, 0);
  auto wholes = fractions;
  for (int64_t i = 0; i < count; i += hn::MaxLanes(tag)) {
    const auto value = hn::Load(tag, values + i);
    const auto is_whole = hn::Eq(hn::Round(value), value);
    fractions = hn::Or(fractions, hn::Not(is_whole));
    wholes = hn::Or(wholes, hn::AndNot(hn::Eq(value, hn::Zero(tag)), is_whole));
  }
  return (hn::AllFalse(tag, fractions) ? 0U : +portable::Census::Fraction) |
         (hn::AllFalse(tag, wholes) ? 0U : +portable::Census::Whole);
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
