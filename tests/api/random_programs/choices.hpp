// The seeds of random programs, and what is drawn from a seed.
//
// SKERRY_TEST_SEED is the first seed, and SKERRY_TEST_PROGRAMS how many programs of each kind run.
#pragma once

#include <algorithm>

#include "support/array_calls.hpp"
#include "support/op_table.hpp"

namespace test {

/// The cases over which one kind of program is spread, for shards to share. Nearly every pass of a
/// random program is a new kernel, so by default a GPU runs only one program in each.
struct Batches {
  int count;
  uint64_t programs_on_cpu;

  std::vector<uint64_t> seeds(int batch) const;
};

/// The variables and the filter that run one seed of the current case again.
std::string how_to_repeat(uint64_t seed);

class Choices {
 public:
  explicit Choices(uint64_t seed) : random_(seed) {}

  uint64_t bits() { return random_(); }
  bool chance(uint64_t one_in) { return random_() % one_in == 0; }
  int64_t between(int64_t least, int64_t most) { return test::between(least, most, random_); }
  template <class List>
  const List::value_type& one_of(const List& list) {
    return list[random_() % list.size()];
  }
  template <class T>
  T one_of(std::initializer_list<T> list) {
    return list.begin()[random_() % list.size()];
  }
  template <class T>
  void shuffle(std::vector<T>& list) {
    std::shuffle(list.begin(), list.end(), random_);
  }

  /// Floats two times in three.
  skr_dtype usual_dtype();
  /// The same, but never bool.
  skr_dtype usual_number();
  /// Extents at and around the widths of vectors and tiles. Most shapes have some thousands of
  /// elements, some are tiny, and a few have several tiles along each axis.
  Shape awkward_shape(size_t rank);
  Shape any_order(size_t rank);
  /// `count` of an axis's elements, anywhere and either way round.
  skr_slice any_range(int64_t extent, int64_t count);
  Slices any_slices(const Shape& shape);
  const OpCase& any_operation(skr_dtype dtype);

 private:
  Random random_;
};

}  // namespace test
