#include "ops/sort.hpp"

#include "ops/elementwise.hpp"
#include "ops/view.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

Array sort_along(Backends& backends, const Array& array, int64_t axis, bool gives_indices) {
  require_order("sorting", array.type());
  const size_t along = check_axis(axis, array.shape());
  const size_t last = array.view.rank() - 1;
  const Place place = place_op(backends, {&array, 1}, array.view.count());
  const Source rows = narrowed(dense(place, move_axis(array, along, last), array.type()).source());
  Pass pass(place.backend);
  const NodePtr output =
      make_output(pass, gives_indices ? DType::I64 : array.type(), rows.view.shape);
  if (output->count > 0) {
    const int64_t length = rows.view.shape.back();
    pass.run(SortPlan{array.type(), output->count / length, length, read(pass, rows), gives_indices,
                      output->home->data()});
  }
  const Array sorted = Array::of(output, place.by_hand);
  return along == last ? sorted : copy_to(place, move_axis(sorted, last, along), output->type);
}

}  // namespace

Array sort(Backends& backends, const Array& array, int64_t axis) {
  return sort_along(backends, array, axis, false);
}

Array sort_indices(Backends& backends, const Array& array, int64_t axis) {
  return sort_along(backends, array, axis, true);
}

}  // namespace skr
