// Moves pieces of rows between a correlation's arrays and the buffers that its loops work on.
// Boundaries, strides and ragged edges all end here. The column strides needn't be 1.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "backends/cpu/window/formulas.hpp"
#include "base/arithmetic.hpp"

namespace skr::cpu {

/// The elements in a cache line, which is also the widest vector.
template <class T>
constexpr int64_t per_cache_line = 64 / sizeof(T);

/// Zeros that begin on a cache line.
template <class T>
class Scratch {
 public:
  explicit Scratch(int64_t count) : elements_(static_cast<size_t>(count + per_cache_line<T>)) {}

  T* data() { return &elements_[-address_of(elements_.data()) % 64 / sizeof(T)]; }

 private:
  std::vector<T> elements_;
};

template <class T>
T* element_at(const Planes& planes, int64_t item, int64_t y, int64_t x) {
  return reinterpret_cast<T*>(planes.data) + item * planes.batch_stride + y * planes.row_stride +
         x * planes.column_stride;
}

/// Reads a range of columns of the image as the boundary extends it. Its coordinates are the
/// output's, so output (y, x) reads from (y, x) onwards.
template <class T>
class LineReader {
 public:
  explicit LineReader(const CorrelationPlan& plan) : plan_(plan) {
    std::memcpy(&fill_, &plan.fill, sizeof fill_);
  }

  /// Its image may be a formula. `in_order` is as for a Producer.
  LineReader(const WindowPlan& window, bool in_order) : LineReader(window.core) {
    if (window.has_producer()) {
      producer_ = std::make_unique<Producer>(window, in_order);
    }
  }

  void select_columns(int64_t x, int64_t count) {
    const int64_t first = x - plan_.left;
    if (first == first_ && count == count_) {
      return;
    }
    first_ = first;
    count_ = count;
    before_ = std::clamp<int64_t>(-first, 0, count);
    inside_ = std::clamp(plan_.image.columns - first, before_, count) - before_;
    outside_.clear();
    for (int64_t i = 0; i < count - inside_; ++i) {
      const int64_t at = i < before_ ? i : i + inside_;
      outside_.push_back({at, portable::fold_interleaved(first + at, plan_.image.columns,
                                                         plan_.boundary, plan_.channels)});
    }
  }

  /// The image's row for a line, or -1 for the fill.
  int64_t folded_row(int64_t y) const {
    return portable::fold(y - plan_.top, plan_.image.rows, plan_.boundary);
  }

  template <class Wide>
  void copy(int64_t item, int64_t y, Wide* line) const {
    if (producer_) {
      return produce(item, y, line);
    }
    const T* row = row_at(item, y);
    if (row == nullptr) {
      std::fill_n(line, count_, fill_);
      return;
    }
    const int64_t step = plan_.image.column_stride;
    if (step == 1 && inside_ > 0) {
      std::copy_n(row + (first_ + before_), inside_, line + before_);
    } else {
      for (int64_t i = before_; i < before_ + inside_; ++i) {
        line[i] = row[(first_ + i) * step];
      }
    }
    for (const auto [at, column] : outside_) {
      line[at] = column < 0 ? fill_ : row[column * step];
    }
  }

  /// The line where it lies in the image, if it does, and otherwise its copy in `spare`.
  const T* read(int64_t item, int64_t y, T* spare) const {
    const T* line = outside_.empty() ? source(item, y) : nullptr;
    if (line == nullptr) {
      copy(item, y, spare);
    }
    return line == nullptr ? spare : line;
  }

  /// Where the line's run of adjacent image elements begins, or null if it has none.
  const T* source(int64_t item, int64_t y) const {
    const T* row =
        inside_ > 0 && plan_.image.column_stride == 1 && !producer_ ? row_at(item, y) : nullptr;
    return row == nullptr ? nullptr : row + (first_ + before_);
  }

 private:
  struct Folded {
    int64_t at;
    int64_t column;
  };

  template <class Wide>
  void produce(int64_t item, int64_t y, Wide* line) const {
    const int64_t row = folded_row(y);
    if (row < 0) {
      std::fill_n(line, count_, fill_);
      return;
    }
    const int64_t end = before_ + inside_;
    const int64_t even = round_up(divide_up(inside_, inside_ / tile_capacity + 1), int64_t{16});
    for (int64_t i = before_; i < end; i += even) {
      const int64_t count = std::min(even, end - i);
      std::copy_n(reinterpret_cast<const T*>(producer_->run(item, row, first_ + i, count)), count,
                  line + i);
    }
    for (const auto [at, column] : outside_) {
      const int64_t twin = column - first_;
      line[at] = column < 0 ? fill_
                 : twin >= before_ && twin < end
                     ? line[twin]
                     : *reinterpret_cast<const T*>(producer_->element(item, row, column));
    }
  }

  const T* row_at(int64_t item, int64_t y) const {
    const int64_t row = folded_row(y);
    return row < 0 ? nullptr : element_at<T>(plan_.image, item, row, 0);
  }

  const CorrelationPlan& plan_;
  std::unique_ptr<Producer> producer_;
  T fill_{};
  int64_t first_ = 0;
  int64_t count_ = 0;
  int64_t before_ = 0;
  int64_t inside_ = 0;
  std::vector<Folded> outside_;
};

/// Writes pieces of the output's rows, around the caches if the output is too large for them, or
/// gives them to the consumer. Other threads may read them after `flush`.
class LineWriter {
 public:
  explicit LineWriter(const WindowPlan& window);

  void flush() const;

  template <class T>
  void write(int64_t item, int64_t y, int64_t x, const T* line, int64_t count) const {
    if (consumer_) {
      return consumer_->take(item, y, x, reinterpret_cast<const std::byte*>(line), count);
    }
    T* target = element_at<T>(output_, item, y, x);
    if (output_.column_stride != 1) {
      for (int64_t i = 0; i < count; ++i) {
        target[i * output_.column_stride] = line[i];
      }
    } else if (streams_ && count >= 8 * per_cache_line<T>) {
      stream(reinterpret_cast<std::byte*>(target), reinterpret_cast<const std::byte*>(line),
             static_cast<size_t>(count) * sizeof(T));
    } else {
      std::copy_n(line, count, target);
    }
  }

 private:
  static void stream(std::byte* target, const std::byte* source, size_t bytes);

  Planes output_;
  bool streams_;
  std::unique_ptr<Consumer> consumer_;
};

}  // namespace skr::cpu
