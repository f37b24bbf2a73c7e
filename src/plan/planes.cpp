#include "plan/planes.hpp"

namespace skr {

std::optional<Planes> as_planes(const Layout& view) {
  const size_t row_axis = view.rank() - 2;
  Planes planes{.rows = view.shape[row_axis],
                .columns = view.shape.back(),
                .row_stride = view.strides[row_axis],
                .column_stride = view.shape.back() == 1 ? 1 : view.strides.back()};
  int64_t inner = 1;
  for (size_t axis = row_axis; axis-- > 0; inner *= view.shape[axis]) {
    if (inner == 1) {
      planes.batch_stride = view.shape[axis] == 1 ? 0 : view.strides[axis];
    } else if (view.shape[axis] != 1 && view.strides[axis] != planes.batch_stride * inner) {
      return std::nullopt;
    }
  }
  return planes;
}

bool has_contiguous_rows(const Layout& view) {
  const std::optional<Planes> planes = as_planes(view);
  return planes && planes->column_stride == 1;
}

Planes planes_at(const Layout& view, std::byte* data) {
  Planes planes = as_planes(view).value_or(Planes());
  planes.data = data;
  return planes;
}

}  // namespace skr
