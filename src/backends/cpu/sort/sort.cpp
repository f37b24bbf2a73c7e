// Values are sorted as their keys. For indices, each key is packed above its position, which makes
// the sort stable.
#include <atomic>
#include <numeric>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/sort/radix.hpp"
#include "backends/cpu/sort/word_sorter.hpp"
#include "plan/portable/sort_key.hpp"

namespace skr::cpu {
namespace {

/// The two zeros have one key, so a sorted row takes its zeros from the original.
template <class T>
void restore_zeros(const T* original, int64_t length, T* sorted) {
  T* zero = std::partition_point(sorted, sorted + length, [](T x) { return x < 0; });
  T* const end = std::partition_point(zero, sorted + length, [](T x) { return x == 0; });
  for (int64_t i = 0; i < length && zero < end; ++i) {
    *zero = original[i];
    zero += original[i] == 0 ? 1 : 0;
  }
}

/// How a key and a position share a word.
struct Packing {
  uint64_t least;  ///< is taken from each key
  int position_bits;
  int dropped_bits;  ///< of the key, for which there is no room

  uint64_t position_in(uint64_t word) const { return word & ((uint64_t{1} << position_bits) - 1); }
};

template <class Key>
class RowSorter {
 public:
  explicit RowSorter(const SortPlan& plan) : plan_(plan), bytes_(size_of(plan.type)) {}

  void run(int64_t first_row, int64_t rows) {
    const int64_t first = first_row * plan_.length;
    const KeyedRun<Key> run{plan_.type, plan_.values + first * bytes_, rows * plan_.length};
    const bool is_sorted = rows == 1 && is_in_order(run);
    if (plan_.gives_indices) {
      auto* indices = reinterpret_cast<uint64_t*>(plan_.output) + first;
      is_sorted ? count_up(run, indices) : sort_indices(run, indices);
    } else {
      std::byte* output = plan_.output + first * bytes_;
      is_sorted ? copy(run, output) : sort_values(run, output);
    }
  }

 private:
  bool is_in_order(const KeyedRun<Key>& run) const {
    constexpr int64_t block = 512;
    std::array<Key, block + 1> keys;
    for (int64_t first = 0; first + 1 < run.length; first += block) {
      check_interrupt();
      const int64_t pairs = std::min(block, run.length - 1 - first);
      to_keys(run.type, run.values + first * bytes_, pairs + 1, keys.data());
      if (!loops_.none_above(keys.data(), keys.data() + 1, pairs)) {
        return false;
      }
    }
    return true;
  }

  static void count_up(const KeyedRun<Key>& run, uint64_t* indices) {
    Parts(run.length).for_each([&](size_t /*part*/, int64_t begin, int64_t end) {
      std::iota(indices + begin, indices + end, begin);
    });
  }

  void copy(const KeyedRun<Key>& run, std::byte* output) const {
    Parts(run.length).for_each([&](size_t /*part*/, int64_t begin, int64_t end) {
      std::copy(run.values + begin * bytes_, run.values + end * bytes_, output + begin * bytes_);
    });
  }

  void sort_values(const KeyedRun<Key>& run, std::byte* output) {
    Key* keys =
        bytes_ == sizeof(Key) ? reinterpret_cast<Key*>(output) : room_.for_count<Key>(run.length);
    const Parts parts(run.length);
    std::atomic<bool> has_negative_zero = false;
    parts.for_each([&](size_t /*part*/, int64_t begin, int64_t end) {
      const std::byte* values = run.values + begin * bytes_;
      to_keys(run.type, values, end - begin, keys + begin);
      constexpr Key sign = Key{1} << (8 * sizeof(Key) - 1);
      if (is_float(run.type) &&
          loops_.contains(reinterpret_cast<const Key*>(values), end - begin, sign)) {
        has_negative_zero = true;
      }
    });
    sorter<Key>().sort_rows(keys, run.length / plan_.length, plan_.length);
    parts.for_each([&](size_t /*part*/, int64_t begin, int64_t end) {
      from_keys(run.type, keys + begin, end - begin, output + begin * bytes_);
    });
    using Real = std::conditional_t<sizeof(Key) == 8, double, float>;
    for (int64_t first = 0; first < run.length && has_negative_zero; first += plan_.length) {
      restore_zeros(reinterpret_cast<const Real*>(run.values) + first, plan_.length,
                    reinterpret_cast<Real*>(output) + first);
    }
  }

  void sort_indices(const KeyedRun<Key>& run, uint64_t* indices) {
    const KeyRange range = run.range();
    const auto position_bits =
        static_cast<int>(std::bit_width(static_cast<uint64_t>(plan_.length - 1)));
    const int bits = static_cast<int>(std::bit_width(range.most - range.least)) + position_bits;
    const Packing packing{range.least, position_bits, std::max(bits - 64, 0)};
    if (bits < 32) {
      sort_packed(run, packing, room_.for_count<uint32_t>(run.length), indices);
    } else {
      sort_packed(run, packing, indices, indices);
    }
  }

  template <class Word>
  void sort_packed(const KeyedRun<Key>& run, const Packing& given, Word* words, uint64_t* indices) {
    const Parts parts(run.length);
    parts.for_each([&](size_t /*part*/, int64_t begin, int64_t end) {
      run.for_blocks(begin, end, [&](int64_t first, std::span<Key> keys) {
        pack(keys, first % plan_.length, given, words + first);
      });
    });
    sorter<Word>().sort_rows(words, run.length / plan_.length, plan_.length);
    for (int64_t first = 0; first < run.length && given.dropped_bits > 0; first += plan_.length) {
      break_ties(run.values + first * bytes_, {indices + first, indices + first + plan_.length},
                 given);
    }
    parts.for_each([&](size_t /*part*/, int64_t begin, int64_t end) {
      const Packing packing = given;
      std::transform(words + begin, words + end, indices + begin,
                     [=](Word word) { return packing.position_in(word); });
    });
  }

  /// The first key is at `position` in its row.
  template <class Word>
  void pack(std::span<const Key> keys, int64_t position, Packing packing, Word* words) const {
    for (; !keys.empty(); position = 0) {
      const size_t count = std::min(keys.size(), static_cast<size_t>(plan_.length - position));
      auto next = static_cast<Word>(position);
      for (const Key key : keys.first(count)) {
        const Key above = key - static_cast<Key>(packing.least);
        *words++ =
            static_cast<Word>(above >> packing.dropped_bits) << packing.position_bits | next++;
      }
      keys = keys.subspan(count);
    }
  }

  /// Replaces each word's part of a key with the bits that were dropped, less `dropped_again`.
  template <class T>
  static void repack(const T* row, std::span<uint64_t> words, Packing packing, int dropped_again) {
    constexpr size_t ahead = 32;
    for (size_t i = 0; i < words.size(); ++i) {
      __builtin_prefetch(row + packing.position_in(words[std::min(i + ahead, words.size() - 1)]));
      const uint64_t position = packing.position_in(words[i]);
      const uint64_t above = portable::sort_key(row[position]) - packing.least;
      const uint64_t dropped = above & ((uint64_t{1} << packing.dropped_bits) - 1);
      words[i] = dropped >> dropped_again << packing.position_bits | position;
    }
  }

  /// Sorts each run of words that have the same part of a key by the bits that were dropped.
  void break_ties(const std::byte* row, std::span<uint64_t> words, const Packing& packing) {
    const auto are_tied = [=](uint64_t a, uint64_t b) {
      return (a ^ b) >> packing.position_bits == 0;
    };
    Packing finer = packing;
    finer.dropped_bits = std::max(packing.dropped_bits - (64 - packing.position_bits), 0);
    constexpr ptrdiff_t between_checks = 1 << 14;
    for (auto end = words.begin(), checked = end; end != words.end();) {
      if (end - checked > between_checks) {
        check_interrupt();
        checked = end;
      }
      const auto first = std::adjacent_find(end, words.end(), are_tied);
      end = std::find_if_not(first, words.end(), [&](uint64_t x) { return are_tied(x, *first); });
      const std::span<uint64_t> tied(first, end);
      with_real(plan_.type, [&]<class T>(T) {
        repack(reinterpret_cast<const T*>(row), tied, packing, finer.dropped_bits);
      });
      if (!std::ranges::is_sorted(tied)) {
        sorter<uint64_t>().sort_rows(tied.data(), 1, std::ssize(tied));
      }
      if (finer.dropped_bits > 0) {
        break_ties(row, tied, finer);
      }
    }
  }

  template <class Word>
  WordSorter<Word>& sorter() {
    return std::get<WordSorter<Word>>(sorters_);
  }

  const SortPlan& plan_;
  const int64_t bytes_;
  const WordLoops<Key>& loops_ = WordLoops<Key>::get();
  std::tuple<WordSorter<uint32_t>, WordSorter<uint64_t>> sorters_;
  Room room_;
};

}  // namespace

void CpuBackend::run(const SortPlan& plan, Stream& /*stream*/) {
  for_batches_of_rows(plan.type, plan.rows, plan.length,
                      [&]<class Key>(Key) { return RowSorter<Key>(plan); });
}

}  // namespace skr::cpu
