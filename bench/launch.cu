// Kernels that take no time, which launch.rb and its peer compile.
extern "C" {

__device__ const int* table;

__global__ void add(int* sums, const int* step, int times) {
  sums[threadIdx.x] += times * step[threadIdx.x];
}

__global__ void look_up(int* sums) { sums[threadIdx.x] += table[threadIdx.x]; }
}
