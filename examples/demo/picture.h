/* Grey pictures, and their PNG files. */
#ifndef SKERRY_DEMO_PICTURE_H
#define SKERRY_DEMO_PICTURE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Picture {
  int64_t height;
  int64_t width;
  float* pixels; /* row-major, from malloc */
} Picture;

/* Each of these returns false after saying on stderr what was wrong. */

bool picture_allocate(Picture* picture, int64_t height, int64_t width);

/* Reads any PNG as brightness from 0 to 1. Transparent parts are laid over middle grey, against
 * which both black and white drawings show. */
bool picture_read(Picture* picture, const char* path);

/* Writes an 8-bit grey PNG, scaled so that the brightest pixel is white. */
bool picture_write(const Picture* picture, const char* path);

#endif
