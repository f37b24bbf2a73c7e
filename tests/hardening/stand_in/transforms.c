/* A program for card_test.cpp. It transforms a row of each length that it is given, and prints the
 * passes. */
#include <stdio.h>
#include <stdlib.h>

#include "skerry/skerry.h"

int main(int count, char** words) {
  const float one = 1;
  const char* passes = NULL;
  skr_status status = skr_explain_begin();
  for (int i = 1; i < count; ++i) {
    const int64_t length = strtol(words[i], NULL, 10);
    skr_array row = 0;
    skr_array spectrum = 0;
    status = status ? status : skr_array_full(SKR_F32, 1, &length, &one, SKR_DEVICE_CUDA, &row);
    status = status ? status : skr_fft(SKR_FFT_FORWARD, row, NULL, &spectrum);
    status = status ? status : skr_eval(spectrum);
    status = status ? status : skr_array_release(spectrum);
    status = status ? status : skr_array_release(row);
  }
  status = status ? status : skr_explain_end(&passes);
  puts(status == SKR_OK ? passes : skr_last_error());
  return status == SKR_OK ? 0 : 2;
}
