// Compiled to cubins and a fatbin, which module_image_test.cpp embeds.
namespace image {

__device__ int offset = 100;

__global__ void fill(int* out, float step) {
  out[threadIdx.x] = offset + static_cast<int>(static_cast<float>(threadIdx.x) * step);
}

}  // namespace image
