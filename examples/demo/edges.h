/* The demo's computation: a Gaussian blur, then the magnitude of the Sobel gradient. */
#ifndef SKERRY_DEMO_EDGES_H
#define SKERRY_DEMO_EDGES_H

#include "picture.h"
#include "skerry/skerry.h"

typedef struct EdgeTimes {
  double upload, blur, gradient, download; /* in milliseconds */
} EdgeTimes;

/* Fills `edges`, which has the picture's size. */
skr_status find_edges(const Picture* picture, skr_device device, Picture* edges, EdgeTimes* times);

#endif
