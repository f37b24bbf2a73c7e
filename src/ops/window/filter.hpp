#pragma once

#include "schedule/placement.hpp"

/// Image filters, as skerry/convolve.h defines them.
namespace skr {

struct Edges {
  Boundary boundary;
  double fill;
};

Array gaussian_filter(Backends& backends, const Array& image, double sigma, int64_t radius,
                      Edges edges);
Array box_filter(Backends& backends, const Array& image, int64_t rows, int64_t columns,
                 Edges edges);
Array sobel_filter(Backends& backends, const Array& image, int64_t axis, Edges edges);

}  // namespace skr
