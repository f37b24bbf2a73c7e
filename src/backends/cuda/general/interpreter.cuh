// Runs a section of a general kernel's program at one position, with the same op bodies that tuned
// kernels compile. Its slots are in local memory, and it is bound by decoding.
#pragma once

#include "backends/cuda/general/general_arguments.cuh"
#include "backends/cuda/map/expression.cuh"

namespace skr::portable {

#ifdef SKR_WITH_COMPLEX
/// A slot's value. Where a word is wanted, it stands for its real part.
struct Bits {
  Bits() = default;
  Bits(u64 first, u64 second = 0) : re(first), im(second) {}
  operator u64() const { return re; }

  u64 re;
  u64 im;
};
inline u64 imaginary(Bits bits) { return bits.im; }
inline Bits joined(u64 re, u64 im) { return {re, im}; }
#else
using Bits = u64;
inline u64 imaginary(Bits) { return 0; }
inline Bits joined(u64 re, u64) { return re; }
#endif
constexpr bool with_complex = sizeof(Bits) > 8;

template <class T>
inline auto to_bits(T value) {
  if constexpr (is_complex<T>) {
    return joined(to_bits(value.re), to_bits(value.im));
  } else if constexpr (is_real<T>) {
    return u64(same_bits<Choose<sizeof(T) == 8, u64, u32>>(value));
  } else {
    return u64(value);
  }
}

template <class T>
inline T value_of(Bits bits) {
  if constexpr (is_complex<T>) {
    return {from_bits<decltype(T::re)>(bits), from_bits<decltype(T::re)>(imaginary(bits))};
  } else {
    return from_bits<T>(bits);
  }
}

/// Wraps an integer into its own type, and extends it again.
__forceinline__ u64 wrapped(u64 bits, Format format) {
  const int spare = format.is_bool() ? 63 : 64 - (8 << format.log_bytes());
  return format.wide() == Format::as_i64 ? u64(i64(bits << spare) >> spare)
                                         : bits << spare >> spare;
}

__forceinline__ u64 load_bits(u64 origin, i64 offset, int log_bytes) {
  switch (log_bytes) {
    case 0: return *element<u8>(origin, offset);
    case 1: return *element<u16>(origin, offset);
    case 2: return *element<u32>(origin, offset);
    default: return *element<u64>(origin, offset);
  }
}

__forceinline__ void store_bits(u64 origin, i64 offset, int log_bytes, u64 bits) {
  switch (log_bytes) {
    case 0: *element<u8>(origin, offset) = u8(bits); break;
    case 1: *element<u16>(origin, offset) = u16(bits); break;
    case 2: *element<u32>(origin, offset) = u32(bits); break;
    default: *element<u64>(origin, offset) = bits;
  }
}

__forceinline__ Bits load_value(u64 origin, i64 offset, Format format) {
  if (with_complex && format.is_complex()) {
    return joined(load_bits(origin, 2 * offset, format.log_bytes()),
                  load_bits(origin, 2 * offset + 1, format.log_bytes()));
  }
  const u64 bits = load_bits(origin, offset, format.log_bytes());
  return format.is_bool() ? u64(bits != 0) : bits;
}

__forceinline__ void store_value(u64 origin, i64 offset, Format format, Bits bits) {
  if (with_complex && format.is_complex()) {
    offset *= 2;
    store_bits(origin, offset + 1, format.log_bytes(), imaginary(bits));
  }
  store_bits(origin, offset, format.log_bytes(), bits);
}

template <class T>
inline u64 converted(T value, Format to) {
  // A narrow integer is the low bits of an i64, even if it has no sign.
  return to.is_bool()                                         ? to_bits(cast<bool>(value))
         : to.wide() == Format::as_f32                        ? to_bits(cast<f32>(value))
         : to.wide() == Format::as_f64                        ? to_bits(cast<f64>(value))
         : to.wide() == Format::as_u64 && to.log_bytes() == 3 ? to_bits(cast<u64>(value))
                                                              : to_bits(cast<i64>(value));
}

/// For an f32 or an f64, or their complex types.
template <class T>
inline Bits converted_parts(Bits bits, Format to) {
  const u64 re = converted(from_bits<T>(bits), to);
  const u64 im = with_complex ? converted(from_bits<T>(imaginary(bits)), to) : 0;
  return to.is_bool() ? Bits(re | im) : joined(re, im);
}

__forceinline__ bool is_within(const u64* boxes, int box, const i64* at, int rank) {
  const u64* low = boxes + (box - 1) * 2 * rank;
  bool is_inside = true;
#pragma unroll 1
  for (int i = 0; i < rank; ++i) {
    is_inside &= u64(at[i]) - low[i] < low[rank + i];
  }
  return is_inside;
}

/// `Tables::apply` has each op for each type of arithmetic. Returns the section's result. It has no
/// lambda, since a hasty compile keeps what those capture in memory.
template <class Tables>
__noinline__ Bits interpret(const GeneralFrame& frame, int which, i64 number, const Bits* given) {
  const Section& section = frame.sections[which];
  const int rank = section.rank;
  const Divisor* shape = reinterpret_cast<const Divisor*>(frame.words + section.shape);
  const u64* boxes = frame.words + section.boxes;
  i64 at[GeneralFrame::most_axes];
#pragma unroll 1
  for (int i = rank - 1; i > 0; --i) {
    const i64 rest = shape[i].quotient(number);
    at[i] = number - rest * shape[i].value;
    number = rest;
  }
  at[0] = number;

  Bits slots[GeneralFrame::most_slots];
#pragma unroll 1
  for (int next = section.first, end = section.end; next < end; ++next) {
    const u64 packed = *reinterpret_cast<const u64*>(frame.code + next);
    const u32 code = packed & 255;
    const Format format{u8(packed >> 8)};
    const u32 c = packed >> 40 & 255;
    const u32 word = packed >> 48;
    const u64* operand = frame.words + word;
    const Bits a = slots[packed >> 24 & 255];
    const Bits b = slots[packed >> 32 & 255];
    Bits value = 0;
    if (code < Instruction::constant) {
      value = Tables::apply(
          Format::arithmetics * code + (with_complex ? format.arithmetic() : format.wide()), a, b,
          slots + c);
    } else if (code == Instruction::constant) {
      value = joined(operand[0], with_complex && format.is_complex() ? operand[1] : 0);
    } else if (code == Instruction::scatter) {
      if (slots[c] != 0) {
        store_value(*operand, i64(u64(b)), format, a);
      }
    } else if (code >= Instruction::choose) {
      if (c != 0 && !is_within(boxes, c, at, rank)) {
        value = b;
      } else if (code == Instruction::choose) {
        value = a;
      } else {
        i64 offset = code == Instruction::fetch ? i64(u64(a)) : number * i64(operand[1]);
#pragma unroll 1
        for (int i = 1; code != Instruction::fetch && i < rank; ++i) {
          offset += at[i] * i64(operand[1 + i]);
        }
        if (code == Instruction::store) {
          store_value(*operand, offset, format, a);
        } else if (code == Instruction::count) {
          value = *operand + offset;
        } else {
          value = load_value(*operand, offset, format);
        }
      }
    } else if (code == Instruction::convert) {
      value = word == Format::as_i64   ? Bits(converted(i64(u64(a)), format))
              : word == Format::as_u64 ? Bits(converted(u64(a), format))
              : word == Format::as_f32 ? converted_parts<f32>(a, format)
                                       : converted_parts<f64>(a, format);
    } else if (code == Instruction::given) {
      value = given[word];
    } else {
      const i64 extent = shape[c].value;
      const i64 moved = at[c] + i16(word);
      at[c] = moved < 0 ? moved + extent : moved >= extent ? moved - extent : moved;
      number = at[0];
    }
    slots[packed >> 16 & 255] =
        format.wide() >= Format::as_f32 ? value : Bits(wrapped(value, format));
  }
  return slots[section.result];
}

}  // namespace skr::portable
