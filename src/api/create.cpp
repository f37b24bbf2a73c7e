#include "ops/create.hpp"

#include "api/objects.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

/// An entry point that calls `make(place, type, shape)`.
template <class Make>
skr_status creating(skr_dtype dtype, int32_t rank, const int64_t* extents, skr_device device,
                    skr_array* array, const Make& make) {
  return returning_array(array, [&] {
    const DType type = to_dtype(dtype);
    const Dims shape = to_shape(rank, extents, type);
    return make(place_new(runtime(), device, element_count(shape)), type, shape);
  });
}

}  // namespace

skr_status skr_array_sequence(skr_dtype dtype, int32_t rank, const int64_t* shape,
                              const void* start, const void* step, skr_device device,
                              skr_array* array) {
  return creating(dtype, rank, shape, device, array,
                  [&](const Place& place, DType type, const Dims& dims) {
                    require_address(start, "start");
                    require_address(step, "step");
                    return sequence(runtime(), place, type, dims, start, step);
                  });
}

skr_status skr_array_linspace(skr_dtype dtype, double first, double last, int64_t count,
                              skr_device device, skr_array* array) {
  return creating(dtype, 1, &count, device, array,
                  [&](const Place& place, DType type, const Dims&) {
                    return linspace(runtime(), place, type, first, last, count);
                  });
}

skr_status skr_array_eye(skr_dtype dtype, int64_t rows, int64_t columns, int64_t offset,
                         skr_device device, skr_array* array) {
  const std::array shape{rows, columns};
  return creating(dtype, 2, shape.data(), device, array,
                  [&](const Place& place, DType type, const Dims& dims) {
                    return eye(runtime(), place, type, dims, offset);
                  });
}

skr_status skr_array_random(skr_distribution distribution, skr_dtype dtype, int32_t rank,
                            const int64_t* shape, uint64_t seed, uint64_t skip, skr_device device,
                            skr_array* array) {
  return creating(dtype, rank, shape, device, array,
                  [&](const Place& place, DType type, const Dims& dims) {
                    if (distribution != SKR_UNIFORM && distribution != SKR_NORMAL) {
                      fail(SKR_ERROR_ARGUMENT, "{} is not a distribution", distribution);
                    }
                    const auto draw = distribution == SKR_UNIFORM ? uniform : normal;
                    return draw(runtime(), place, type, dims, {seed, skip});
                  });
}
