// Indexing with a[i] and a(i, j).
#ifndef SKERRY_CPP_SUBARRAY_HPP
#define SKERRY_CPP_SUBARRAY_HPP

#include <utility>

#include "skerry/cpp/ops.hpp"

namespace skerry {

/// A view that `=` writes to, as in `a(i, j) = 1`. A variable of this type has no `=`, which could
/// mean either a write or a new name: use `assign`, or declare it an Array.
class Subarray : public Array {
 public:
  explicit Subarray(Array view) : Array(std::move(view)) {}
  Subarray(const Subarray&) = default;
  Subarray(Subarray&&) noexcept = default;
  Subarray& operator=(const Subarray&) & = delete;
  Subarray& operator=(Subarray&&) & = delete;
  ~Subarray() = default;

  Subarray& operator=(const Operand& source) && {
    assign(source);
    return *this;
  }
};

inline Subarray Array::operator[](Slice first) const& { return Subarray(slice({first})); }
inline Subarray Array::operator[](Slice first) && { return (*this)[first]; }

template <class... Slices>
Subarray Array::operator()(Slices... slices) const& {
  return Subarray(slice({Slice(slices)...}));
}

template <class... Slices>
Subarray Array::operator()(Slices... slices) && {
  return (*this)(slices...);
}

}  // namespace skerry

#endif
