// Strided copies, compiled once for each SIMD target. The common steps are constants, which lets
// the compiler turn their loops into shuffles.
#include "backends/cpu/map/copy_loops.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "backends/cpu/simd_targets.hpp"
#include "base/arithmetic.hpp"
#include "base/dtype.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/map/copy_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

constexpr size_t vector_bytes = HWY_TARGET == HWY_AVX3 ? 64 : HWY_TARGET == HWY_AVX2 ? 32 : 16;

template <size_t bytes>
HWY_INLINE void copy_piece(std::byte* to, const std::byte* from, size_t at) {
  typedef char Piece __attribute__((vector_size(bytes)));  // NOLINT(modernize-use-using)
  Piece value;
  std::memcpy(&value, from + at, bytes);
  asm("" : "+v"(value));  // or the compiler would make a loop of these a call of memcpy again
  std::memcpy(to + at, &value, bytes);
}

void copy_vectors(std::byte* to, const std::byte* from, size_t bytes) {
  if (bytes < vector_bytes) {
    std::memmove(to, from, bytes);
    return;
  }
  copy_piece<vector_bytes>(to, from, 0);
  size_t at = vector_bytes - address_of(to) % vector_bytes;
  for (; at + 2 * vector_bytes <= bytes; at += 2 * vector_bytes) {
    copy_piece<vector_bytes>(to, from, at);
    copy_piece<vector_bytes>(to, from, at + vector_bytes);
  }
  copy_piece<vector_bytes>(to, from, std::min(at, bytes - vector_bytes));
  copy_piece<vector_bytes>(to, from, bytes - vector_bytes);
}

/// An axis of a copy, with its strides in the target and the source.
struct Axis {
  int64_t count = 1;
  int64_t to = 0;
  int64_t from = 0;
};

template <int64_t count, class T>
void copy_few_columns(T* to, const T* from, Axis rows, Axis columns) {
  if (columns.to == 1 && rows.to == count && rows.from == 1) {
    SKR_INDEPENDENT
    for (int64_t row = 0; row < rows.count; ++row) {
      for (int64_t i = 0; i < count; ++i) {
        to[row * count + i] = from[i * columns.from + row];
      }
    }
    return;
  }
  for (int64_t row = 0; row < rows.count; ++row) {
    for (int64_t i = 0; i < count; ++i) {
      to[row * rows.to + i * columns.to] = from[row * rows.from + i * columns.from];
    }
  }
}

/// Reads four columns at a time from end to end. Going by rows would come back to each cache line
/// many times, and where the stride is a power of two those lines evict one another.
template <class T>
void copy_by_columns(T* to, const T* from, Axis rows, Axis columns) {
  int64_t i = 0;
  for (; i + 4 <= columns.count; i += 4) {
    copy_few_columns<4>(to + i * columns.to, from + i * columns.from, rows, columns);
  }
  for (; i < columns.count; ++i) {
    copy_few_columns<1>(to + i * columns.to, from + i * columns.from, rows, columns);
  }
}

template <int64_t step, class T>
void copy_stepping(T* target, const T* source, Axis rows, int64_t count) {
  for (int64_t row = 0; row < rows.count; ++row) {
    T* to = target + row * rows.to;
    const T* from = source + row * rows.from;
    if constexpr (step == 1) {
      copy_vectors(reinterpret_cast<std::byte*>(to), reinterpret_cast<const std::byte*>(from),
                   static_cast<size_t>(count) * sizeof(T));
    } else {
      const T first = *from;
      SKR_INDEPENDENT
      for (int64_t i = 0; i < count; ++i) {
        to[i] = step == 0 ? first : from[i * step];
      }
    }
  }
}

template <class T>
void copy_plane(std::byte* target, const std::byte* source, Axis rows, Axis columns) {
  T* to = reinterpret_cast<T*>(target);
  const T* from = reinterpret_cast<const T*>(source);
  if (columns.count == 2) {
    return copy_few_columns<2>(to, from, rows, columns);
  }
  if (columns.count == 3) {
    return copy_few_columns<3>(to, from, rows, columns);
  }
  const bool is_across = std::abs(rows.from) == 1 && std::abs(columns.from) > 4 && rows.count >= 4;
  if (is_across || (columns.count < 8 && rows.count > columns.count)) {
    return copy_by_columns(to, from, rows, columns);
  }
  if (columns.to == 1) {
    switch (columns.from) {
      case -1: return copy_stepping<-1>(to, from, rows, columns.count);
      case 0: return copy_stepping<0>(to, from, rows, columns.count);
      case 1: return copy_stepping<1>(to, from, rows, columns.count);
      case 2: return copy_stepping<2>(to, from, rows, columns.count);
      case 3: return copy_stepping<3>(to, from, rows, columns.count);
      default: break;
    }
  }
  for (int64_t row = 0; row < rows.count; ++row) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < columns.count; ++i) {
      to[row * rows.to + i * columns.to] = from[row * rows.from + i * columns.from];
    }
  }
}

void copy_planes(std::byte* to, const Dims& to_strides, const std::byte* from,
                 const Dims& from_strides, const Dims& extent, int64_t bytes) {
  // The columns are the last axis that moves, with any that continue it. The rows are the longest
  // of the others.
  Axis columns;
  Axis rows;
  SmallVector<Axis, 4> rest;
  for (size_t number = extent.size(); number-- > 0;) {
    Axis axis{extent[number], to_strides[number], from_strides[number]};
    if (columns.count == 1) {
      std::swap(axis, columns);
    } else if (axis.to == columns.count * columns.to && axis.from == columns.count * columns.from) {
      columns.count *= std::exchange(axis.count, 1);
    } else if (axis.count > rows.count) {
      std::swap(axis, rows);
    }
    if (axis.count > 1) {
      rest.push_back(axis);
    }
  }
  const auto copy = with_width(bytes, []<class T>(T) { return &copy_plane<T>; });
  Dims position(rest.size(), 0);
  for (size_t moved = 0;; moved = 0) {
    copy(to, from, rows, columns);
    for (; moved < rest.size() && ++position[moved] == rest[moved].count; ++moved) {
      to -= (rest[moved].count - 1) * rest[moved].to * bytes;
      from -= (rest[moved].count - 1) * rest[moved].from * bytes;
      position[moved] = 0;
    }
    if (moved == rest.size()) {
      return;
    }
    to += rest[moved].to * bytes;
    from += rest[moved].from * bytes;
  }
}

void add_to_each(int64_t* to, const int64_t* from, int64_t count, int64_t term) {
  SKR_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    to[i] = from[i] + term;
  }
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(copy_vectors);
HWY_EXPORT(copy_planes);
HWY_EXPORT(add_to_each);

void copy_offsets(int64_t* to, std::span<const int64_t> offsets, int64_t first) {
  HWY_DYNAMIC_DISPATCH(add_to_each)(to, offsets.data(), std::ssize(offsets), first);
}

void copy_row(std::byte* to, const std::byte* from, size_t bytes) {
  HWY_DYNAMIC_DISPATCH(copy_vectors)(to, from, bytes);
}

void copy_box(std::byte* to, const Dims& to_strides, const std::byte* from,
              const Dims& from_strides, const Dims& extent, int64_t element_bytes) {
  HWY_DYNAMIC_DISPATCH(copy_planes)(to, to_strides, from, from_strides, extent, element_bytes);
}

}  // namespace skr::cpu
#endif
