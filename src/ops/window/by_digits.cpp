#include "ops/window/by_digits.hpp"

#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"
#include "ops/formula.hpp"
#include "ops/reduce.hpp"

namespace skr {
namespace {

/// An FFT in f64 can round sums below 2 to this power at the first try.
constexpr int exact_bits = 46;

/// The magnitude is at most 2 to this power.
int bits_in(int64_t value) {
  return std::max(static_cast<int>(std::bit_width(static_cast<uint64_t>(value ^ value >> 63))), 1);
}

int bits_in(Backends& backends, const Array& array) {
  const auto extreme = [&](Reduction which) {
    return bits_in(value_of<int64_t>(reduce(backends, which, array, DType::I64)));
  };
  return std::max(extreme(Reduction::Min), extreme(Reduction::Max));
}

/// Only the highest has a sign.
struct Digits {
  int bits;   ///< in all
  int width;  ///< of each

  int count() const { return divide_up(bits, width); }
  int64_t kept(int nth) const { return nth + 1 == count() ? -1 : (int64_t{1} << width) - 1; }
  int64_t of(int64_t value, int nth) const { return value >> nth * width & kept(nth); }
  Array of(Backends& backends, const Array& array, int nth) const {
    const Formula<int64_t> integers(backends);
    return count() == 1
               ? array
               : integers(Op::bit_and, integers(Op::shift_right, array, nth * width), kept(nth));
  }
};

}  // namespace

Array by_digits(Backends& backends, const Sliding& work, const Array& mask,
                const WindowSums& sums) {
  const auto fill = static_cast<int64_t>(work.fill);
  const int room = std::max(exact_bits - bits_in(mask.view.count() - 1), 2);
  Digits of_image{std::max(bits_in(backends, work.image), bits_in(fill)), 1};
  Digits of_mask{bits_in(backends, mask), room - 1};
  for (int width = 2; width < room; ++width) {
    const Digits image_digits{of_image.bits, width};
    const Digits mask_digits{of_mask.bits, room - width};
    if (image_digits.count() * mask_digits.count() < of_image.count() * of_mask.count()) {
      of_image = image_digits;
      of_mask = mask_digits;
    }
  }
  const Formula<int64_t> integers(backends);
  Array total = scalar<int64_t>(backends, 0);
  for (int i = 0; i < of_image.count(); ++i) {
    Sliding part = work;
    part.type = DType::F64;
    part.image = of_image.of(backends, work.image, i);
    part.fill = static_cast<double>(of_image.of(fill, i));
    for (int j = 0; j < of_mask.count(); ++j) {
      if (const int shift = i * of_image.width + j * of_mask.width; shift < 64) {
        const Array term = sums(part, of_mask.of(backends, mask, j));
        total = integers(Op::add, total, integers(Op::shift_left, term, shift));
        materialize(total);
      }
    }
  }
  return total;
}

}  // namespace skr
