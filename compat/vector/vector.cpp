#include "Vector.h"

#include <array>
#include <cstdio>
#include <new>
#include <utility>

#include "operand.hpp"
#include "refusal.hpp"
#include "skerry/skerry.h"

namespace skr::vector {
namespace {

thread_local skr_status last_status = SKR_OK;

void report(const char* function, skr_status status, const char* reason) {
  last_status = status;
  std::fprintf(stderr, "%s: %s\n", function, reason);
}

template <class Body>
void guarded(const char* function, const Body& body) noexcept {
  try {
    body();
  } catch (const Refusal& refusal) {
    report(function, refusal.status(), refusal.what());
  } catch (const std::bad_alloc&) {
    report(function, SKR_ERROR_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    report(function, SKR_ERROR_INTERNAL, error.what());
  }
}

void require_size(const char* what, int size) {
  if (size < 0) {
    refuse(SKR_ERROR_ARGUMENT, "the ", what, ", ", size, ", is negative");
  }
}

struct Direction {
  Side from;
  Side to;
};

Direction direction_of(int kind) {
  switch (kind) {
    case VECTOR_HOST_TO_HOST: return {Side::Host, Side::Host};
    case VECTOR_HOST_TO_DEVICE: return {Side::Host, Side::Device};
    case VECTOR_DEVICE_TO_HOST: return {Side::Device, Side::Host};
    case VECTOR_DEVICE_TO_DEVICE: return {Side::Device, Side::Device};
    case VECTOR_COPY_DEFAULT: return {Side::Either, Side::Either};
    default: refuse(SKR_ERROR_ARGUMENT, "the kind of copy, ", kind, ", isn't one of 0 to 4");
  }
}

void copy(void* target, const void* source, int bytes, int kind) {
  const Direction direction = direction_of(kind);
  require_size("byte count", bytes);
  if (bytes == 0) {
    return;
  }
  const auto to = locate("target", target, bytes, direction.to);
  const auto from = locate("source", source, bytes, direction.from);
  skr_device device = SKR_DEVICE_CPU;
  for (const auto& allocation : {to, from}) {
    if (allocation && allocation->device != SKR_DEVICE_CPU) {
      device = allocation->device;
    }
  }
  const Stream stream = working_stream(device);
  bool host_may_touch = false;
  for (const auto& allocation : {to, from}) {
    if (allocation) {
      hand_over(*allocation, stream);
      host_may_touch |= allocation->kind != SKR_MEMORY_DEVICE;
    }
  }
  check(skr_memory_copy(target, source, bytes, stream.get()));
  // Skerry only enqueues a copy to or from its pinned and managed memory.
  if (host_may_touch) {
    check(skr_stream_synchronize(stream.get()));
  }
}

void apply(skr_op op, const Array& left, const Array& right, const Array& target) {
  const std::array operands{left.get(), right.get()};
  check(skr_apply_into(op, 2, operands.data(), SKR_F64, target.get()));
}

void add(int count, const double* left, const double* right, double* sum) {
  require_size("element count", count);
  if (count == 0) {
    return;
  }
  const Array first = wrap_doubles("first operand", left, {count});
  const Array second = wrap_doubles("second operand", right, {count});
  apply(SKR_OP_ADD, first, second, wrap_doubles("result", sum, {count}));
}

void raise_to(int count, const double* base, double exponent, double* power) {
  require_size("element count", count);
  if (count == 0) {
    return;
  }
  const Array bases = wrap_doubles("base", base, {count});
  const Array powers = wrap_doubles("result", power, {count});
  skr_array scalar = 0;
  check(skr_scalar(SKR_F64, &exponent, &scalar));
  apply(SKR_OP_POW, bases, Array(scalar), powers);
}

void correlate(int rows, int columns, int mask_rows, int mask_columns, const double* image,
               const double* mask, double* result) {
  if (rows < 1 || columns < 1 || mask_rows < 1 || mask_columns < 1) {
    refuse(SKR_ERROR_ARGUMENT, "sizes must be positive, but the image is ", rows, " x ", columns,
           " and the mask ", mask_rows, " x ", mask_columns);
  }
  if (mask_rows > rows || mask_columns > columns) {
    refuse(SKR_ERROR_SHAPE, "the ", mask_rows, " x ", mask_columns, " mask doesn't fit in the ",
           rows, " x ", columns, " image");
  }
  const Array pixels = wrap_doubles("image", image, {rows, columns});
  const Array weights = wrap_doubles("mask", mask, {mask_rows, mask_columns});
  const Array sums =
      wrap_doubles("result", result, {rows - mask_rows + 1, columns - mask_columns + 1});
  const skr_convolve_options options{
      sizeof options, sums.get(), SKR_MODE_VALID, SKR_BOUNDARY_FILL, 0, SKR_METHOD_AUTO, 0};
  check(skr_correlate2d(pixels.get(), weights.get(), &options, nullptr));
}

}  // namespace
}  // namespace skr::vector

using namespace skr::vector;

void* CudaMalloc(int bytes) {
  void* pointer = nullptr;
  guarded(__func__, [&] {
    require_size("byte count", bytes);
    check(skr_memory_allocate(bytes, SKR_MEMORY_DEVICE, 0, &pointer));
  });
  return pointer;
}

void CudaFree(void* pointer) {
  guarded(__func__, [&] { check(skr_memory_free(pointer)); });
}

void CudaMemcpy(void* target, const void* source, int bytes, int kind) {
  guarded(__func__, [&] { copy(target, source, bytes, kind); });
}

void Cuda_Add(int /*threads_per_block*/, int count, const double* left, const double* right,
              double* sum) {
  guarded(__func__, [&] { add(count, left, right, sum); });
}

void Cuda___powf(int /*threads_per_block*/, int count, const double* base, double exponent,
                 double* power) {
  guarded(__func__, [&] { raise_to(count, base, exponent, power); });
}

void Cuda_Conv2d(int /*threads_per_block*/, int /*count*/, int rows, int columns, int mask_rows,
                 int mask_columns, const double* image, const double* mask, double* result) {
  guarded(__func__,
          [&] { correlate(rows, columns, mask_rows, mask_columns, image, mask, result); });
}

void CudaDeviceSynchronize() {
  guarded(__func__, [] { check(skr_synchronize()); });
}

int CudaGetLastError() { return std::exchange(last_status, SKR_OK); }
