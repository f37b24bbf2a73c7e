/* Computes sqrt(a + a) in one pass, then sums each 2 x 2 window of it. Prints "24 32". */
#include <skerry/skerry.h>
#include <stdio.h>
#include <stdlib.h>

static void check(skr_status status) {
  if (status != SKR_OK) {
    fprintf(stderr, "%s\n", skr_last_error());
    exit(EXIT_FAILURE);
  }
}

int main(void) {
  const double values[2][3] = {{2, 8, 18}, {32, 50, 72}};
  const double one = 1;
  const skr_convolve_options valid = {.size = sizeof valid, .mode = SKR_MODE_VALID};
  skr_array a, mask, doubled, roots, sums;
  double result[2];

  check(skr_array_upload(SKR_F64, 2, (int64_t[]){2, 3}, values, SKR_DEVICE_DEFAULT, &a));
  check(skr_array_full(SKR_F64, 2, (int64_t[]){2, 2}, &one, SKR_DEVICE_DEFAULT, &mask));
  check(skr_apply(SKR_OP_ADD, 2, (skr_array[]){a, a}, SKR_F64, &doubled));
  check(skr_apply(SKR_OP_SQRT, 1, &doubled, SKR_F64, &roots));
  check(skr_correlate2d(roots, mask, &valid, &sums));
  check(skr_array_download(sums, result, sizeof result));
  printf("%g %g\n", result[0], result[1]);

  const skr_array arrays[] = {a, mask, doubled, roots, sums};
  for (int i = 0; i < 5; ++i) {
    check(skr_array_release(arrays[i]));
  }
  return EXIT_SUCCESS;
}
