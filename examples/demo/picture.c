#include "picture.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIGNATURE_BYTES = 8 };

static bool complain(const char* action, const char* path, const char* reason) {
  fprintf(stderr, "skerry-demo: cannot %s '%s': %s\n", action, path, reason);
  return false;
}

bool picture_allocate(Picture* picture, int64_t height, int64_t width) {
  *picture = (Picture){height, width, calloc(height * width, sizeof(float))};
  if (picture->pixels == NULL) {
    fprintf(stderr, "skerry-demo: no memory for %" PRId64 " x %" PRId64 " pixels\n", width, height);
  }
  return picture->pixels != NULL;
}

/* What a decoding holds. It lives outside the function that calls setjmp, whose own variables an
 * error would leave undefined. */
typedef struct Decoder {
  const char* path;
  FILE* file;
  png_structp png;
  png_infop info;
  png_bytep samples;
} Decoder;

static void on_error(png_structp png, png_const_charp reason) {
  const Decoder* decoder = png_get_error_ptr(png);
  complain("read", decoder->path, feof(decoder->file) ? "the PNG is cut short" : reason);
  png_longjmp(png, 1);
}

/* Warnings concern metadata, such as colour profiles, which isn't used. */
static void on_warning(png_structp png, png_const_charp reason) {
  (void)png;
  (void)reason;
}

static float sample(png_const_bytep pixel, size_t channel) {
  return (float)png_get_uint_16(pixel + 2 * channel) / 65535;
}

/* A pixel is 16-bit grey or RGB, followed by alpha if the number of channels is even. */
static float brightness(png_const_bytep pixel, size_t channels) {
  const float luma = channels < 3 ? sample(pixel, 0)
                                  : 0.299F * sample(pixel, 0) + 0.587F * sample(pixel, 1) +
                                        0.114F * sample(pixel, 2);
  const float alpha = channels % 2 == 0 ? sample(pixel, channels - 1) : 1;
  return alpha * luma + (1 - alpha) * 0.5F;
}

static void decode_pixels(Decoder* decoder, Picture* picture) {
  png_structp png = decoder->png;
  png_init_io(png, decoder->file);
  png_set_sig_bytes(png, SIGNATURE_BYTES);
  png_read_info(png, decoder->info);
  png_set_expand_16(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, decoder->info);

  const int64_t height = png_get_image_height(png, decoder->info);
  const int64_t width = png_get_image_width(png, decoder->info);
  const size_t channels = png_get_channels(png, decoder->info);
  const size_t row_bytes = png_get_rowbytes(png, decoder->info);
  if (!picture_allocate(picture, height, width)) {
    png_longjmp(png, 1);
  }
  decoder->samples = calloc(height, row_bytes);
  if (decoder->samples == NULL) {
    png_error(png, "out of memory");
  }
  for (int pass = 0; pass < passes; ++pass) {
    for (int64_t y = 0; y < height; ++y) {
      png_read_row(png, decoder->samples + y * row_bytes, NULL);
    }
  }
  png_read_end(png, NULL);
  for (int64_t i = 0; i < height * width; ++i) {
    picture->pixels[i] = brightness(decoder->samples + i * 2 * channels, channels);
  }
}

static bool decode(Decoder* decoder, Picture* picture) {
  png_byte signature[SIGNATURE_BYTES];
  if (fread(signature, sizeof signature, 1, decoder->file) != 1 ||
      png_sig_cmp(signature, 0, sizeof signature) != 0) {
    return complain("read", decoder->path,
                    ferror(decoder->file) ? strerror(errno) : "it isn't a PNG file");
  }
  decoder->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, decoder, on_error, on_warning);
  decoder->info = png_create_info_struct(decoder->png);
  if (decoder->info == NULL) {
    return complain("read", decoder->path, "libpng didn't start");
  }
  if (setjmp(png_jmpbuf(decoder->png))) {
    return false;
  }
  decode_pixels(decoder, picture);
  return true;
}

bool picture_read(Picture* picture, const char* path) {
  Decoder decoder = {.path = path, .file = fopen(path, "rb")};
  if (decoder.file == NULL) {
    return complain("read", path, strerror(errno));
  }
  const bool decoded = decode(&decoder, picture);
  png_destroy_read_struct(&decoder.png, &decoder.info, NULL);
  free(decoder.samples);
  fclose(decoder.file);
  return decoded;
}

static bool encode(const Picture* picture, png_const_bytep levels, const char* path) {
  FILE* file = fopen(path, "wb");
  if (file == NULL) {
    return complain("write", path, strerror(errno));
  }
  png_image image = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)picture->width,
                     .height = (png_uint_32)picture->height,
                     .format = PNG_FORMAT_GRAY};
  bool written = png_image_write_to_stdio(&image, file, 0, levels, 0, NULL) ||
                 complain("write", path, ferror(file) ? strerror(errno) : image.message);
  if (fclose(file) != 0 && written) {
    written = complain("write", path, strerror(errno));
  }
  return written;
}

bool picture_write(const Picture* picture, const char* path) {
  const int64_t count = picture->height * picture->width;
  png_bytep levels = malloc(count);
  if (levels == NULL) {
    return complain("write", path, "out of memory");
  }
  /* Starting above zero keeps a flat picture's rounding errors from being stretched into view. */
  float white = 1e-3F;
  for (int64_t i = 0; i < count; ++i) {
    white = fmaxf(white, picture->pixels[i]);
  }
  for (int64_t i = 0; i < count; ++i) {
    levels[i] = (png_byte)lrintf(picture->pixels[i] / white * 255);
  }
  const bool written = encode(picture, levels, path);
  free(levels);
  return written;
}
