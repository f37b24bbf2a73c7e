/* A fused expression and a convolution. It prints "24 32". */
#include <skerry/skerry.h>
#include <stdio.h>

int main(void) {
  const double values[] = {2, 8, 18, 32, 50, 72};
  const double ones[] = {1, 1, 1, 1};
  const skr_convolve_options options = {.size = sizeof options, .mode = SKR_MODE_VALID};
  skr_array image = 0, mask = 0, doubled = 0, roots = 0, sums = 0;
  double result[2];
  if (skr_array_upload(SKR_F64, 2, (int64_t[]){2, 3}, values, SKR_DEVICE_DEFAULT, &image) ||
      skr_array_upload(SKR_F64, 2, (int64_t[]){2, 2}, ones, SKR_DEVICE_DEFAULT, &mask) ||
      skr_apply(SKR_OP_ADD, 2, (skr_array[]){image, image}, SKR_F64, &doubled) ||
      skr_apply(SKR_OP_SQRT, 1, &doubled, SKR_F64, &roots) ||
      skr_correlate2d(roots, mask, &options, &sums) ||
      skr_array_download(sums, result, sizeof result)) {
    fprintf(stderr, "%s\n", skr_last_error());
    return 1;
  }
  printf("%g %g\n", result[0], result[1]);
  return 0;
}
