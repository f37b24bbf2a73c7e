#pragma once

#include <array>
#include <memory>

#include "backends/cpu/sort/key_loops.hpp"
#include "base/small_vector.hpp"

namespace skr::cpu {

/// Room that is kept from one use to the next. Its contents aren't.
class Room {
 public:
  template <class T>
  T* for_count(int64_t count) {
    if (const size_t bytes = static_cast<size_t>(count) * sizeof(T); bytes > bytes_) {
      memory_.reset();
      bytes_ = 0;
      memory_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
      bytes_ = bytes;
    }
    return reinterpret_cast<T*>(memory_.get());
  }

 private:
  std::unique_ptr<std::byte[]> memory_;
  size_t bytes_ = 0;
};

/// Sorts unsigned numbers in place. Each thread makes its own, which shares a long row with others.
template <class Word>
class WordSorter {
 public:
  void sort_rows(Word* words, int64_t rows, int64_t length);

 private:
  using Run = typename WordLoops<Word>::Run;
  using Queue = SmallVector<Run, 16>;

  /// Words in one buffer, and the same places in another. One of the two is `home`.
  struct Stretch {
    Word* words;
    Word* spare;
    Word* home;
    int64_t length;

    Stretch part(int64_t begin, int64_t end) const {
      return {words + begin, spare + begin, home + begin, end - begin};
    }
  };

  /// Each of these three sorts words into their home, by the next flush.
  void sort(const Stretch& stretch);
  void sort_buckets(const Stretch& stretch, std::span<const int64_t> starts);
  void enqueue(const Run& run);

  void flush(Queue& queue);
  void flush_all();

  const WordLoops<Word>& loops_ = WordLoops<Word>::get();
  /// Short runs wait here for others of about their length.
  std::array<Queue, 4> queues_;
  Room tile_;
  Room spare_;
};

}  // namespace skr::cpu
