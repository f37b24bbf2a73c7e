// Sliding::gives, and the reference that it compares with.
#include <algorithm>
#include <cmath>

#include "support/sliding.hpp"

namespace test {
namespace {

/// The source of each position along one axis of the padded image.
Shape padded_line(const Sliding& sliding, size_t axis) {
  const size_t image_axis = sliding.image.shape.size() - 2 + axis;
  const int64_t reach = sliding.mask_shape()[axis] - 1;
  // Each mode is a part of the full result, whose first output covers one element of the image.
  const int64_t middle = sliding.flip ? reach / 2 : (reach + 1) / 2;
  const int64_t skipped = std::array{int64_t{0}, middle, reach}.at(sliding.mode);
  Shape sources(sliding.result_shape()[image_axis] + reach);
  for (int64_t i = 0; i < std::ssize(sources); ++i) {
    sources[i] = source_of(i + skipped - reach, sliding.image.shape[image_axis], sliding.boundary);
  }
  return sources;
}

/// A whole number modulo 2^64. The direct conversion from long double is many times slower.
uint64_t low_bits(Number value) {
  const auto rounded = static_cast<double>(value);
  return static_cast<uint64_t>(std::abs(rounded) < 0x1p53 ? static_cast<int64_t>(rounded)
                                                          : std::llrint(value));
}

struct Expectation {
  Number value = 0;
  Number tolerance = 0;

  bool admits(Number actual) const {
    return std::isfinite(value) ? std::abs(actual - value) <= tolerance : identical(actual, value);
  }
};

/// The expected outputs for one image of the batch.
class Reference {
 public:
  Reference(const Sliding& sliding, int64_t item)
      : sliding_(sliding), dtype_(sliding.result_type()), mask_shape_(sliding.mask_shape()) {
    pad(item);
    list_taps();
  }

  int64_t taps() const { return std::ssize(taps_); }

  Expectation at(int64_t y, int64_t x) const {
    const Number* window = &padded_[y * width_ + x];
    return is_float(dtype_) ? float_sum(window) : integer_sum(window);
  }

 private:
  struct Tap {
    int64_t offset;
    Number weight;
  };

  void pad(int64_t item) {
    const Grid& image = sliding_.image;
    const int64_t image_rows = image.shape[image.shape.size() - 2];
    const Shape rows = padded_line(sliding_, 0);
    const Shape columns = padded_line(sliding_, 1);
    const Number fill = converted(sliding_.fill, SKR_F64, dtype_);
    width_ = std::ssize(columns);
    padded_.reserve(rows.size() * columns.size());
    for (const int64_t y : rows) {
      for (const int64_t x : columns) {
        const int64_t index = (item * image_rows + y) * image.shape.back() + x;
        const Number value =
            y < 0 || x < 0 ? fill : converted(image.values[index], image.dtype, dtype_);
        padded_.push_back(value);
        all_finite_ = all_finite_ && std::isfinite(value);
        largest_ = std::isfinite(value) ? std::max(largest_, std::abs(value)) : largest_;
      }
    }
  }

  Number weight(size_t mask, int64_t index) const {
    const Grid& grid = sliding_.masks[mask];
    return converted(grid.values[sliding_.flip ? std::ssize(grid.values) - 1 - index : index],
                     grid.dtype, dtype_);
  }

  Number weight_at(int64_t i, int64_t j) const {
    if (sliding_.masks.size() == 1) {
      return weight(0, i * mask_shape_[1] + j);
    }
    return is_float(dtype_) ? weight(0, i) * weight(1, j)
                            : wrapped(__int128_t(weight(0, i)) * __int128_t(weight(1, j)), dtype_);
  }

  void list_taps() {
    for (int64_t i = 0; i < mask_shape_[0]; ++i) {
      for (int64_t j = 0; j < mask_shape_[1]; ++j) {
        const Number value = weight_at(i, j);
        if (value != 0 || !all_finite_) {
          taps_.push_back({i * width_ + j, value});
        }
        mask_norm_ += std::abs(value);
      }
    }
  }

  Expectation integer_sum(const Number* window) const {
    uint64_t sum = 0;
    for (const Tap& tap : taps_) {
      sum += low_bits(window[tap.offset]) * low_bits(tap.weight);
    }
    return {wrapped(sum, SKR_I64), 0};
  }

  Expectation float_sum(const Number* window) const {
    Number sum = 0;
    Number magnitude = 0;
    double non_finite = 0;  // apart, because long double arithmetic on them is very slow
    for (const Tap& tap : taps_) {
      const Number pixel = window[tap.offset];
      if (std::isfinite(pixel) && std::isfinite(tap.weight)) {
        sum += pixel * tap.weight;
        magnitude += std::abs(pixel * tap.weight);
      } else {
        non_finite += static_cast<double>(pixel) * static_cast<double>(tap.weight);
      }
    }
    if (non_finite != 0) {
      return {non_finite, 0};
    }
    return {std::abs(sum) > most_of(dtype_) ? sum * infinity : sum, tolerance(magnitude)};
  }

  Number tolerance(Number magnitude) const {
    const bool separable = sliding_.masks.size() == 2;
    const int64_t terms = separable ? mask_shape_[0] + mask_shape_[1] : count_of(mask_shape_);
    const Number direct = terms * epsilon_of(dtype_) * magnitude;
    // Under a large mask this is often the tighter bound, and the transform alone must meet it.
    const Number fft = 16 * epsilon_of(dtype_) * largest_ * mask_norm_;
    return sliding_.method == SKR_METHOD_FFT && all_finite_ ? std::min(direct, fft) : direct;
  }

  const Sliding& sliding_;
  skr_dtype dtype_;
  Shape mask_shape_;
  Numbers padded_;
  int64_t width_ = 0;
  bool all_finite_ = true;
  Number largest_ = 0;
  std::vector<Tap> taps_;
  Number mask_norm_ = 0;
};

/// Whether to check the output at [y, x], of `rows` by `columns`, when not all can be.
bool is_sampled(int64_t y, int64_t x, int64_t rows, int64_t columns) {
  const auto on_line = [](int64_t i, int64_t n) { return i == 0 || i == n / 2 || i == n - 1; };
  return on_line(y, rows) || on_line(x, columns) || (y * columns + x) % 1009 == 0;
}

}  // namespace

int64_t source_of(int64_t index, int64_t extent, skr_boundary boundary) {
  while (index < 0 || index >= extent) {
    switch (boundary) {
      case SKR_BOUNDARY_FILL: return -1;
      case SKR_BOUNDARY_WRAP: index += index < 0 ? extent : -extent; break;
      case SKR_BOUNDARY_SYMMETRIC: index = (index < 0 ? -1 : 2 * extent - 1) - index; break;
      case SKR_BOUNDARY_NEAREST: return index < 0 ? 0 : extent - 1;
      default: index = extent == 1 ? 0 : (index < 0 ? 0 : 2 * extent - 2) - index;
    }
  }
  return index;
}

testing::AssertionResult Sliding::gives(const Value& result) const {
  // A GPU has more kinds of tile and edge, and usually more cores beside it.
  const int64_t most_terms_in_full = default_device() == SKR_DEVICE_CPU ? 2'500'000 : 15'000'000;
  const Shape shape = result_shape();
  if (result.shape() != shape || result.dtype() != result_type()) {
    return testing::AssertionFailure() << *this << ": the result is " << name_of(result.dtype())
                                       << testing::PrintToString(result.shape()) << ", not "
                                       << name_of(result_type()) << testing::PrintToString(shape);
  }
  const Numbers actual = numbers_in(result);
  const int64_t rows = shape[shape.size() - 2];
  const int64_t columns = shape.back();
  int64_t checked = 0;
  int64_t wrong = 0;
  testing::Message first;
  for (int64_t item = 0; item * rows * columns < std::ssize(actual); ++item) {
    const Reference reference(*this, item);
    const bool in_full =
        reference.taps() <= 9 || reference.taps() * std::ssize(actual) <= most_terms_in_full;
    for (int64_t i = 0; i < rows * columns; ++i) {
      const auto [y, x] = std::div(i, columns);
      if (!in_full && !is_sampled(y, x, rows, columns)) {
        continue;
      }
      const Expectation expected = reference.at(y, x);
      const Number found = actual[item * rows * columns + i];
      ++checked;
      if (!expected.admits(found) && wrong++ == 0) {
        first << "image " << item << ", row " << y << ", column " << x << " is " << to_text(found)
              << ", not " << to_text(expected.value) << " within " << to_text(expected.tolerance);
      }
    }
  }
  if (wrong == 0) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << *this << ": " << first << "; " << wrong << " of the "
                                     << checked << " outputs checked are wrong";
}

}  // namespace test
