// Writing arrays to streams.
#ifndef SKERRY_CPP_PRINT_HPP
#define SKERRY_CPP_PRINT_HPP

#include <complex>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "skerry/cpp/create.hpp"

namespace skerry {
namespace detail {

class Printer {
 public:
  Printer(std::ostream& out, const Array& array)
      : out_(out),
        width_(out.width(0)),
        shape_(array.shape()),
        is_long_(array.size() > most_shown) {}

  /// T holds any value of the array's type, and isn't a character.
  template <class T>
  void print(Array array) {
    std::vector<Slice> slices;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (is_cut(axis)) {
        slices.push_back(Slice::range(0, edge));
        const Array first = array.slice(slices);
        slices.back() = Slice::from(-edge);
        array = concatenate({first, array.slice(slices)}, static_cast<std::int64_t>(axis));
        slices.pop_back();
      }
      slices.push_back(Slice::all());
    }
    const std::vector<T> values = array.astype(dtype_of<T>).template to_vector<T>();
    auto next = values.begin();
    print_from(0, next);
  }

 private:
  static constexpr std::int64_t most_shown = 1000;
  static constexpr std::int64_t edge = 3;

  bool is_cut(std::size_t axis) const { return is_long_ && shape_[axis] > 2 * edge; }

  template <class Iterator>
  void print_from(std::size_t axis, Iterator& next) {  // NOLINT(misc-no-recursion): by the rank
    if (axis == shape_.size()) {
      out_.width(width_);
      out_ << *next++;
      return;
    }
    std::string gap = ",";
    gap.append(shape_.size() - axis - 1, '\n').append(axis + 1 < shape_.size() ? axis + 1 : 1, ' ');
    out_ << '[';
    for (std::int64_t i = 0; i < (is_cut(axis) ? 2 * edge : shape_[axis]); ++i) {
      if (i > 0) {
        out_ << gap;
      }
      if (i == edge && is_cut(axis)) {
        out_ << "..." << gap;
      }
      print_from(axis + 1, next);
    }
    out_ << ']';
  }

  std::ostream& out_;
  std::streamsize width_;
  Shape shape_;
  bool is_long_;
};

}  // namespace detail

/// Nested lists, with the stream's format and width for each element. Of over 1,000 elements, only
/// three at each end of each axis are computed and shown.
inline std::ostream& operator<<(std::ostream& out, const Array& array) {
  detail::Printer printer(out, array);
  const DType type = array.dtype();
  if (array.size() == 0) {
    out << "[]";
  } else if (type == DType::boolean) {
    printer.print<bool>(array);
  } else if (detail::is_signed(type)) {
    printer.print<std::int64_t>(array);
  } else if (detail::is_unsigned(type)) {
    printer.print<std::uint64_t>(array);
  } else if (detail::is_float(type)) {
    printer.print<double>(array);
  } else {
    printer.print<std::complex<double>>(array);
  }
  return out;
}

}  // namespace skerry

#endif
