// The elements that indices or a mask pick. These wait for the device.
#ifndef SKERRY_CPP_SELECT_HPP
#define SKERRY_CPP_SELECT_HPP

#include <cstdint>
#include <type_traits>

#include "skerry/cpp/promotion.hpp"
#include "skerry/select.h"

namespace skerry {

/// Without an axis, indices are row-major positions in the whole array.
inline Computed gather(const Array& array, const Array& indices,
                       std::int64_t axis = SKR_AXIS_FLAT) {
  return detail::array_of(skr_gather, array.handle(), indices.handle(), axis);
}

inline void scatter(const Array& target, const Array& indices, const Operand& values,
                    std::int64_t axis = SKR_AXIS_FLAT) {
  check(skr_scatter(target.handle(), indices.handle(), axis,
                    detail::Operands::fitting(values, target.dtype())));
}

inline void scatter_add(const Array& target, const Array& indices, const Operand& values,
                        std::int64_t axis = SKR_AXIS_FLAT) {
  check(skr_scatter_add(target.handle(), indices.handle(), axis,
                        detail::Operands::fitting(values, target.dtype())));
}

// A write to a Computed would be lost.
template <class Target, std::enable_if_t<std::is_same_v<Target, Computed>, int> = 0>
void scatter(Target&&, const Array&, const Operand&, std::int64_t = 0) = delete;
template <class Target, std::enable_if_t<std::is_same_v<Target, Computed>, int> = 0>
void scatter_add(Target&&, const Array&, const Operand&, std::int64_t = 0) = delete;

/// The row-major positions of the non-zero elements.
inline Computed where(const Array& mask) { return detail::array_of(skr_where, mask.handle()); }
/// The same as i64 or i32.
inline Computed where(const Array& mask, DType type) {
  return detail::array_of(skr_where_as, mask.handle(), static_cast<skr_dtype>(type));
}

inline Computed compress(const Array& array, const Array& mask) {
  return detail::array_of(skr_compress, array.handle(), mask.handle());
}

}  // namespace skerry

#endif
