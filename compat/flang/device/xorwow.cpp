// Marsaglia's XORWOW generator, seeded and divided into sequences as cuRAND's is, so that programs
// get the numbers that they would from it.
//
// Its five shift registers are linear over GF(2). So n steps are the polynomial x^n, reduced by
// their characteristic polynomial, which is applied in 160 steps whatever n is.
#include "target.hpp"

using namespace skr::cuf;

namespace {

constexpr int words = 5;
constexpr int degree = 32 * words;
constexpr unsigned counter_step = 362437;

struct Bits160 {
  unsigned word[words];

  void add(const Bits160& other, bool when) {
    for (int i = 0; i < words; ++i) {
      word[i] ^= when ? other.word[i] : 0;
    }
  }

  /// Gives the bit that leaves.
  bool shift_up() {
    const bool top = word[words - 1] >> 31 != 0;
    for (int i = words - 1; i >= 0; --i) {
      word[i] = word[i] << 1 | (i > 0 ? word[i - 1] >> 31 : 0);
    }
    return top;
  }
};

/// Without its term x^160.
constexpr Bits160 characteristic{{0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e}};
/// x^(2^67), the distance between sequences.
constexpr Bits160 next_sequence{{0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}};
constexpr Bits160 next_number{{2}};

void step(Bits160& registers) {
  const unsigned t = registers.word[0] ^ registers.word[0] >> 2;
  for (int i = 0; i + 1 < words; ++i) {
    registers.word[i] = registers.word[i + 1];
  }
  registers.word[4] ^= registers.word[4] << 4 ^ t ^ t << 1;
}

/// Horner's rule, where `times_x` multiplies by x.
template <class TimesX>
Bits160 apply(Bits160 polynomial, const Bits160& operand, TimesX times_x) {
  Bits160 result{};
#pragma nounroll
  for (int i = 0; i < degree; ++i) {
    times_x(result);
    result.add(operand, polynomial.shift_up());
  }
  return result;
}

[[gnu::noinline]] Bits160 jumped(Bits160 registers, Bits160 jump, Bits times) {
  for (; times > 0; times /= 2) {
    if (times % 2 == 1) {
      registers = apply(jump, registers, [](Bits160& r) { step(r); });
    }
    jump = apply(jump, jump, [](Bits160& p) { p.add(characteristic, p.shift_up()); });
  }
  return registers;
}

struct State {
  unsigned counter;
  Bits160 registers;
};

}  // namespace

SKR_DEVICE void skr_device_xorwow_skip(State& state, Bits sequences, Bits numbers) {
  if ((sequences | numbers) != 0) {
    state.registers =
        jumped(jumped(state.registers, next_sequence, sequences), next_number, numbers);
    state.counter += counter_step * unsigned(numbers);
  }
}

SKR_DEVICE void skr_device_xorwow_seed(State& state, Bits seed) {
  const unsigned low = 1099087573U * (unsigned(seed) ^ 0xaad26b49U);
  const unsigned high = 2591861531U * (unsigned(seed >> 32) ^ 0xf7dcefddU);
  state = {6615241 + high + low,
           {{123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}}};
}

/// From 0 to 2^32 - 1.
SKR_DEVICE Word skr_device_xorwow_next(State& state) {
  step(state.registers);
  state.counter += counter_step;
  return state.counter + state.registers.word[4];
}
