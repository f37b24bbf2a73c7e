/* The demo's computation: a Gaussian blur, then the magnitude of the Sobel gradient. */
#ifndef SKERRY_DEMO_EDGES_H
#define SKERRY_DEMO_EDGES_H

#include "picture.h"
#include "skerry/skerry.h"

/* The two valid-mode correlations take this many pixels off every side. */
enum { EDGES_MARGIN = 3 };

typedef struct EdgeTimes {
  double upload, blur, gradient, download; /* in milliseconds */
} EdgeTimes;

/* Fills `edges`, which is smaller than `padded` by the margin. */
skr_status find_edges(const Picture* padded, skr_device device, Picture* edges, EdgeTimes* times);

#endif
