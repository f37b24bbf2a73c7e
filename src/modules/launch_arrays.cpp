#include "modules/launch_arrays.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "schedule/evaluate.hpp"
#include "schedule/write.hpp"

namespace skr {

void KernelArray::check(const Backend& gpu, const std::function<std::string()>& what) const {
  const Device& device = array.backend().device();
  device.require_usable();
  if (&device != &gpu.device() && (array.storage->by_hand() || (writable && array.is_lent()))) {
    fail(SKR_ERROR_ARGUMENT, "{} is {} on {}, but the kernel runs on {}: copy it across", what(),
         array.storage->by_hand() ? "placed by hand" : "borrowed", device.name(),
         gpu.device().name());
  }
  if (writable && !array.view.is_dense()) {
    require_writable(array);
    fail(SKR_ERROR_ARGUMENT,
         "{} may be written, so it must be row-major with no gaps, but has shape {} and strides {}",
         what(), to_string(array.shape()), to_string(array.view.strides));
  }
}

LaunchArrays::LaunchArrays(Backend& gpu, std::span<const KernelArray* const> arrays)
    : spans_(arrays.size()), pass_(gpu) {
  SmallVector<Storage*, 8> written;
  for (const KernelArray* used : arrays) {
    if (used->writable) {
      written.push_back(used->array.storage.get());
    }
  }
  std::ranges::sort(written);
  for (Storage* storage : written) {
    writing_.emplace_back(storage->write_mutex());
  }
  for (size_t i = 0; i < arrays.size(); ++i) {
    const auto& [array, writable] = *arrays[i];
    spans_[i] = {0, static_cast<uint64_t>(array.view.count())};
    if (!writable || array.view.count() == 0) {
      continue;
    }
    if (&array.backend() == &gpu) {
      spans_[i][0] = address_of(borrows_.emplace_back(array, true).data());
    } else if (find_visitor(array) == nullptr) {
      const NodePtr copy = make_copy(gpu, array.type(), whole(array.storage->node()));
      evaluate(copy);
      visitors_.push_back({array.storage.get(), resident(*copy, gpu)});
    }
  }
  for (const Visitor& visitor : visitors_) {
    pass_.write(visitor.copy);
  }
  for (size_t i = 0; i < arrays.size(); ++i) {
    const Array& array = arrays[i]->array;
    if (spans_[i][0] != 0 || array.view.count() == 0) {
      continue;
    }
    if (!array.view.is_dense()) {
      spans_[i][0] = address_of(read(pass_, whole(make_copy(gpu, array.type(), array.source()))));
    } else if (const Visitor* visitor = find_visitor(array)) {
      spans_[i][0] = address_of(visitor->copy->data() + array.view.offset * size_of(array.type()));
    } else {
      spans_[i][0] = address_of(read(pass_, array.source()));
    }
  }
}

const LaunchArrays::Visitor* LaunchArrays::find_visitor(const Array& array) const {
  const auto found = std::ranges::find(visitors_, array.storage.get(), &Visitor::storage);
  return found != visitors_.end() ? &*found : nullptr;
}

void LaunchArrays::publish() {
  for (const auto& [storage, copy] : visitors_) {
    storage->set_node(make_data(storage->backend(), storage->type(), storage->node()->shape, copy));
  }
}

}  // namespace skr
