/* libVector: a small CUDA-style interface to arrays of doubles, on Skerry's default device.
 *
 * A bad call touches nothing, says why on stderr, and leaves a status for CudaGetLastError.
 * A device pointer may point anywhere inside a live CudaMalloc allocation. An output may overlap
 * an input, which is then read first. `threads_per_block` is only a hint. */
#ifndef SKERRY_VECTOR_H
#define SKERRY_VECTOR_H

#ifdef __cplusplus
extern "C" {
#endif

/* The kinds of copy, numbered as in cudaMemcpyKind. */
enum {
  VECTOR_HOST_TO_HOST = 0,
  VECTOR_HOST_TO_DEVICE = 1,
  VECTOR_DEVICE_TO_HOST = 2,
  VECTOR_DEVICE_TO_DEVICE = 3,
  VECTOR_COPY_DEFAULT = 4 /* each side is inferred from its pointer */
};

/* Returns NULL on failure, and for zero bytes. */
void* CudaMalloc(int bytes);

/* NULL is ignored. */
void CudaFree(void* pointer);

/* On return a host target is filled, and a host source may be reused. */
void CudaMemcpy(void* target, const void* source, int bytes, int kind);

void Cuda_Add(int threads_per_block, int count, const double* left, const double* right,
              double* sum);

/* A full double-precision pow, whatever its name suggests. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): existing programs bind this name. */
void Cuda___powf(int threads_per_block, int count, const double* base, double exponent,
                 double* power);

/* Valid correlation of row-major matrices, which gives (rows - mask_rows + 1) by
 * (columns - mask_columns + 1) values. `count` is ignored. */
void Cuda_Conv2d(int threads_per_block, int count, int rows, int columns, int mask_rows,
                 int mask_columns, const double* image, const double* mask, double* result);

void CudaDeviceSynchronize(void);

/* The skr_status of this thread's latest bad call, or 0 if there has been none since it last
 * asked. */
int CudaGetLastError(void);

#ifdef __cplusplus
}
#endif
#endif
