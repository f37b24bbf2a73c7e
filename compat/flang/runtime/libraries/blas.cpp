// The matrix products of the modules cublas and cublas_v2. Each function gives a cublasStatus_t. A
// scalar argument may be on either side.
#include <algorithm>
#include <bit>
#include <complex>
#include <cstdio>

#include "entry_points.hpp"
#include "libraries/array.hpp"
#include "skerry/reduce.h"

using namespace skr::cuf;

namespace {

enum Status : uint8_t { Done = 0, AllocationFailed = 3, InvalidValue = 7, ExecutionFailed = 13 };
enum Transposition : uint8_t { Plain, Transposed, Conjugated };

/// It is the module's type `context`, and comes before the BLAS's own arguments.
struct Call {
  intptr_t stream;
  skr_dtype dtype;

  bool is_complex() const { return dtype == SKR_CF32 || dtype == SKR_CF64; }

  /// As in the BLAS, a negative step starts from the far end.
  Array row(const void* x, int n, int step) const {
    const int64_t first = step < 0 ? int64_t{1 - n} * step : 0;
    return Array::over(static_cast<const std::byte*>(x) + first * bytes_in(dtype), dtype, {1, 1, n},
                       {0, 0, step});
  }

  /// The transposes of `count` matrices, each of which is `rows` by `columns` after `how`.
  Array transposes(const void* a, int how, int rows, int columns, int leading, int64_t count = 1,
                   int64_t step = 0) const {
    if (how < Plain || how > Conjugated || leading < std::max(how == Plain ? rows : columns, 1)) {
      throw Failure("a leading dimension is too small, or a transposition is unknown", 0,
                    SKR_ERROR_ARGUMENT);
    }
    Array matrices = Array::over(a, dtype, {count, columns, rows},
                                 {step, how == Plain ? leading : 1, how == Plain ? 1 : leading});
    return how == Conjugated && is_complex() ? Array::applying(SKR_OP_CONJ, dtype, {matrices})
                                             : std::move(matrices);
  }
};

class Scalar {
 public:
  Scalar(const void* address, skr_dtype dtype) : dtype_(dtype) {
    skr_cuf_move(&bits_, address, bytes_in(dtype));
  }

  bool equals(double real) const {
    return dtype_ == SKR_F32 || dtype_ == SKR_CF32
               ? std::bit_cast<std::complex<float>>(bits_.real()) == static_cast<float>(real)
               : bits_ == real;
  }

  Array times(Array x) const {
    return equals(1) ? std::move(x)
                     : Array::applying(SKR_OP_MULTIPLY, dtype_,
                                       {Array::from(skr_scalar, dtype_, &bits_), x});
  }

 private:
  skr_dtype dtype_;
  std::complex<double> bits_;  ///< a narrower type is in its first bytes
};

/// target = alpha * left right + beta * target. What a zero multiplies isn't read.
void update(const Call& call, const Array& target, const void* alpha, const Array& left,
            const Array& right, const void* beta) {
  const Scalar first(alpha, call.dtype);
  const Scalar second(beta, call.dtype);
  const std::complex<double> zero;
  Array value = first.equals(0) ? Array::from(skr_scalar, call.dtype, &zero)
                                : first.times(Array::from(skr_matmul, left, right, call.dtype));
  if (!second.equals(0)) {
    value = Array::applying(SKR_OP_ADD, call.dtype,
                            {value, second.times(Array::from(skr_array_share, target))});
  }
  target.assign(value);
}

template <class Work>
int run(const Call& call, std::initializer_list<int> sizes, const Work& work) noexcept {
  try {
    if (std::min(sizes) < 0) {
      return InvalidValue;
    }
    const StreamScope scope(call.stream);
    work();
    return Done;
  } catch (const Failure& failure) {
    std::fprintf(stderr, "cublas: %s\n", failure.what());
    return failure.status() == SKR_ERROR_ARGUMENT        ? InvalidValue
           : failure.status() == SKR_ERROR_OUT_OF_MEMORY ? AllocationFailed
                                                         : ExecutionFailed;
  } catch (const std::exception&) {
    return AllocationFailed;
  }
}

}  // namespace

extern "C" {

int skr_cuf_blas_gemmstridedbatched(const Call& call, int how_a, int how_b, int m, int n, int k,
                                    const void* alpha, const void* a, int lda, int64_t a_step,
                                    const void* b, int ldb, int64_t b_step, const void* beta,
                                    void* c, int ldc, int64_t c_step, int count) {
  return run(call, {m, n, k, count}, [&] {
    update(call, call.transposes(c, Plain, m, n, ldc, count, c_step), alpha,
           call.transposes(b, how_b, k, n, ldb, count, b_step),
           call.transposes(a, how_a, m, k, lda, count, a_step), beta);
  });
}

int skr_cuf_blas_gemm(const Call& call, int how_a, int how_b, int m, int n, int k,
                      const void* alpha, const void* a, int lda, const void* b, int ldb,
                      const void* beta, void* c, int ldc) {
  return skr_cuf_blas_gemmstridedbatched(call, how_a, how_b, m, n, k, alpha, a, lda, 0, b, ldb, 0,
                                         beta, c, ldc, 0, 1);
}

int skr_cuf_blas_gemv(const Call& call, int how, int m, int n, const void* alpha, const void* a,
                      int lda, const void* x, int x_step, const void* beta, void* y, int y_step) {
  return run(call, {m, n}, [&] {
    const auto [rows, columns] = how == Plain ? std::pair(m, n) : std::pair(n, m);
    if (columns > 0) {
      update(call, call.row(y, rows, y_step), alpha, call.row(x, columns, x_step),
             call.transposes(a, how, rows, columns, lda), beta);
    }
  });
}
}
