/* A program for card_test.cpp. It computes on the default device, and prints where or why not. */
#include <stdio.h>

#include "skerry/skerry.h"

int main(void) {
  const int64_t shape[] = {512, 512};
  const float one = 1;
  skr_array matrix = 0;
  skr_array product = 0;
  skr_array_info info = {.size = sizeof info};
  void* managed = NULL;
  skr_status status = skr_array_full(SKR_F32, 2, shape, &one, SKR_DEVICE_DEFAULT, &matrix);
  status = status ? status : skr_eval(matrix);
  status = status ? status : skr_matmul(matrix, matrix, SKR_F32, &product);
  status = status ? status : skr_array_describe(product, &info);
  status = status ? status : skr_memory_allocate(8, SKR_MEMORY_MANAGED, 0, &managed);
  status = status ? status : skr_memory_free(managed);
  status = status ? status : skr_memory_trim();
  if (status != SKR_OK) {
    printf("%s: %s\n", status == SKR_ERROR_DEVICE_LOST ? "lost" : "failed", skr_last_error());
  } else if (info.device == SKR_DEVICE_CPU) {
    puts("ran on cpu");
  } else {
    printf("ran on cuda:%d\n", info.device - SKR_DEVICE_CUDA);
  }
  return 0;
}
