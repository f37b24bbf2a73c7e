// Runs a section of a general kernel's program at one position, with the same op bodies that tuned
// kernels compile. Its slots are in local memory, and it is bound by decoding.
#pragma once

#include "backends/cuda/general/general_arguments.cuh"
#include "backends/cuda/map/expression.cuh"

namespace skr::portable {

template <class T>
inline u64 to_bits(T value) {
  if constexpr (is_real<T>) {
    return same_bits<Choose<sizeof(T) == 8, u64, u32>>(value);
  } else {
    return u64(value);
  }
}

/// Calls `use` with a zero of the type.
template <class Use>
inline u64 with_wide(int wide, const Use& use) {
  switch (wide) {
    case Format::as_i64: return use(i64());
    case Format::as_u64: return use(u64());
    case Format::as_f32: return use(f32());
    default: return use(f64());
  }
}

/// Wraps an integer into its own type, and extends it again.
inline u64 wrapped(u64 bits, Format format) {
  const int spare = format.is_bool ? 63 : 64 - (8 << format.log_bytes);
  return format.wide == Format::as_i64 ? u64(i64(bits << spare) >> spare) : bits << spare >> spare;
}

inline u64 load_bits(u64 origin, i64 offset, int log_bytes) {
  switch (log_bytes) {
    case 0: return *element<u8>(origin, offset);
    case 1: return *element<u16>(origin, offset);
    case 2: return *element<u32>(origin, offset);
    default: return *element<u64>(origin, offset);
  }
}

inline void store_bits(u64 origin, i64 offset, int log_bytes, u64 bits) {
  switch (log_bytes) {
    case 0: *element<u8>(origin, offset) = u8(bits); break;
    case 1: *element<u16>(origin, offset) = u16(bits); break;
    case 2: *element<u32>(origin, offset) = u32(bits); break;
    default: *element<u64>(origin, offset) = bits;
  }
}

inline u64 converted(u64 bits, int from, Format to) {
  return with_wide(from, [&](auto zero) {
    const auto value = from_bits<decltype(zero)>(bits);
    // A narrow integer is the low bits of an i64, even if it has no sign.
    const int wide = to.wide == Format::as_u64 && to.log_bytes < 3 ? Format::as_i64 : to.wide;
    return to.is_bool
               ? to_bits(cast<bool>(value))
               : with_wide(wide, [&](auto goal) { return to_bits(cast<decltype(goal)>(value)); });
  });
}

/// `Tables::apply` has each op for each of the four types. Returns the section's result.
template <class Tables>
__noinline__ u64 interpret(const GeneralFrame& frame, int which, i64 number, const u64* given) {
  const Section section = frame.sections[which];
  const int rank = section.rank;
  const Divisor* shape = reinterpret_cast<const Divisor*>(frame.words + section.shape);
  i64 at[GeneralFrame::most_axes];
#pragma unroll 1
  for (int i = rank - 1; i > 0; --i) {
    const i64 rest = shape[i].quotient(number);
    at[i] = number - rest * shape[i].value;
    number = rest;
  }
  at[0] = number;
  const auto is_within = [&](int box) {
    const u64* low = frame.words + section.boxes + (box - 1) * 2 * rank;
    bool is_inside = true;
#pragma unroll 1
    for (int i = 0; box != 0 && i < rank; ++i) {
      is_inside &= u64(at[i]) - low[i] < low[rank + i];
    }
    return is_inside;
  };

  u64 slots[GeneralFrame::most_slots];
#pragma unroll 1
  for (int next = section.first; next < section.end; ++next) {
    const Instruction now = frame.code[next];
    const u64 a = slots[now.a];
    const u64 b = slots[now.b];
    u64 value = 0;
    if (now.code < Instruction::constant) {
      value = with_wide(now.format.wide, [&](auto zero) {
        return Tables::apply(zero, now.code, a, b, slots + now.c);
      });
    } else if (now.code == Instruction::constant) {
      value = frame.words[now.word];
    } else if (now.code >= Instruction::count) {
      const bool scatters = now.code == Instruction::scatter;
      if (scatters ? slots[now.c] != 0 : is_within(now.c)) {
        const u64* operand = frame.words + now.word;
        i64 offset = scatters ? b : now.code == Instruction::fetch ? a : 0;
#pragma unroll 1
        for (int i = 0; !scatters && now.code != Instruction::fetch && i < rank; ++i) {
          offset += at[i] * i64(operand[1 + i]);
        }
        if (now.code >= Instruction::store) {
          store_bits(operand[0], offset, now.format.log_bytes, a);
        } else if (now.code == Instruction::count) {
          value = operand[0] + offset;
        } else {
          value = load_bits(operand[0], offset, now.format.log_bytes);
          value = now.format.is_bool ? value != 0 : value;
        }
      }
    } else if (now.code == Instruction::convert) {
      value = converted(a, now.word, now.format);
    } else if (now.code == Instruction::choose) {
      value = is_within(now.c) ? a : b;
    } else if (now.code == Instruction::given) {
      value = given[now.word];
    } else {
      const i64 extent = shape[now.c].value;
      const i64 moved = at[now.c] + i16(now.word);
      at[now.c] = moved < 0 ? moved + extent : moved >= extent ? moved - extent : moved;
    }
    slots[now.to] = wrapped(value, now.format);
  }
  return slots[section.result];
}

}  // namespace skr::portable
