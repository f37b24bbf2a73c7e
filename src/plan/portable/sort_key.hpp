#pragma once

#include "plan/portable/numbers.hpp"

namespace skr::portable {

template <class T>
using SortKey = Choose<sizeof(T) == 8, u64, u32>;

/// An unsigned number that sorts as the element should: the two zeros equal, and every NaN last.
template <class T>
inline SortKey<T> sort_key(T x) {
  using Key = SortKey<T>;
  constexpr Key top = Key(1) << (sizeof(Key) * 8 - 1);
  if constexpr (is_real<T>) {
    const Key bits = same_bits<Key>(T(x + T(0)));
    return (bits & ~top) > same_bits<Key>(largest<T>()) ? ~Key(0)
           : (bits & top) != 0                          ? ~bits
                                                        : bits | top;
  } else {
    return Key(x) ^ (has_sign<T> ? top : 0);
  }
}

/// The element that has this key, but for the sign of a zero and the payload of a NaN.
template <class T>
inline T from_sort_key(SortKey<T> key) {
  constexpr SortKey<T> top = SortKey<T>(1) << (sizeof key * 8 - 1);
  if constexpr (is_real<T>) {
    return same_bits<T>((key & top) != 0 ? key ^ top : ~key);
  } else {
    return T(key ^ (has_sign<T> ? top : 0));
  }
}

}  // namespace skr::portable
