#include "api/objects.hpp"

#include "runtime/runtime.hpp"

namespace skr::api {

static_assert(SKR_MAX_RANK == max_rank);

StreamLease usable_stream(skr_stream stream) {
  if (stream == 0) {
    return StreamLease(
        runtime().find(SKR_DEVICE_DEFAULT).device().default_stream().shared_from_this());
  }
  StreamLease lease = Streams::get(stream);
  lease->require_usable();
  return lease;
}

DType to_dtype(skr_dtype dtype) {
  if (dtype < 0 || dtype >= static_cast<skr_dtype>(dtype_count)) {
    fail(SKR_ERROR_TYPE, "{} is not a dtype", dtype);
  }
  return static_cast<DType>(dtype);
}

Dims to_dims(int32_t count, const int64_t* values, const char* name) {
  if (count < 0 || count > SKR_MAX_RANK) {
    fail(SKR_ERROR_SHAPE, "`{}` has {} axes, but a rank must be from 0 to {}", name, count,
         max_rank);
  }
  return count == 0 ? Dims() : Dims(&required(values, name), values + count);
}

Dims to_shape(int32_t rank, const int64_t* shape, DType type) {
  Dims dims = to_dims(rank, shape, "shape");
  check_shape(dims, type);
  return dims;
}

void hand_over(std::initializer_list<std::pair<skr_array*, const Array*>> results) {
  SmallVector<skr_array, 4> handles;
  try {
    for (const auto& [output, array] : results) {
      handles.push_back(output != nullptr ? Arrays::add(*array) : 0);
    }
  } catch (...) {
    for (const skr_array handle : handles) {
      if (handle != 0) {
        Arrays::remove(handle);
      }
    }
    throw;
  }
  const skr_array* handle = handles.begin();
  for (const auto& [output, array] : results) {
    if (output != nullptr) {
      *output = *handle;
    }
    ++handle;
  }
}

}  // namespace skr::api
