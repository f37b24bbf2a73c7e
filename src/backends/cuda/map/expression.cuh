// What a generated Program is built from: positions, and the loads and stores at them.
// ExpressionCode writes the Program, and fills the structs here word by word.
#pragma once

#include "backends/cuda/jit/arguments.cuh"
#include "plan/portable/complex_bodies.hpp"

namespace skr::portable {

template <int rank>
struct OperandOf {
  i64 origin;  ///< an address, or a counter's first value
  i64 strides[rank];
};

template <int rank>
struct BoxOf {
  template <class Index>
  bool has(int axis, Index index) const {
    return Wrapping<Index>(index - Index(low[axis])) < Wrapping<Index>(extent[axis]);
  }

  /// Looks only along the axes whose bits are set.
  template <u64 axes, class Position>
  bool holds(const Position& at) const {
    bool is_inside = true;
#pragma unroll
    for (int i = 0; i < rank; ++i) {
      is_inside &= (axes >> i & 1) == 0 || has(i, at.axis[i]);
    }
    return is_inside;
  }

  i64 low[rank];
  i64 extent[rank];
};

template <int rank, int operand_count, int scalar_count, int box_count>
struct FrameOf {
  i64 last_extent;
  Divisor numbered[rank];
  OperandOf<rank> operands[operand_count + 1];
  u64 scalars[scalar_count + 1];
  BoxOf<box_count == 0 ? 1 : rank> boxes[box_count == 0 ? 1 : box_count];
};

/// `width` neighbours along the last axis. With `ragged`, fewer of them may exist.
template <class IndexType, int rank_value, int width_value, bool ragged_value>
struct PositionOf {
  using Index = IndexType;
  static constexpr int rank = rank_value;
  static constexpr int width = width_value;
  static constexpr bool ragged = ragged_value;

  Index axis[rank];
  int lanes;

  /// Sets the axes in [first, end) from their row-major number, the last one in groups of `width`.
  template <int first, int end, class Frame>
  void locate(const Frame& frame, Index number) {
#pragma unroll
    for (int i = end - 1; i > first; --i) {
      const Index rest = frame.numbered[i].quotient(number);
      axis[i] = number - rest * Index(frame.numbered[i].value);
      number = rest;
    }
    axis[first] = number;
    if (end == rank) {
      axis[rank - 1] *= width;
      const Index left = Index(frame.last_extent) - axis[rank - 1];
      lanes = ragged && left < width ? int(left) : width;
    }
  }
};

template <class T, int width>
struct alignas(sizeof(T) * width > 16 ? 16 : sizeof(T) * width) Lanes {
  T lane[width];
};

/// How an operand moves along the last axis.
enum Along { still, unit, strided };

template <int along, int rank, class Position>
inline auto offset(const OperandOf<rank>& operand, const Position& at) {
  using Index = typename Position::Index;
  Index total = along == still  ? 0
                : along == unit ? at.axis[rank - 1]
                                : at.axis[rank - 1] * Index(operand.strides[rank - 1]);
#pragma unroll
  for (int i = 0; i + 1 < rank; ++i) {
    total += at.axis[i] * Index(operand.strides[i]);
  }
  return total;
}

/// Not through __cvta_global_to_generic, on which NVRTC 13.0 can loop for ever.
template <class T>
inline T* element(i64 origin, i64 offset) {
  return reinterpret_cast<T*>(origin) + offset;
}

template <int along, class T, int width, int rank, class Position>
inline void fetch(Lanes<T, width>& to, const OperandOf<rank>& operand, i64 offset,
                  const Position& at) {
  const T* from = element<T>(operand.origin, offset);
  if (along != still && (!Position::ragged || at.lanes == width)) {
    to = *reinterpret_cast<const Lanes<T, width>*>(from);
    return;
  }
#pragma unroll
  for (int i = 0; i < width; ++i) {
    to.lane[i] = from[along == still || i >= at.lanes ? 0 : i];
  }
}

template <int along, int width, int rank, class Position>
inline void count(Lanes<i64, width>& to, const OperandOf<rank>& operand, i64 offset,
                  const Position&) {
#pragma unroll
  for (int i = 0; i < width; ++i) {
    to.lane[i] = operand.origin + offset + i * operand.strides[rank - 1];
  }
}

template <class T, int width, int rank, class Position>
inline void put(const Lanes<T, width>& from, const OperandOf<rank>& operand, i64 offset,
                const Position& at) {
  T* to = element<T>(operand.origin, offset);
  if (!Position::ragged || at.lanes == width) {
    *reinterpret_cast<Lanes<T, width>*>(to) = from;
    return;
  }
#pragma unroll
  for (int i = 0; i < width; ++i) {
    if (i < at.lanes) {
      to[i] = from.lane[i];
    }
  }
}

inline u8* dynamic_shared() {
  extern __shared__ __align__(16) u8 memory[];
  return memory;
}

template <class T>
inline T from_bits(u64 bits) {
  if constexpr (is_real<T>) {
    return same_bits<T>(Choose<sizeof(T) == 8, u64, u32>(bits));
  } else {
    return T(bits);
  }
}

template <class T>
inline T scalar_at(const u64* words) {
  if constexpr (is_complex<T>) {
    using Part = decltype(T::re);
    return {from_bits<Part>(words[0]), from_bits<Part>(same<T, cf32> ? words[0] >> 32 : words[1])};
  } else {
    return from_bits<T>(words[0]);
  }
}

}  // namespace skr::portable
