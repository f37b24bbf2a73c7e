/* Finds the edges in a PNG, and prints the device and the times. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "edges.h"
#include "picture.h"
#include "skerry/skerry.h"

static bool same_file(const char* first_path, const char* second_path) {
  struct stat first;
  struct stat second;
  return stat(first_path, &first) == 0 && stat(second_path, &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static int64_t nearest(int64_t index, int64_t extent) {
  return index < 0 ? 0 : index < extent ? index : extent - 1;
}

/* Repeats the outermost pixels, so that the result is as large as the picture. */
static bool pad(const Picture* picture, Picture* padded) {
  if (!picture_allocate(padded, picture->height + 2 * EDGES_MARGIN,
                        picture->width + 2 * EDGES_MARGIN)) {
    return false;
  }
  for (int64_t y = 0; y < padded->height; ++y) {
    const float* row =
        picture->pixels + nearest(y - EDGES_MARGIN, picture->height) * picture->width;
    for (int64_t x = 0; x < padded->width; ++x) {
      padded->pixels[y * padded->width + x] = row[nearest(x - EDGES_MARGIN, picture->width)];
    }
  }
  return true;
}

static void print_times(const char* label, const EdgeTimes* times) {
  printf("%-12s%10.3f%10.3f%10.3f%10.3f\n", label, times->upload, times->blur, times->gradient,
         times->download);
}

/* Runs twice, because the first run also starts threads, maps memory and compiles kernels. */
static bool filter(const Picture* padded, Picture* edges) {
  skr_device device = SKR_DEVICE_DEFAULT;
  EdgeTimes first;
  EdgeTimes second;
  if (skr_device_find("default", &device) != SKR_OK ||
      find_edges(padded, device, edges, &first) != SKR_OK ||
      find_edges(padded, device, edges, &second) != SKR_OK) {
    fprintf(stderr, "skerry-demo: %s\n", skr_last_error());
    return false;
  }
  if (device == SKR_DEVICE_CPU) {
    printf("Device: cpu\n");
  } else {
    printf("Device: cuda:%d\n", device - SKR_DEVICE_CUDA);
  }
  printf("%-12s%10s%10s%10s%10s\n", "Times (ms)", "upload", "blur", "gradient", "download");
  print_times("first run", &first);
  print_times("second run", &second);
  return true;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fputs("Usage: skerry-demo INPUT.png OUTPUT.png\n", stderr);
    return 2;
  }
  const char* input = argv[1];
  const char* output = argv[2];
  if (same_file(input, output)) {
    fprintf(stderr, "skerry-demo: writing '%s' would overwrite the input\n", output);
    return EXIT_FAILURE;
  }
  Picture picture = {0};
  Picture padded = {0};
  const bool done = picture_read(&picture, input) && pad(&picture, &padded) &&
                    filter(&padded, &picture) && picture_write(&picture, output);
  if (done) {
    printf("Wrote the edges of %s (%" PRId64 " x %" PRId64 ") to %s\n", input, picture.width,
           picture.height, output);
  }
  free(picture.pixels);
  free(padded.pixels);
  return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
