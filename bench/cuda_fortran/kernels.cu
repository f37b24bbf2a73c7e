// The kernels of kernels.cuf, in CUDA C.
#include "peer.cuh"

namespace {

constexpr int tile = 32;
constexpr int tile_rows = 8;

__global__ void fill(double* b, double* c, double* u, int m) {
  const int k = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int i = k % m + 1;
  const int j = k / m + 1;
  b[k] = sin(1.0 * i);
  c[k] = cos(1.0 * j);
  u[k] = sin(1.0 * i * j);
}

__global__ void triad(double* __restrict__ a, const double* __restrict__ b,
                      const double* __restrict__ c, double s, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) {
    a[i] = b[i] + s * c[i];
  }
}

__global__ void stencil(double* __restrict__ v, const double* __restrict__ u, int m) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) + 1;
  const int j = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y) + 1;
  if (i < m - 1 && j < m - 1) {
    const int k = j * m + i;
    v[k] = u[k - 1] + u[k + 1] + u[k - m] + u[k + m] - 4 * u[k];
  }
}

__global__ void transposition(double* __restrict__ v, const double* __restrict__ u, int m) {
  __shared__ double block[tile][tile + 1];
  for (int row = 0; row < tile; row += tile_rows) {
    block[threadIdx.y + row][threadIdx.x] =
        u[(blockIdx.y * tile + threadIdx.y + row) * m + blockIdx.x * tile + threadIdx.x];
  }
  __syncthreads();
  for (int row = 0; row < tile; row += tile_rows) {
    v[(blockIdx.x * tile + threadIdx.y + row) * m + blockIdx.y * tile + threadIdx.x] =
        block[threadIdx.x][threadIdx.y + row];
  }
}

__global__ void dot(double* total, const double* __restrict__ b, const double* __restrict__ c,
                    int n) {
  double own = 0;
  const int stride = static_cast<int>(blockDim.x * gridDim.x);
  for (int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); i < n; i += stride) {
    own += b[i] * c[i];
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    own += __shfl_down_sync(~0U, own, distance);
  }
  if (threadIdx.x % 32 == 0) {
    atomicAdd(total, own);
  }
}

/// A magnitude's bits are ordered as it is.
__global__ void jacobi(unsigned long long* change, double* __restrict__ v,
                       const double* __restrict__ u, int m) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) + 1;
  double own = 0;
  for (int row = 0; row < tile_rows; ++row) {
    const int j = static_cast<int>(blockIdx.y) * tile_rows + row + 1;
    if (i < m - 1 && j < m - 1) {
      const int k = j * m + i;
      v[k] = (u[k - 1] + u[k + 1] + u[k - m] + u[k + m]) / 4;
      own = fmax(own, fabs(v[k] - u[k]));
    }
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    own = fmax(own, __shfl_down_sync(~0U, own, distance));
  }
  const auto bits = static_cast<unsigned long long>(__double_as_longlong(own));
  if (threadIdx.x % 32 == 0 && bits > *change) {
    atomicMax(change, bits);
  }
}

}  // namespace

int main() {
  constexpr int m = 8192;
  constexpr int n = m * m;
  double* arrays[5] = {};
  for (double*& array : arrays) {
    check(cudaMalloc(&array, sizeof(double) * n));
  }
  double* const a = arrays[0];
  double* const b = arrays[1];
  double* const c = arrays[2];
  double* const u = arrays[3];
  double* const v = arrays[4];
  int processors = 0;
  check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  fill<<<n / 256, 256>>>(b, c, u, m);
  report("triad", true, [=] { triad<<<n / 256, 256>>>(a, b, c, 3, n); });
  report("stencil", true, [=] { stencil<<<dim3(m / 64, m / 4), dim3(64, 4)>>>(v, u, m); });
  report("transpose", true,
         [=] { transposition<<<dim3(m / tile, m / tile), dim3(tile, tile_rows)>>>(v, u, m); });
  report("dot", true, [=] { dot<<<8 * processors, 256>>>(a, b, c, n); });
  report("launch", false, [=] { triad<<<1, 32>>>(a, b, c, 3, 32); });
  report("jacobi", true, [=] {
    double change = 0;
    check(cudaMemsetAsync(a, 0, sizeof change));
    jacobi<<<dim3(m / 256, m / tile_rows), 256>>>(reinterpret_cast<unsigned long long*>(a), v, u,
                                                  m);
    check(cudaMemcpy(&change, a, sizeof change, cudaMemcpyDeviceToHost));
  });
}
