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
enum { IMAGE, BLURRED, DX, DY, DX2, DY2, SUM, MAGNITUDE, ARRAY_COUNT };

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

static skr_status run(const Picture* picture, skr_device device, skr_array* arrays, Picture* edges,
                      EdgeTimes* times) {
  const double sigma = 1; /* in pixels */
  const skr_boundary boundary = SKR_BOUNDARY_NEAREST;
  double start = now_in_milliseconds();

  const int64_t shape[] = {picture->height, picture->width};
  TRY(skr_array_upload(SKR_F32, 2, shape, picture->pixels, device, &arrays[IMAGE]));
  TRY(lap(&start, &times->upload));

  TRY(skr_gaussian_filter(arrays[IMAGE], sigma, -1, boundary, 0, &arrays[BLURRED]));
  TRY(lap(&start, &times->blur));

  TRY(skr_sobel_filter(arrays[BLURRED], 1, boundary, 0, &arrays[DX]));
  TRY(skr_sobel_filter(arrays[BLURRED], 0, boundary, 0, &arrays[DY]));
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

skr_status find_edges(const Picture* picture, skr_device device, Picture* edges, EdgeTimes* times) {
  skr_array arrays[ARRAY_COUNT] = {0};
  skr_status status = run(picture, device, arrays, edges, times);
  for (int i = 0; i < ARRAY_COUNT; ++i) {
    const skr_status released = arrays[i] == 0 ? SKR_OK : skr_array_release(arrays[i]);
    status = status == SKR_OK ? released : status;
  }
  return status;
}
