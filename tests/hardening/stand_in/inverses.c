/* A program for card_test.cpp. It inverts an identity of each size that it is given, on the GPU,
 * and prints the passes or the error. */
#include <stdio.h>
#include <stdlib.h>

#include "skerry/skerry.h"

static skr_status invert(int64_t n) {
  skr_array matrix = 0;
  skr_array inverse = 0;
  skr_status status = skr_array_eye(SKR_F64, n, n, 0, SKR_DEVICE_CUDA, &matrix);
  status = status ? status : skr_inv(matrix, NULL, &inverse);
  return status ? status : skr_array_release(inverse) | skr_array_release(matrix);
}

int main(int count, char** sizes) {
  for (int i = 1; i < count; ++i) {
    const char* passes = NULL;
    const int failed =
        skr_explain_begin() || invert(strtol(sizes[i], NULL, 10)) || skr_explain_end(&passes);
    puts(failed ? skr_last_error() : passes);
  }
  return 0;
}
