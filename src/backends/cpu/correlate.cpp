// Direct correlation. A block of outputs, a few rows by a few vectors, stays in registers while the
// image rows under it go by, so each loaded vector feeds one multiply-add for every row of the
// block. Small masks are bound by memory, and larger ones by the multiply-add units.
#include <algorithm>
#include <cmath>
#include <vector>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/simd_targets.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/correlate.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int block_rows = 4;
constexpr int block_vectors = HWY_TARGET == HWY_AVX3 ? 4 : 2;

template <class T>
struct Correlation {
  const T* image;
  const T* mask;  ///< packed
  T* output;
  int64_t image_stride;
  int64_t output_stride;
  int64_t mask_rows;
  int64_t mask_columns;

  /// Every output adds its products in the mask's row-major order, whatever block it is in.
  template <int rows, int vectors, class D>
  HWY_INLINE void block(D d, int64_t y, int64_t x) const {
    constexpr auto lanes = static_cast<int64_t>(hn::MaxLanes(D()));
    std::array<std::array<hn::Vec<D>, vectors>, rows> sums;
    for (auto& row : sums) {
      row.fill(hn::Zero(d));
    }
    const T* line = image + y * image_stride + x;
    for (int64_t r = 0; r < rows + mask_rows - 1; ++r, line += image_stride) {
      for (int64_t j = 0; j < mask_columns; ++j) {
        std::array<hn::Vec<D>, vectors> values;
#pragma GCC unroll 4
        for (int v = 0; v < vectors; ++v) {
          values[v] = hn::LoadU(d, line + j + v * lanes);
        }
#pragma GCC unroll 4
        for (int o = 0; o < rows; ++o) {
          if (static_cast<uint64_t>(r - o) < static_cast<uint64_t>(mask_rows)) {
            const auto weight = hn::Set(d, mask[(r - o) * mask_columns + j]);
#pragma GCC unroll 4
            for (int v = 0; v < vectors; ++v) {
              sums[o][v] = hn::MulAdd(values[v], weight, sums[o][v]);
            }
          }
        }
      }
    }
#pragma GCC unroll 4
    for (int o = 0; o < rows; ++o) {
#pragma GCC unroll 4
      for (int v = 0; v < vectors; ++v) {
        hn::StoreU(sums[o][v], d, output + (y + o) * output_stride + x + v * lanes);
      }
    }
  }

  /// The last block slides back to end at the edge, and recomputes a few outputs.
  template <int rows, int vectors, class D>
  HWY_INLINE bool try_strip(D d, int64_t y, int64_t columns) const {
    constexpr auto width = static_cast<int64_t>(vectors * hn::MaxLanes(D()));
    for (int64_t x = 0; columns >= width && x < columns; x += width) {
      block<rows, vectors>(d, y, std::min(x, columns - width));
    }
    return columns >= width;
  }

  template <int rows>
  void strip(int64_t y, int64_t columns) const {
    if (!try_strip<rows, block_vectors>(hn::ScalableTag<T>(), y, columns) &&
        !try_strip<rows, 1>(hn::ScalableTag<T>(), y, columns)) {
      try_strip<rows, 1>(hn::CappedTag<T, 1>(), y, columns);
    }
  }
};

template <class T>
void correlate_as(const CorrelationPlan& plan, const std::byte* mask) {
  const Planes& output = plan.output;
  const int64_t strips = divide_up(output.rows, block_rows);
  const int64_t strip_work = output.columns * plan.mask.rows * plan.mask.columns;
  parallel_for(plan.batch * strips, divide_up(int64_t{1} << 18, strip_work),
               [&](int64_t begin, int64_t end) {
                 for (int64_t strip = begin; strip < end; ++strip) {
                   const int64_t item = strip / strips;
                   const Correlation<T> correlation{
                       reinterpret_cast<const T*>(plan.image.data) + item * plan.image.batch_stride,
                       reinterpret_cast<const T*>(mask),
                       reinterpret_cast<T*>(output.data) + item * output.batch_stride,
                       plan.image.row_stride,
                       output.row_stride,
                       plan.mask.rows,
                       plan.mask.columns};
                   int64_t y = strip % strips * block_rows;
                   if (y + block_rows <= output.rows) {
                     correlation.template strip<block_rows>(y, output.columns);
                     continue;
                   }
                   for (; y < output.rows; ++y) {
                     correlation.template strip<1>(y, output.columns);
                   }
                 }
               });
}

void correlate(const CorrelationPlan& plan, const std::byte* mask) {
  (plan.type == DType::F32 ? correlate_as<float> : correlate_as<double>)(plan, mask);
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(correlate);

bool CpuBackend::fft_is_faster(const CorrelationPlan& /*plan*/) const { return false; }

void CpuBackend::run(const CorrelationPlan& plan, Stream& /*stream*/) {
  if (plan.is_padded() || plan.method != CorrelationPlan::Method::Direct || !is_float(plan.type)) {
    fail(SKR_ERROR_NOT_SUPPORTED, "only direct, valid correlations of floats are supported so far");
  }
  std::vector<std::byte> mask(
      static_cast<size_t>(plan.mask.rows * plan.mask.columns * size_of(plan.type)));
  plan.pack(plan.mask, mask.data());
  HWY_DYNAMIC_DISPATCH(correlate)(plan, mask.data());
}

}  // namespace skr::cpu
#endif
