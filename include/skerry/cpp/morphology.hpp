// Median, percentile, minimum and maximum filters, and grey and binary morphology.
#ifndef SKERRY_CPP_MORPHOLOGY_HPP
#define SKERRY_CPP_MORPHOLOGY_HPP

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "skerry/cpp/convolve.hpp"
#include "skerry/morphology.h"

namespace skerry {

/// Which elements make up a window.
class Footprint {
 public:
  /// An element and its two neighbours along each axis.
  Footprint() = default;
  /// A box with this side along every axis.
  Footprint(std::int64_t side) : sides_{side} {}
  /// A box with a side for each axis.
  Footprint(std::initializer_list<std::int64_t> sides) : Footprint(std::vector(sides)) {}
  Footprint(std::vector<std::int64_t> sides) : sides_(std::move(sides)), rank_(sides_.size()) {}
  /// The elements that aren't zero.
  Footprint(Array mask) : mask_(std::move(mask)), rank_(mask_.shape().size()) {}

  /// Calls `use` with the C struct. With no `axes`, they are the image's last: as many as this has,
  /// or else two.
  template <class Use>
  Computed over(const Array& image, const std::vector<std::int64_t>& axes, const Use& use) const {
    const std::size_t usual = std::clamp<std::size_t>(image.shape().size(), 1, 2);
    const std::size_t count = axes.empty() ? rank_.value_or(usual) : axes.size();
    if (rank_.value_or(count) != count) {
      throw Error(SKR_ERROR_SHAPE, "a footprint needs one side for each of the axes");
    }
    const auto sides = rank_ || sides_.empty() ? sides_ : std::vector(count, sides_[0]);
    auto plain = detail::sized<skr_footprint>();
    plain.axis_count = static_cast<std::int32_t>(count);
    plain.axes = axes.empty() ? nullptr : axes.data();
    plain.sides = sides.empty() ? nullptr : sides.data();
    plain.mask = mask_.handle();
    return use(&plain);
  }

 private:
  std::vector<std::int64_t> sides_;
  Array mask_;
  std::optional<std::size_t> rank_;
};

struct RankFilterOptions {
  std::vector<std::int64_t> axes{};
  /// By default symmetric, but for the morphology of booleans the fill.
  std::optional<Boundary> boundary{};
  double fill = 0;
  std::optional<DType> type{};  ///< by default the image's
};

namespace detail {

/// `function` takes the footprint, the boundary, the fill, the type and the result.
template <class Function>
Array pick(const Array& image, const Footprint& footprint, const RankFilterOptions& options,
           Boundary usual, const Function& function) {
  return footprint.over(image, options.axes, [&](const skr_footprint* plain) {
    return array_of(function, plain, static_cast<skr_boundary>(options.boundary.value_or(usual)),
                    options.fill, static_cast<skr_dtype>(options.type.value_or(image.dtype())));
  });
}

inline Array morph(skr_morphology operation, const Array& image, const Footprint& footprint,
                   std::int64_t iterations, const RankFilterOptions& options) {
  const bool is_binary = static_cast<skr_dtype>(image.dtype()) == SKR_BOOL;
  return pick(image, footprint, options, is_binary ? Boundary::fill : Boundary::symmetric,
              [&](const skr_footprint* plain, auto... rest) {
                return skr_morph(operation, image.handle(), plain, iterations, rest...);
              });
}

}  // namespace detail

inline Computed percentile_filter(const Array& image, double percent, const Footprint& footprint,
                                  const RankFilterOptions& options = {}) {
  return detail::pick(image, footprint, options, Boundary::symmetric, [&](auto... rest) {
    return skr_percentile_filter(image.handle(), percent, rest...);
  });
}

inline Computed median_filter(const Array& image, const Footprint& footprint,
                              const RankFilterOptions& options = {}) {
  return detail::pick(image, footprint, options, Boundary::symmetric,
                      [&](auto... rest) { return skr_median_filter(image.handle(), rest...); });
}

inline Computed minimum_filter(const Array& image, const Footprint& footprint,
                               const RankFilterOptions& options = {}) {
  return detail::pick(image, footprint, options, Boundary::symmetric,
                      [&](auto... rest) { return skr_minimum_filter(image.handle(), rest...); });
}

inline Computed maximum_filter(const Array& image, const Footprint& footprint,
                               const RankFilterOptions& options = {}) {
  return detail::pick(image, footprint, options, Boundary::symmetric,
                      [&](auto... rest) { return skr_maximum_filter(image.handle(), rest...); });
}

inline Computed erode(const Array& image, const Footprint& footprint = {},
                      std::int64_t iterations = 1, const RankFilterOptions& options = {}) {
  return detail::morph(SKR_MORPHOLOGY_ERODE, image, footprint, iterations, options);
}

inline Computed dilate(const Array& image, const Footprint& footprint = {},
                       std::int64_t iterations = 1, const RankFilterOptions& options = {}) {
  return detail::morph(SKR_MORPHOLOGY_DILATE, image, footprint, iterations, options);
}

inline Computed opening(const Array& image, const Footprint& footprint = {},
                        std::int64_t iterations = 1, const RankFilterOptions& options = {}) {
  return detail::morph(SKR_MORPHOLOGY_OPENING, image, footprint, iterations, options);
}

inline Computed closing(const Array& image, const Footprint& footprint = {},
                        std::int64_t iterations = 1, const RankFilterOptions& options = {}) {
  return detail::morph(SKR_MORPHOLOGY_CLOSING, image, footprint, iterations, options);
}

}  // namespace skerry

#endif
