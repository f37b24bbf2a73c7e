#pragma once

#include <optional>

#include "graph/array.hpp"

namespace skr {

/// A small array on the CPU, put away in no more room than an Array takes. Its storage, node and
/// buffer would take ten times that, which tells in a program that keeps a million.
class Packed {
 public:
  /// Whether the array is all of a small storage on the CPU that nothing else refers to.
  static bool suits(const Array& array);

  /// Nothing unless it suits and has been evaluated.
  static std::optional<Packed> of(const Array& array);

  Array unpacked() const;

  friend bool operator==(const Packed&, const Packed&) = default;

 private:
  explicit Packed(const Array& array);

  Backend* backend_;
  Dims shape_;
  SmallVector<std::byte, 32> bytes_;  ///< of one element, if it is a constant
  DType type_;
  bool by_hand_;
  bool is_constant_ = false;
};

static_assert(sizeof(Packed) <= sizeof(Array));

}  // namespace skr
