// The plans of the module cufft. Each function gives a cufftResult. As in C, a plan's first size is
// the slowest to vary, and no transform is scaled.
#include "skerry/fft.h"

#include <algorithm>
#include <cstdio>
#include <map>
#include <mutex>

#include "libraries/array.hpp"

using namespace skr::cuf;

namespace {

enum Status : uint8_t {
  Done,
  InvalidPlan,
  AllocationFailed,
  InvalidType,
  InvalidValue,
  ExecutionFailed = 6,
  InvalidSize = 8
};

struct Transform {
  skr_dtype input;
  skr_dtype output;
};

const std::map<int, Transform> transforms = {
    {0x2a, {SKR_F32, SKR_CF32}}, {0x2c, {SKR_CF32, SKR_F32}}, {0x29, {SKR_CF32, SKR_CF32}},
    {0x6a, {SKR_F64, SKR_CF64}}, {0x6c, {SKR_CF64, SKR_F64}}, {0x69, {SKR_CF64, SKR_CF64}}};

bool is_real(skr_dtype dtype) { return dtype == SKR_F32 || dtype == SKR_F64; }

struct Layout {
  std::vector<int64_t> embedding;  ///< empty for the basic layout
  int64_t stride = 1;
  int64_t distance = 0;
};

struct Plan {
  int type = 0;
  std::vector<int64_t> sizes;
  int64_t batch = 0;
  Layout input;
  Layout output;
  intptr_t stream = 0;

  /// In the basic layout, a real transform in place pads its rows to hold the complex ones.
  Array side(void* data, const Layout& layout, skr_dtype dtype, skr_dtype other,
             bool in_place) const {
    std::vector<int64_t> shape = sizes;
    const int64_t half = sizes.back() / 2 + 1;
    shape.back() = is_real(other) ? half : sizes.back();
    std::vector<int64_t> embedding = layout.embedding;
    if (embedding.empty()) {
      embedding = shape;
      embedding.back() = is_real(dtype) && in_place ? 2 * half : shape.back();
    }
    std::vector<int64_t> strides(shape.size() + 1, layout.stride);
    for (size_t axis = shape.size(); axis > 0; --axis) {
      strides[axis - 1] = strides[axis] * embedding[axis - 1];
    }
    strides[0] = layout.embedding.empty() ? strides[0] : layout.distance;
    shape.insert(shape.begin(), batch);
    return Array::over(data, dtype, shape, strides);
  }
};

struct Plans {
  std::mutex mutex;
  std::map<int, Plan> by_handle;
  int count = 0;
};

Plans& plans() {
  static auto* all = new Plans;
  return *all;
}

template <class Work>
int with_plan(int handle, const Work& work) noexcept {
  try {
    const std::scoped_lock lock(plans().mutex);
    const auto found = plans().by_handle.find(handle);
    return found != plans().by_handle.end() ? work(found->second) : InvalidPlan;
  } catch (const Failure& failure) {
    std::fprintf(stderr, "cufft: %s\n", failure.what());
    return failure.status() == SKR_ERROR_OUT_OF_MEMORY ? AllocationFailed : ExecutionFailed;
  } catch (const std::exception&) {
    return AllocationFailed;
  }
}

}  // namespace

extern "C" {

int skr_cuf_fft_create(int* handle) {
  const std::scoped_lock lock(plans().mutex);
  *handle = ++plans().count;
  plans().by_handle[*handle] = {};
  return Done;
}

/// An embedding is null for the basic layout.
int skr_cuf_fft_make(int handle, int rank, const int* sizes, const int* input_embedding,
                     int input_stride, int input_distance, const int* output_embedding,
                     int output_stride, int output_distance, int type, int batch) {
  return with_plan(handle, [&](Plan& plan) {
    if (!transforms.contains(type)) {
      return InvalidType;
    }
    if (rank < 1 || rank > 3 || batch < 1 || *std::min_element(sizes, sizes + rank) < 1) {
      return InvalidSize;
    }
    plan = {type, {sizes, sizes + rank}, batch, {}, {}, plan.stream};
    if (input_embedding != nullptr && output_embedding != nullptr) {
      plan.input = {{input_embedding, input_embedding + rank}, input_stride, input_distance};
      plan.output = {{output_embedding, output_embedding + rank}, output_stride, output_distance};
    }
    return Done;
  });
}

int skr_cuf_fft_set_stream(int handle, intptr_t stream) {
  return with_plan(handle, [&](Plan& plan) {
    plan.stream = stream;
    return Done;
  });
}

int skr_cuf_fft_destroy(int handle) {
  return with_plan(handle, [&](Plan& /*plan*/) {
    plans().by_handle.erase(handle);
    return Done;
  });
}

/// `direction` is -1 forward and 1 back.
int skr_cuf_fft_execute(int handle, int type, void* input, void* output, int direction) {
  return with_plan(handle, [&](const Plan& plan) {
    if (plan.type != type || (direction != -1 && direction != 1)) {
      return plan.type != type ? InvalidPlan : InvalidValue;
    }
    const auto [from, to] = transforms.at(type);
    const StreamScope scope(plan.stream);
    const skr_fft_options options{sizeof options, nullptr, plan.sizes.data(),
                                  static_cast<int32_t>(plan.sizes.size()),
                                  direction < 0 ? SKR_FFT_NORM_BACKWARD : SKR_FFT_NORM_FORWARD};
    const skr_fft_kind kind = is_real(from)   ? SKR_FFT_REAL_FORWARD
                              : is_real(to)   ? SKR_FFT_REAL_INVERSE
                              : direction < 0 ? SKR_FFT_FORWARD
                                              : SKR_FFT_INVERSE;
    const Array result = Array::from(
        skr_fft, kind, plan.side(input, plan.input, from, to, input == output), &options);
    plan.side(output, plan.output, to, from, input == output).assign(result);
    return Done;
  });
}
}
