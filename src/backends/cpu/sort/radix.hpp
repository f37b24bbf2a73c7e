#pragma once

#include <array>
#include <bit>
#include <vector>

#include "backends/cpu/sort/key_loops.hpp"
#include "base/arithmetic.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "base/small_vector.hpp"

/// What sorting and selecting by radix share.
namespace skr::cpu {

/// A long run of elements, cut into parts for threads.
struct Parts {
  static constexpr int64_t shortest = 1 << 16;

  explicit Parts(int64_t total, int64_t least = 0)
      : length(total),
        each(std::max({shortest, least, total / 1024})),
        count(divide_up(total, each)) {}

  /// Calls `use(part, begin, end)` on each.
  template <class Use>
  void for_each(const Use& use) const {
    parallel_for(count, 1, [&](int64_t first, int64_t last) {
      for (int64_t part = first; part < last; ++part) {
        use(static_cast<size_t>(part), part * each, std::min(length, (part + 1) * each));
        if (length >= shortest) {
          check_interrupt();
        }
      }
    });
  }

  /// `find(begin, end)` gives that of a part.
  template <class Find>
  KeyRange range(const Find& find) const {
    SmallVector<KeyRange, 16> ranges(static_cast<size_t>(count), KeyRange());
    for_each([&](size_t part, int64_t begin, int64_t end) { ranges[part] = find(begin, end); });
    KeyRange whole;
    for (const KeyRange found : ranges) {
      whole.include(found);
    }
    return whole;
  }

  int64_t length;
  int64_t each;
  int64_t count;
};

/// Elements that are read as their keys, a block at a time.
template <class Key>
struct KeyedRun {
  DType type;
  const std::byte* values;
  int64_t length;

  /// Calls `use(position, keys)`, which may change the keys.
  template <class Use>
  void for_blocks(int64_t begin, int64_t end, const Use& use) const {
    constexpr int64_t block = 1024;
    std::array<Key, block> keys;
    for (; begin < end; begin += block) {
      const int64_t count = std::min(block, end - begin);
      to_keys(type, values + begin * size_of(type), count, keys.data());
      use(begin, std::span(keys.data(), static_cast<size_t>(count)));
    }
  }

  KeyRange range() const {
    return Parts(length).range([&](int64_t begin, int64_t end) {
      KeyRange found;
      for_blocks(begin, end, [&](int64_t /*position*/, std::span<Key> keys) {
        found.include(WordLoops<Key>::get().range_of(keys.data(), std::ssize(keys)));
      });
      return found;
    });
  }
};

/// A range of keys, cut into equal buckets by the leading bits of their distance from the least.
template <class Key>
struct Buckets {
  static constexpr int most_bits = 11;

  /// For about `each` keys in a bucket. If the keys are dense enough, and have no more than
  /// `most_exact_bits`, each value gets its own.
  Buckets(KeyRange range, int64_t length, int64_t each, int most_exact_bits = most_bits)
      : least(static_cast<Key>(range.least)) {
    const auto width = [](uint64_t number) { return static_cast<int>(std::bit_width(number)); };
    const int spread = width(range.most - range.least);
    const bool is_exact = spread <= std::min(most_exact_bits, width(length / 4));
    const int bits = is_exact ? spread : std::min(most_bits, width(length / each));
    shift = spread - bits;
    mask = (size_t{1} << bits) - 1;
  }

  /// The mask matters only if a borrower changes the elements meanwhile.
  size_t of(Key key) const { return (key - least) >> shift & mask; }
  size_t count() const { return mask + 1; }

  /// Keys from four places take turns, so that in a run of one bucket a count seldom waits for the
  /// one before.
  void tally(std::span<const Key> keys, int64_t* counts) const {
    const Buckets own = *this;
    const size_t quarter = keys.size() / 4;
    for (size_t i = 0; i < quarter; ++i) {
      for (size_t k = 0; k < 4; ++k) {
        ++counts[own.of(keys[k * quarter + i])];
      }
    }
    for (const Key key : keys.subspan(4 * quarter)) {
      ++counts[own.of(key)];
    }
  }

  Key least;
  int shift;
  size_t mask;
};

/// `make(a zero of the type's Key)` gives a thread its worker, whose `run(first row, rows)` takes
/// enough short rows to fill its vectors, or one long row.
template <class Make>
void for_batches_of_rows(DType type, int64_t rows, int64_t length, const Make& make) {
  const int64_t batch = length <= WordLoops<uint32_t>::longest_run
                            ? round_up(divide_up<int64_t>(2048, length), 16)
                            : 1;
  const int64_t batches = divide_up(rows, batch);
  // A few long rows take turns, and each gets all the threads.
  const bool takes_turns = length > 2 * Parts::shortest && rows < 2 * thread_count();
  const int64_t grain = takes_turns ? batches : divide_up<int64_t>(1 << 14, batch * length);
  parallel_for(batches, grain, [&](int64_t begin, int64_t end) {
    const auto work = [&](auto worker) {
      for (int64_t first = begin * batch; first < end * batch; first += batch) {
        worker.run(first, std::min(batch, rows - first));
      }
    };
    size_of(type) == 8 ? work(make(uint64_t{})) : work(make(uint32_t{}));
  });
}

}  // namespace skr::cpu
