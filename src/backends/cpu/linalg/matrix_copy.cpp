#include "backends/cpu/linalg/matrix_copy.hpp"

#include <atomic>
#include <cstdlib>

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

struct Block {
  int64_t top;
  int64_t left;
  int64_t rows;
  int64_t columns;
};

/// A plainer view that gives the same block, if the block is off the diagonal.
Matrices simplified(Matrices from, const Block& block) {
  const bool is_below = block.top >= block.left + block.columns;
  if (from.form == Form::Whole || from.form == Form::Identity ||
      (!is_below && block.left < block.top + block.rows)) {
    return from;
  }
  if (from.form != Form::Symmetric && from.form != Form::Hermitian) {
    return from.as(from.is_upper() == is_below ? Form::Identity : Form::Whole);
  }
  if (!is_below) {
    std::swap(from.row_stride, from.column_stride);
    from.conjugates = from.conjugates != (from.form == Form::Hermitian);
  }
  return from.as(Form::Whole);
}

/// Takes the elements in the order of `lead`'s memory.
template <class Visit>
bool all_in_block(const Block& block, const Matrices& lead, const Visit& visit) {
  const int64_t bottom = block.top + block.rows;
  const int64_t right = block.left + block.columns;
  bool all = true;
  if (block.columns > 1 && std::abs(lead.column_stride) <= std::abs(lead.row_stride)) {
    for (int64_t i = block.top; i < bottom; ++i) {
      for (int64_t j = block.left; j < right; ++j) {
        all &= visit(i, j);
      }
    }
  } else {
    for (int64_t j = block.left; j < right; ++j) {
      for (int64_t i = block.top; i < bottom; ++i) {
        all &= visit(i, j);
      }
    }
  }
  return all;
}

template <class T>
bool copy_block(const Matrices from, const Matrices to, const Block block) {
  using portable::linalg::is_finite;
  if (!to.exists()) {
    return from.form == Form::Identity || all_in_block(block, from, [&](int64_t i, int64_t j) {
             return is_finite(from.form == Form::Whole ? from.at<T>(0, i, j)
                                                       : from.get<T>(0, i, j));
           });
  }
  if (from.form == Form::Whole && (from.conjugates == to.conjugates || portable::is_real<T>)) {
    return all_in_block(block, to, [&](int64_t i, int64_t j) {
      return is_finite(to.at<T>(0, i, j) = from.at<T>(0, i, j));
    });
  }
  if (from.form == Form::Identity) {
    return all_in_block(block, to, [&](int64_t i, int64_t j) {
      to.at<T>(0, i, j) = portable::linalg::number<T>(i == j ? 1 : 0);
      return true;
    });
  }
  return all_in_block(block, to, [&](int64_t i, int64_t j) {
    const T value = from.get<T>(0, i, j);
    to.set<T>(0, i, j, value);
    return is_finite(value);
  });
}

/// Quarters a block on the diagonal, since only there does each element need a test.
template <class T>
bool copy_parts(const Matrices& from, const Matrices& to, const Block& block) {
  const Matrices plain = simplified(from, block);
  const int64_t half = std::min(block.rows, block.columns) / 2;
  if (plain.form == Form::Whole || plain.form == Form::Identity || half < 4) {
    return copy_block<T>(plain, to, block);
  }
  bool all = true;
  for (const int64_t down : {int64_t{0}, half}) {
    for (const int64_t across : {int64_t{0}, half}) {
      all &= copy_parts<T>(
          from, to,
          {block.top + down, block.left + across, down == 0 ? half : block.rows - half,
           across == 0 ? half : block.columns - half});
    }
  }
  return all;
}

}  // namespace

Matrices matrix_of(const Matrices& batch, int64_t item, DType type) {
  Matrices one = batch;
  if (batch.data != nullptr) {
    one.data = static_cast<std::byte*>(batch.data) + item * batch.batch_stride * size_of(type);
  }
  return one;
}

bool copy_matrix(DType type, const Matrices& from, const Matrices& to, int64_t rows,
                 int64_t columns) {
  constexpr int64_t side = 32;
  const auto copy = with_inexact(type, []<class T>(T) { return &copy_parts<T>; });
  const int64_t across = divide_up(columns, side);
  std::atomic<bool> all = true;
  parallel_for(divide_up(rows, side) * across, 256, [&](int64_t begin, int64_t end) {
    for (int64_t number = begin; number < end; ++number) {
      const int64_t top = number / across * side;
      const int64_t left = number % across * side;
      const Block block{top, left, std::min(side, rows - top), std::min(side, columns - left)};
      if (!copy(from, to, block)) {
        all = false;
      }
    }
  });
  return all;
}

}  // namespace skr::cpu
