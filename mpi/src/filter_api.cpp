// The C entry points of the filters. Each says how far it reaches, and leaves the checking of its
// other arguments to the library's own call.
#include <algorithm>
#include <cmath>

#include "boundary.hpp"
#include "filter.hpp"

using namespace skr::mpi;
using skerry::detail::array_of;

namespace {

/// What the library's filters share.
struct Along {
  int32_t count;
  const int64_t* axes;  ///< NULL for the last ones
  skr_boundary boundary;
  double fill;

  size_t axis(const Grid& grid, int32_t nth) const {
    const auto rank = std::ssize(grid.shape);
    const int64_t given = axes != nullptr ? axes[nth] : nth - count;
    if (given < -rank || given >= rank) {
      fail(SKR_ERROR_INDEX, given, " is not an axis for shape ", grid.text_of(grid.shape));
    }
    return static_cast<size_t>(given < 0 ? given + rank : given);
  }

  /// `reach` gives how far it looks along the nth of the axes.
  Filter filter(const Grid& grid, const std::string& name,
                const std::function<int64_t(int32_t)>& reach,
                std::function<Array(const Array&)> apply) const {
    if (count < 1 || count > std::ssize(grid.shape)) {
      fail(SKR_ERROR_SHAPE, "a filter along ", count, " axes doesn't fit shape ",
           grid.text_of(grid.shape));
    }
    Filter made{name, Shape(grid.shape.size(), 0), boundary == SKR_BOUNDARY_WRAP, std::move(apply)};
    for (int32_t nth = 0; nth < count; ++nth) {
      const size_t along = axis(grid, nth);
      made.reach[along] = std::max<int64_t>(reach(nth), 0);
      made.words += text(", reaching ", made.reach[along], " along ", grid.name_of(along));
    }
    made.words += text(", boundary ", boundary, ", fill ", fill);
    return made;
  }

  /// The text of a list with a value for each axis.
  template <class T>
  std::string words_for(const T* values, const char* name) const {
    std::string words = name;
    for (int32_t nth = 0; nth < std::min<int32_t>(count, SKR_MAX_RANK); ++nth) {
      words += text(" ", required(values, name)[nth]);
    }
    return words;
  }
};

/// Even a side of 1 makes its axis one that the library filters along.
int64_t reach_of(int64_t side) { return std::max<int64_t>(side / 2, 1); }

template <class Describe>
skr_status filtering(skr_mpi_split split, skr_array block, skr_array* result,
                     const Describe& describe) {
  return giving_array(split, result, [&](Split& found) {
    return filter(found, block, [&](Device device) { return describe(found.grid(), device); });
  });
}

Filter sliding(const Grid& grid, const char* name, decltype(skr_correlate)& slide, skr_array mask,
               const Along& given, skr_method method) {
  const Array weights = shared(mask);
  const Shape sides = weights.shape();
  if (given.count != (given.axes != nullptr ? std::ssize(sides) : 0)) {
    fail(SKR_ERROR_ARGUMENT, "a mask of shape ", grid.text_of(sides), " needs ", sides.size(),
         " axes, or none and NULL, but has ", given.count);
  }
  Along along = given;
  along.count = weights.rank();
  return along.filter(
      grid,
      text(name, " by ", grid.text_of(sides), " of ", to_string(weights.dtype()), ", method ",
           method),
      [&](int32_t nth) { return reach_of(sides[static_cast<size_t>(nth)]); },
      [=, &slide](const Array& image) {
        auto options = skerry::detail::sized<skr_convolve_options>();
        options.mode = SKR_MODE_SAME;
        options.boundary = given.boundary;
        options.fill = given.fill;
        options.method = method;
        return array_of(slide, image.handle(), mask, given.count, given.axes, &options);
      });
}

}  // namespace

skr_status skr_mpi_correlate(skr_mpi_split split, skr_array block, skr_array mask,
                             int32_t axis_count, const int64_t* axes, skr_boundary boundary,
                             double fill, skr_method method, skr_array* result) {
  return filtering(split, block, result, [&](const Grid& grid, Device) {
    return sliding(grid, "correlate", skr_correlate, mask, {axis_count, axes, boundary, fill},
                   method);
  });
}

skr_status skr_mpi_convolve(skr_mpi_split split, skr_array block, skr_array mask,
                            int32_t axis_count, const int64_t* axes, skr_boundary boundary,
                            double fill, skr_method method, skr_array* result) {
  return filtering(split, block, result, [&](const Grid& grid, Device) {
    return sliding(grid, "convolve", skr_convolve, mask, {axis_count, axes, boundary, fill},
                   method);
  });
}

skr_status skr_mpi_gaussian_filter(skr_mpi_split split, skr_array block, int32_t axis_count,
                                   const int64_t* axes, const double* sigmas, const int64_t* radii,
                                   skr_boundary boundary, double fill, skr_dtype dtype,
                                   skr_array* result) {
  const auto reach = [&](int32_t nth) -> int64_t {
    if (!(sigmas[nth] > 0 && sigmas[nth] < 1e15)) {
      return 0;  // the axis is left alone, or the library refuses it
    }
    return radii != nullptr && radii[nth] != -1 ? radii[nth] : std::lround(4 * sigmas[nth]);
  };
  const auto apply = [&](const Array& image) {
    return array_of(skr_gaussian_filter_axes, image.handle(), axis_count, axes, sigmas, radii,
                    boundary, fill, dtype);
  };
  return filtering(split, block, result, [&](const Grid& grid, Device) {
    const Along along{axis_count, required(axes, "axes"), boundary, fill};
    return along.filter(grid, text("Gaussian with ", along.words_for(sigmas, "sigmas")), reach,
                        apply);
  });
}

skr_status skr_mpi_box_filter(skr_mpi_split split, skr_array block, int32_t axis_count,
                              const int64_t* axes, const int64_t* sides, skr_boundary boundary,
                              double fill, skr_dtype dtype, skr_array* result) {
  const auto apply = [&](const Array& image) {
    return array_of(skr_box_filter_axes, image.handle(), axis_count, axes, sides, boundary, fill,
                    dtype);
  };
  return filtering(split, block, result, [&](const Grid& grid, Device device) {
    const Along along{axis_count, required(axes, "axes"), boundary, fill};
    Filter box = along.filter(
        grid, text("box with ", along.words_for(sides, "sides")),
        [&](int32_t nth) { return reach_of(sides[nth]); }, apply);
    Shape by_axis(grid.shape.size(), 0);
    for (int32_t nth = 0; nth < axis_count; ++nth) {
      by_axis[along.axis(grid, nth)] = sides[nth];
    }
    box.periods = periods_of_box(grid.shape, by_axis, device);
    return box;
  });
}

skr_status skr_mpi_sobel_filter(skr_mpi_split split, skr_array block, int32_t axis_count,
                                const int64_t* axes, int64_t axis, skr_boundary boundary,
                                double fill, skr_dtype dtype, skr_array* result) {
  const auto apply = [&](const Array& image) {
    return array_of(skr_sobel_filter_axes, image.handle(), axis_count, axes, axis, boundary, fill,
                    dtype);
  };
  return filtering(split, block, result, [&](const Grid& grid, Device) {
    const Along along{axis_count, required(axes, "axes"), boundary, fill};
    return along.filter(grid, text("Sobel across ", axis), [](int32_t) { return 1; }, apply);
  });
}

skr_status skr_mpi_filter(skr_mpi_split split, skr_array block, const int64_t* reach, int32_t wraps,
                          skr_mpi_filter_body body, void* context, skr_array* result) {
  const auto apply = [&](const Array& image) {
    skr_array made = 0;
    const skr_status status = body(image.handle(), context, &made);
    Array filtered = Array::adopt(status == SKR_OK ? made : 0);
    if (const std::optional<Error> failure = std::exchange(reported_failure(), std::nullopt)) {
      throw Error(*failure);
    }
    check(status);
    return filtered;
  };
  return filtering(split, block, result, [&](const Grid& grid, Device) {
    required(body, "body");
    const Shape widths = list_of(required(reach, "reach"), grid.shape.size());
    if (std::ranges::min(widths) < 0) {
      fail(SKR_ERROR_ARGUMENT, "the reach ", grid.text_of(widths), " is negative");
    }
    return Filter{
        text("your own, reaching ", grid.text_of(widths), wraps != 0 ? " round the ends" : ""),
        widths, wraps != 0, apply};
  });
}
