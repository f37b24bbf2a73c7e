// A long run is dealt into buckets by its leading bits, and so is each bucket that is still long.
// Short runs go through a sorting network, one in each lane of a vector.
#include "backends/cpu/sort/word_sorter.hpp"

#include "backends/cpu/sort/radix.hpp"

namespace skr::cpu {
namespace {

/// Neighbouring buckets are sorted as one run, up to this length.
constexpr int64_t longest_group = 128;
constexpr size_t runs_in_a_flush = 16;
/// A longer run is worth all the threads.
constexpr int64_t longest_for_one_thread = 2 * Parts::shortest;

template <class Word>
void copy_words(const Word* from, int64_t length, Word* to) {
  Parts(from != to ? length : 0).for_each([&](size_t /*part*/, int64_t begin, int64_t end) {
    std::copy(from + begin, from + end, to + begin);
  });
}

/// Where each part's words start in each bucket, and where each bucket starts, with the end last.
struct Places {
  std::vector<int64_t> cursors;
  std::vector<int64_t> starts;
};

template <class Word>
Places find_places(const Word* words, const Parts& parts, const Buckets<Word>& buckets) {
  const size_t count = buckets.count();
  std::vector<int64_t> cursors(static_cast<size_t>(parts.count) * count);
  parts.for_each([&](size_t part, int64_t begin, int64_t end) {
    buckets.tally({words + begin, words + end}, &cursors[part * count]);
  });
  std::vector<int64_t> starts(count + 1);
  int64_t next = 0;
  for (size_t bucket = 0; bucket < count; ++bucket) {
    for (size_t at = bucket; at < cursors.size(); at += count) {
      next += std::exchange(cursors[at], next);
    }
    starts[bucket + 1] = next;
  }
  return {std::move(cursors), std::move(starts)};
}

/// Keeps the words' order within each bucket.
template <class Word>
void deal(std::span<const Word> words, Buckets<Word> buckets, int64_t* cursors, Word* to) {
  // Finding several places before storing to any lets those loads overlap.
  constexpr size_t together = 4;
  for (; words.size() >= together; words = words.subspan(together)) {
    std::array<Word, together> some;
    std::array<Word*, together> places;
    std::copy_n(words.begin(), together, some.begin());
    for (size_t k = 0; k < together; ++k) {
      places[k] = to + cursors[buckets.of(some[k])]++;
    }
    for (size_t k = 0; k < together; ++k) {
      *places[k] = some[k];
      __builtin_prefetch(reinterpret_cast<const void*>(address_of(places[k]) + 64), 1);
    }
  }
  for (const Word word : words) {
    to[cursors[buckets.of(word)]++] = word;
  }
}

/// For buckets of one value each.
template <class Word>
void write_out(Word least, std::span<const int64_t> starts, Word* home) {
  Parts(starts.back()).for_each([&](size_t /*part*/, int64_t begin, int64_t end) {
    for (auto next = std::ranges::upper_bound(starts, begin); begin < end; begin = *next++) {
      std::fill(home + begin, home + std::min(*next, end),
                static_cast<Word>(least + (next - starts.begin() - 1)));
    }
  });
}

}  // namespace

template <class Word>
void WordSorter<Word>::sort_rows(Word* words, int64_t rows, int64_t length) {
  const bool is_short = length <= WordLoops<Word>::longest_run;
  for (Word* row = words; row < words + rows * length; row += length) {
    if (is_short) {
      enqueue({row, row, length});
    } else {
      sort({row, spare_.for_count<Word>(length), row, length});
      flush_all();
    }
  }
  flush_all();
}

template <class Word>
void WordSorter<Word>::sort(const Stretch& stretch) {
  const auto& [words, spare, home, length] = stretch;
  if (loops_.none_above(words, words + 1, length - 1)) {
    return copy_words(words, length, home);
  }
  if (length <= WordLoops<Word>::longest_run) {
    return enqueue({words, home, length});
  }
  if (loops_.none_above(words + 1, words, length - 1)) {
    std::reverse(words, words + length);
    return copy_words(words, length, home);
  }
  const KeyRange range = Parts(length).range([&](int64_t begin, int64_t end) {
    return loops_.range_of(stretch.words + begin, end - begin);
  });
  const Buckets<Word> buckets(range, length, 8, 16);
  const Parts parts(length, 4 * static_cast<int64_t>(buckets.count()));
  Places places = find_places(words, parts, buckets);
  const std::vector<int64_t>& starts = places.starts;
  if (buckets.shift == 0) {
    return write_out(buckets.least, starts, home);
  }
  int64_t* const cursors = places.cursors.data();
  parts.for_each([&](size_t part, int64_t begin, int64_t end) {
    deal<Word>({stretch.words + begin, stretch.words + end}, buckets,
               cursors + part * buckets.count(), stretch.spare);
  });
  const Stretch dealt{spare, words, home, length};
  if (length <= longest_for_one_thread) {
    return sort_buckets(dealt, starts);
  }
  std::vector<std::span<const int64_t>> shares;
  for (auto first = starts.begin(), end = first; first + 1 != starts.end(); first = end) {
    end = std::max(first + 1,
                   std::upper_bound(first, starts.end(), *first + Parts::shortest / 4) - 1);
    if (*end - *first > longest_for_one_thread) {
      sort(dealt.part(*first, *end));
    } else {
      shares.emplace_back(first, end + 1);
    }
  }
  parallel_for(std::ssize(shares), 1, [&](int64_t begin, int64_t end) {
    WordSorter own;
    for (int64_t i = begin; i < end; ++i) {
      check_interrupt();
      own.sort_buckets(dealt, shares[static_cast<size_t>(i)]);
    }
    own.flush_all();
  });
}

template <class Word>
void WordSorter<Word>::sort_buckets(const Stretch& stretch, std::span<const int64_t> starts) {
  for (size_t first = 0, end = 1; end < starts.size(); first = end++) {
    while (end + 1 < starts.size() && starts[end + 1] - starts[first] <= longest_group) {
      ++end;
    }
    if (starts[end] > starts[first]) {
      sort(stretch.part(starts[first], starts[end]));
    }
  }
}

template <class Word>
void WordSorter<Word>::enqueue(const Run& run) {
  static_assert(WordLoops<Word>::longest_run == longest_group << 3);
  Queue& queue = queues_[std::bit_width(static_cast<size_t>(run.length - 1) / longest_group)];
  queue.push_back(run);
  if (queue.size() == runs_in_a_flush) {
    flush(queue);
  }
}

template <class Word>
void WordSorter<Word>::flush(Queue& queue) {
  if (!queue.empty()) {
    const std::span<const Run> runs(queue.begin(), queue.end());
    const int64_t rows = std::ranges::max(runs, {}, &Run::length).length + 2;
    loops_.sort_runs(runs, tile_.for_count<std::byte>(rows * WordLoops<Word>::tile_row_bytes));
    queue.clear();
  }
}

template <class Word>
void WordSorter<Word>::flush_all() {
  for (Queue& queue : queues_) {
    flush(queue);
  }
}

template class WordSorter<uint32_t>;
template class WordSorter<uint64_t>;

}  // namespace skr::cpu
