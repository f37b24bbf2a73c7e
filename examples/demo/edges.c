#include "edges.h"

#include <time.h>

#define TRY(call)                      \
  do {                                 \
    const skr_status status_ = (call); \
    if (status_ != SKR_OK) {           \
      return status_;                  \
    }                                  \
  } while (0)

/* Every array of one run, so that they can be released together wherever it stops. */
enum { IMAGE, GAUSS, SOBEL_X, SOBEL_Y, BLURRED, DX, DY, DX2, DY2, SUM, MAGNITUDE, ARRAY_COUNT };

static double now_in_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Waits for the device, gives the time since `*start`, and starts the next lap. */
static skr_status lap(double* start, double* milliseconds) {
  TRY(skr_synchronize());
  const double end = now_in_milliseconds();
  *milliseconds = end - *start;
  *start = end;
  return SKR_OK;
}

/* Uploads the outer product of `down` and `across`, which have `size` elements, at most 5. */
static skr_status upload_mask(int64_t size, const float* down, const float* across,
                              skr_device device, skr_array* mask) {
  float weights[5 * 5];
  for (int64_t i = 0; i < size * size; ++i) {
    weights[i] = down[i / size] * across[i % size];
  }
  return skr_array_upload(SKR_F32, 2, (int64_t[]){size, size}, weights, device, mask);
}

static skr_status run(const Picture* padded, skr_device device, skr_array* arrays, Picture* edges,
                      EdgeTimes* times) {
  static const float bell[] = {1 / 16.F, 4 / 16.F, 6 / 16.F, 4 / 16.F, 1 / 16.F};
  static const float smooth[] = {1, 2, 1};
  static const float slope[] = {-1, 0, 1};
  const skr_convolve_options valid = {.size = sizeof valid, .mode = SKR_MODE_VALID};
  double start = now_in_milliseconds();

  const int64_t shape[] = {padded->height, padded->width};
  TRY(skr_array_upload(SKR_F32, 2, shape, padded->pixels, device, &arrays[IMAGE]));
  TRY(upload_mask(5, bell, bell, device, &arrays[GAUSS]));
  TRY(upload_mask(3, smooth, slope, device, &arrays[SOBEL_X]));
  TRY(upload_mask(3, slope, smooth, device, &arrays[SOBEL_Y]));
  TRY(lap(&start, &times->upload));

  TRY(skr_correlate2d(arrays[IMAGE], arrays[GAUSS], &valid, &arrays[BLURRED]));
  TRY(lap(&start, &times->blur));

  TRY(skr_correlate2d(arrays[BLURRED], arrays[SOBEL_X], &valid, &arrays[DX]));
  TRY(skr_correlate2d(arrays[BLURRED], arrays[SOBEL_Y], &valid, &arrays[DY]));
  /* These four only build an expression, which skr_eval runs as one pass. */
  TRY(skr_apply(SKR_OP_SQUARE, 1, &arrays[DX], SKR_F32, &arrays[DX2]));
  TRY(skr_apply(SKR_OP_SQUARE, 1, &arrays[DY], SKR_F32, &arrays[DY2]));
  TRY(skr_apply(SKR_OP_ADD, 2, (skr_array[]){arrays[DX2], arrays[DY2]}, SKR_F32, &arrays[SUM]));
  TRY(skr_apply(SKR_OP_SQRT, 1, &arrays[SUM], SKR_F32, &arrays[MAGNITUDE]));
  TRY(skr_eval(arrays[MAGNITUDE]));
  TRY(lap(&start, &times->gradient));

  const int64_t bytes = edges->height * edges->width * (int64_t)sizeof(float);
  TRY(skr_array_download(arrays[MAGNITUDE], edges->pixels, bytes));
  return lap(&start, &times->download);
}

skr_status find_edges(const Picture* padded, skr_device device, Picture* edges, EdgeTimes* times) {
  skr_array arrays[ARRAY_COUNT] = {0};
  skr_status status = run(padded, device, arrays, edges, times);
  for (int i = 0; i < ARRAY_COUNT; ++i) {
    const skr_status released = arrays[i] == 0 ? SKR_OK : skr_array_release(arrays[i]);
    status = status == SKR_OK ? released : status;
  }
  return status;
}
