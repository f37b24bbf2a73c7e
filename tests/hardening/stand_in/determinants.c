/* A program for card_test.cpp. It takes the determinant of an identity of each given size, on the
 * GPU, and prints the passes or the error. */
#include <stdio.h>
#include <stdlib.h>

#include "skerry/skerry.h"

static skr_status determine(int64_t n) {
  skr_array matrix = 0;
  skr_array result = 0;
  skr_status status = skr_array_eye(SKR_F64, n, n, 0, SKR_DEVICE_CUDA, &matrix);
  status = status ? status : skr_det(matrix, &result);
  return status ? status : skr_array_release(result) | skr_array_release(matrix);
}

int main(int count, char** sizes) {
  for (int i = 1; i < count; ++i) {
    const char* passes = NULL;
    const int failed =
        skr_explain_begin() || determine(strtol(sizes[i], NULL, 10)) || skr_explain_end(&passes);
    puts(failed ? skr_last_error() : passes);
  }
  return 0;
}
