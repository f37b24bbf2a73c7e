// Compiled once for each SIMD target.
#include "backends/cpu/sort/key_loops.hpp"

#include "backends/cpu/simd_targets.hpp"
#include "base/arithmetic.hpp"
#include "plan/portable/sort_key.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/sort/key_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

template <class T>
HWY_FLATTEN void encode(const T* values, int64_t count, portable::SortKey<T>* keys) {
  SKR_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    keys[i] = portable::sort_key(values[i]);
  }
}

template <class T>
HWY_FLATTEN void decode(const portable::SortKey<T>* keys, int64_t count, T* values) {
  SKR_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    values[i] = portable::from_sort_key<T>(keys[i]);
  }
}

void encode_keys(DType type, const std::byte* values, int64_t count, void* keys) {
  with_real(type, [&]<class T>(T) {
    encode(reinterpret_cast<const Stored<T>*>(values), count,
           static_cast<portable::SortKey<T>*>(keys));
  });
}

void decode_keys(DType type, const void* keys, int64_t count, std::byte* values) {
  with_real(type, [&]<class T>(T) {
    decode(static_cast<const portable::SortKey<T>*>(keys), count,
           reinterpret_cast<Stored<T>*>(values));
  });
}

/// A bitonic network that sorts each column of a tile, whose rows are vectors. Every comparison
/// puts the lesser first, so one row of the largest value stands for all those past the end.
template <class Word>
class Network {
 public:
  using Run = typename WordLoops<Word>::Run;

  static void sort_runs(std::span<const Run> runs, std::byte* tile) {
    auto* rows = reinterpret_cast<Signed*>(round_up(address_of(tile), sizeof(Signed) * lanes));
    for (size_t first = 0; first < runs.size(); first += lanes) {
      sort_abreast(runs.subspan(first, std::min(lanes, runs.size() - first)), rows);
    }
  }

 private:
  /// AVX2 compares only signed numbers of 64 bits.
  using Signed = std::make_signed_t<Word>;
  using Tag = hn::ScalableTag<Signed>;
  using Vector = hn::Vec<Tag>;

  static constexpr size_t lanes = hn::MaxLanes(Tag());
  static constexpr Word top = Word{1} << (8 * sizeof(Word) - 1);

  static HWY_INLINE void exchange(Vector& low, Vector& high) {
    const Vector least = hn::Min(low, high);
    high = hn::Max(low, high);
    low = least;
  }

  /// `count` is a power of two. If it `mirrors`, the halves are each in order.
  template <size_t count, bool mirrors>
  static HWY_INLINE void merge(Vector* rows) {
    if constexpr (count > 1) {
#pragma GCC unroll 8
      for (size_t i = 0; i < count / 2; ++i) {
        exchange(rows[i], rows[mirrors ? count - 1 - i : i + count / 2]);
      }
      merge<count / 2, false>(rows);
      merge<count / 2, false>(rows + count / 2);
    }
  }

  template <size_t count>
  static HWY_INLINE void sort_few(Vector* rows) {
    if constexpr (count > 1) {
      sort_few<count / 2>(rows);
      sort_few<count / 2>(rows + count / 2);
      merge<count, true>(rows);
    }
  }

  enum class Stage : uint8_t { Sort, Mirror, Halve };

  /// Several layers of the network over blocks of `span` rows, with `count` rows in registers.
  template <size_t count, Stage stage>
  static HWY_NOINLINE void sweep(Signed* tile, size_t length, size_t span) {
    const size_t stride = span / count;
    for (size_t block = 0; block + stride < length; block += span) {
      for (size_t offset = 0; offset < stride; ++offset) {
        Signed* places[count];  // NOLINT(modernize-avoid-c-arrays): std::array drops attributes
        Vector rows[count];     // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 8
        for (size_t i = 0; i < count; ++i) {
          const bool is_mirrored = stage == Stage::Mirror && i >= count / 2;
          const size_t row = block + i * stride + (is_mirrored ? stride - 1 - offset : offset);
          places[i] = tile + std::min(row, length) * lanes;
          rows[i] = hn::Load(Tag(), places[i]);
        }
        if constexpr (stage == Stage::Sort) {
          sort_few<count>(rows);
        } else {
          merge<count, stage == Stage::Mirror>(rows);
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < count; ++i) {
          hn::Store(rows[i], Tag(), places[i]);
        }
      }
    }
  }

  static void sort_columns(Signed* tile, size_t length) {
    length <= 4 ? sweep<4, Stage::Sort>(tile, length, 4) : sweep<8, Stage::Sort>(tile, length, 8);
    for (size_t merged = 16; merged / 2 < length; merged *= 2) {
      sweep<8, Stage::Mirror>(tile, length, merged);
      size_t span = merged / 8;
      for (; span >= 8; span /= 8) {
        sweep<8, Stage::Halve>(tile, length, span);
      }
      if (span > 1) {
        (span == 4 ? sweep<4, Stage::Halve> : sweep<2, Stage::Halve>)(tile, length, span);
      }
    }
  }

  /// Moves a square of words between the runs and the tile. Its first is at `start` in each run.
  template <bool fills_tile>
  static HWY_INLINE void transpose([[maybe_unused]] const Run* runs, [[maybe_unused]] size_t start,
                                   [[maybe_unused]] Signed* tile) {
#if HWY_TARGET != HWY_SCALAR
    const Vector flip = hn::Set(Tag(), static_cast<Signed>(top));
    Vector square[2][lanes];  // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 16
    for (size_t i = 0; i < lanes; ++i) {
      const auto* from = reinterpret_cast<const Signed*>(runs[i].from);
      square[0][i] = hn::LoadU(Tag(), fills_tile ? from + start : tile + (start + i) * lanes);
    }
    constexpr size_t rounds = std::countr_zero(lanes);
#pragma GCC unroll 4
    for (size_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 8
      for (size_t i = 0; i < lanes / 2; ++i) {
        const Vector* pair = &square[round % 2][2 * i];
        square[1 - round % 2][i] = hn::ConcatEven(Tag(), pair[1], pair[0]);
        square[1 - round % 2][lanes / 2 + i] = hn::ConcatOdd(Tag(), pair[1], pair[0]);
      }
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < lanes; ++i) {
      auto* to = reinterpret_cast<Signed*>(runs[i].to);
      hn::StoreU(hn::Xor(square[rounds % 2][i], flip), Tag(),
                 fills_tile ? tile + (start + i) * lanes : to + start);
    }
#endif
  }

  /// Between the runs and the tile's columns. Each run has at least `shortest` words.
  template <bool fills_tile>
  static void move(std::span<const Run> runs, size_t shortest, Signed* tile) {
    const size_t in_squares = lanes > 1 && runs.size() == lanes && shortest >= lanes ? shortest : 0;
    for (size_t start = 0; start < in_squares; start += lanes) {
      transpose<fills_tile>(runs.data(), std::min(start, in_squares - lanes), tile);
    }
    for (size_t lane = 0; lane < runs.size(); ++lane) {
      const Run run = runs[lane];
      for (size_t i = in_squares; i < static_cast<size_t>(run.length); ++i) {
        if constexpr (fills_tile) {
          tile[i * lanes + lane] = static_cast<Signed>(run.from[i] ^ top);
        } else {
          run.to[i] = static_cast<Word>(tile[i * lanes + lane]) ^ top;
        }
      }
    }
  }

  static void sort_abreast(std::span<const Run> runs, Signed* tile) {
    size_t shortest = WordLoops<Word>::longest_run;
    size_t longest = 0;
    for (const Run& run : runs) {
      shortest = std::min(shortest, static_cast<size_t>(run.length));
      longest = std::max(longest, static_cast<size_t>(run.length));
    }
    for (size_t row = runs.size() < lanes ? 0 : shortest; row <= longest; ++row) {
      hn::Store(hn::Set(Tag(), static_cast<Signed>(top - 1)), Tag(), tile + row * lanes);
    }
    move<true>(runs, shortest, tile);
    sort_columns(tile, longest);
    move<false>(runs, shortest, tile);
  }
};

template <class Word>
struct LoopsOver {
  static KeyRange range_of(const Word* words, int64_t count) {
    // Two places at once, since a comparison of 64 bits takes long to answer.
    const Word* others = words + count / 2;
    Word least = ~Word{0};
    Word most = 0;
    for (int64_t i = 0; i < count - count / 2; ++i) {
      const Word lesser = words[i] < others[i] ? words[i] : others[i];
      const Word greater = words[i] ^ others[i] ^ lesser;
      least = lesser < least ? lesser : least;
      most = greater > most ? greater : most;
    }
    return {least, most};
  }

  static bool contains(const Word* words, int64_t count, Word wanted) {
    Word found = 0;
    for (int64_t i = 0; i < count; ++i) {
      found |= words[i] == wanted ? 1 : 0;
    }
    return found != 0;
  }

  static bool none_above(const Word* first, const Word* second, int64_t count) {
    constexpr int64_t stretch = 128;
    Word found = 0;
    for (int64_t start = 0; start < count && found == 0; start += stretch) {
      for (int64_t i = start, end = std::min(count, start + stretch); i < end; ++i) {
        found |= first[i] > second[i] ? 1 : 0;
      }
    }
    return found == 0;
  }

  static constexpr WordLoops<Word> table{range_of, contains, none_above, Network<Word>::sort_runs};
};

const void* word_loops(size_t bytes) {
  return bytes == 4 ? static_cast<const void*>(&LoopsOver<uint32_t>::table)
                    : &LoopsOver<uint64_t>::table;
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(encode_keys);
HWY_EXPORT(decode_keys);
HWY_EXPORT(word_loops);

void to_keys(DType type, const std::byte* values, int64_t count, void* keys) {
  HWY_DYNAMIC_DISPATCH(encode_keys)(type, values, count, keys);
}

void from_keys(DType type, const void* keys, int64_t count, std::byte* values) {
  HWY_DYNAMIC_DISPATCH(decode_keys)(type, keys, count, values);
}

template <class Word>
const WordLoops<Word>& WordLoops<Word>::get() {
  return *static_cast<const WordLoops*>(HWY_DYNAMIC_DISPATCH(word_loops)(sizeof(Word)));
}

template struct WordLoops<uint32_t>;
template struct WordLoops<uint64_t>;

}  // namespace skr::cpu
#endif
