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

static void print_times(const char* label, const EdgeTimes* times) {
  printf("%-12s%10.3f%10.3f%10.3f%10.3f\n", label, times->upload, times->blur, times->gradient,
         times->download);
}

/* Runs twice, because the first run also starts threads, maps memory and compiles kernels. */
static bool filter(const Picture* picture, Picture* edges) {
  skr_device device = SKR_DEVICE_DEFAULT;
  EdgeTimes first;
  EdgeTimes second;
  if (skr_device_find("default", &device) != SKR_OK ||
      find_edges(picture, device, edges, &first) != SKR_OK ||
      find_edges(picture, device, edges, &second) != SKR_OK) {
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
  Picture edges = {0};
  const bool done = picture_read(&picture, input) &&
                    picture_allocate(&edges, picture.height, picture.width) &&
                    filter(&picture, &edges) && picture_write(&edges, output);
  if (done) {
    printf("Wrote the edges of %s (%" PRId64 " x %" PRId64 ") to %s\n", input, picture.width,
           picture.height, output);
  }
  free(picture.pixels);
  free(edges.pixels);
  return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
