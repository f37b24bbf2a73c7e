#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <random>

#include "process.hpp"
#include "skerry/device.h"

namespace clients {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

struct Grey {
  int width = 0;
  int height = 0;
  std::vector<double> pixels{};

  double nearest(int y, int x) const {
    return pixels[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
  }
};

Grey read_levels(const fs::path& path) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  EXPECT_TRUE(png_image_begin_read_from_file(&image, path.c_str())) << image.message;
  EXPECT_EQ(image.format, PNG_FORMAT_GRAY);
  std::vector<png_byte> levels(PNG_IMAGE_SIZE(image));
  EXPECT_TRUE(png_image_finish_read(&image, nullptr, levels.data(), 0, nullptr)) << image.message;
  return {static_cast<int>(image.width),
          static_cast<int>(image.height),
          {levels.begin(), levels.end()}};
}

// With a sigma of 1, and not normalised, since the edges are scaled in the end.
Grey blurred_by_hand(const Grey& grey) {
  Grey blurred{grey.width, grey.height, std::vector<double>(grey.pixels.size())};
  for (int k = 0; k < 81; ++k) {
    const int down = k / 9 - 4;
    const int across = k % 9 - 4;
    const double weight = std::exp(-(down * down + across * across) / 2.0);
    for (int i = 0; i < grey.width * grey.height; ++i) {
      blurred.pixels[i] += weight * grey.nearest(i / grey.width + down, i % grey.width + across);
    }
  }
  return blurred;
}

std::vector<double> edges_by_hand(const Grey& grey) {
  const Grey blurred = blurred_by_hand(grey);
  std::vector<double> edges;
  for (int y = 0; y < grey.height; ++y) {
    for (int x = 0; x < grey.width; ++x) {
      double dx = 0;
      double dy = 0;
      for (const int k : {-1, 0, 0, 1}) {
        dx += blurred.nearest(y + k, x + 1) - blurred.nearest(y + k, x - 1);
        dy += blurred.nearest(y + 1, x + k) - blurred.nearest(y - 1, x + k);
      }
      edges.push_back(std::hypot(dx, dy));
    }
  }
  const double peak = std::ranges::max(edges);
  for (double& edge : edges) {
    edge = peak < 1e-9 ? 0 : edge / peak * 255;
  }
  return edges;
}

struct Format {
  const char* name;
  int colour;
  int depth;
  int interlace = PNG_INTERLACE_NONE;
  int width = 37;
  int height = 22;
  int largest_sample = (1 << depth) - 1;
};

double seen_brightness(double red, double green, double blue, double alpha) {
  return alpha * (0.299 * red + 0.587 * green + 0.114 * blue) + (1 - alpha) / 2;
}

// Writes noise in that format, and returns the brightness that it stands for.
Grey write_noise(const fs::path& path, const Format& format) {
  std::mt19937 random(format.width);
  const auto noise = [&] { return static_cast<png_byte>(random()); };
  FILE* file = std::fopen(path.c_str(), "wb");
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  png_init_io(png, file);
  png_set_IHDR(png, info, format.width, format.height, format.depth, format.colour,
               format.interlace, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  std::array<png_color, 256> palette{};
  std::array<png_byte, 256> opacity{};
  if (format.colour == PNG_COLOR_TYPE_PALETTE) {
    std::ranges::generate(palette, [&] { return png_color{noise(), noise(), noise()}; });
    std::ranges::generate(opacity, noise);
    png_set_PLTE(png, info, palette.data(), 1 << format.depth);
    png_set_tRNS(png, info, opacity.data(), 1 << format.depth, nullptr);
  }

  Grey grey{format.width, format.height};
  std::vector<std::vector<png_byte>> rows(format.height);
  std::vector<png_bytep> row_starts;
  for (std::vector<png_byte>& row : rows) {
    const auto add_sample = [&] {
      const auto sample = random() % (format.largest_sample + 1);
      if (format.depth == 16) {
        row.push_back(sample >> 8);
      }
      row.push_back(sample & 255);
      return static_cast<double>(sample) / ((1 << format.depth) - 1);
    };
    for (int x = 0; x < format.width; ++x) {
      const double red = add_sample();
      if (format.colour == PNG_COLOR_TYPE_PALETTE) {
        const png_color entry = palette[row.back()];
        grey.pixels.push_back(seen_brightness(entry.red / 255., entry.green / 255.,
                                              entry.blue / 255., opacity[row.back()] / 255.));
        continue;
      }
      const double green = (format.colour & PNG_COLOR_MASK_COLOR) != 0 ? add_sample() : red;
      const double blue = (format.colour & PNG_COLOR_MASK_COLOR) != 0 ? add_sample() : red;
      const double alpha = (format.colour & PNG_COLOR_MASK_ALPHA) != 0 ? add_sample() : 1;
      grey.pixels.push_back(seen_brightness(red, green, blue, alpha));
    }
    row_starts.push_back(row.data());
  }
  png_set_rows(png, info, row_starts.data());
  png_write_png(png, info, PNG_TRANSFORM_PACKING, nullptr);
  png_destroy_write_struct(&png, &info);
  std::fclose(file);
  return grey;
}

class Demo : public testing::Test {
 protected:
  static Outcome demo(const fs::path& from, const fs::path& to) {
    return run({built("bin/skerry-demo"), from, to});
  }

  void expect_edges_of(const Grey& grey) const {
    const Grey edges = read_levels(output);
    EXPECT_EQ(edges.width, grey.width);
    EXPECT_EQ(edges.height, grey.height);
    EXPECT_THAT(edges.pixels, testing::Pointwise(testing::DoubleNear(0.51), edges_by_hand(grey)));
  }

  static void expect_refusal(const Outcome& outcome, const fs::path& file, const char* reason) {
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(file.string()));
    EXPECT_THAT(outcome.err, HasSubstr(reason));
  }

  ScratchFolder folder;
  fs::path input = folder / "my picture.png";
  fs::path output = folder / "its edges.png";
  fs::path photograph = built("examples/data/camera.png");
};

TEST_F(Demo, FindsThePhotographsEdgesAndPrintsTheDeviceAndTimes) {
  const Outcome outcome = demo(photograph, output);
  ASSERT_EQ(outcome.status, 0) << outcome;
  skr_device device = SKR_DEVICE_DEFAULT;
  ASSERT_EQ(skr_device_find("default", &device), SKR_OK);
  EXPECT_THAT(outcome.out, HasSubstr(device == SKR_DEVICE_CPU ? "Device: cpu" : "Device: cuda:"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("second run( +[0-9]+\\.[0-9]+){4}"));
  expect_edges_of(read_levels(photograph));
}

class DemoReads : public Demo, public testing::WithParamInterface<Format> {};

TEST_P(DemoReads, AndGivesEdgesOfTheSameSize) {
  const Grey grey = write_noise(input, GetParam());
  const Outcome outcome = demo(input, output);
  ASSERT_EQ(outcome.status, 0) << outcome;
  expect_edges_of(grey);
}

INSTANTIATE_TEST_SUITE_P(
    EveryFormat, DemoReads,
    testing::Values(Format{"OneBitGrey", PNG_COLOR_TYPE_GRAY, 1},
                    Format{"DarkSixteenBitGrey", PNG_COLOR_TYPE_GRAY, 16, 0, 37, 22, 255},
                    Format{"GreyAndAlpha", PNG_COLOR_TYPE_GRAY_ALPHA, 8},
                    Format{"Rgb", PNG_COLOR_TYPE_RGB, 8},
                    Format{"SixteenBitRgba", PNG_COLOR_TYPE_RGBA, 16},
                    Format{"TransparentPalette", PNG_COLOR_TYPE_PALETTE, 4},
                    Format{"Interlaced", PNG_COLOR_TYPE_RGB, 8, PNG_INTERLACE_ADAM7},
                    Format{"OnePixel", PNG_COLOR_TYPE_RGB, 8, PNG_INTERLACE_ADAM7, 1, 1},
                    Format{"OneColumn", PNG_COLOR_TYPE_GRAY, 8, 0, 1, 50}),
    [](const auto& format) { return std::string(format.param.name); });

TEST_F(Demo, AFlatPictureHasNoEdges) {
  const std::vector<png_byte> colours(67 * 31 * 3, 201);
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = 67;
  image.height = 31;
  image.format = PNG_FORMAT_RGB;
  ASSERT_TRUE(png_image_write_to_file(&image, input.c_str(), 0, colours.data(), 0, nullptr));
  ASSERT_EQ(demo(input, output).status, 0);
  EXPECT_EQ(read_levels(output).pixels, std::vector<double>(67 * 31));
}

TEST_F(Demo, ABadInputIsExplainedAndAnEarlierOutputIsKept) {
  write_file(output, "earlier");
  expect_refusal(demo(input, output), input, "No such file");
  expect_refusal(demo(folder.path(), output), folder.path(), "Is a directory");
  const std::string whole = read_file(photograph);
  std::string damaged = whole;
  damaged[20] ^= 1;
  for (const auto& [contents, reason] : {std::pair<std::string, const char*>{"", "isn't a PNG"},
                                         {"GIF89a and so on", "isn't a PNG"},
                                         {whole.substr(0, 12), "cut short"},
                                         {whole.substr(0, whole.size() / 2), "cut short"},
                                         {damaged, "CRC error"}}) {
    write_file(input, contents);
    expect_refusal(demo(input, output), input, reason);
  }
  EXPECT_EQ(read_file(output), "earlier");
}

TEST_F(Demo, AnUnwritableOutputIsExplained) {
  const fs::path nowhere = folder / "missing/edges.png";
  expect_refusal(demo(photograph, nowhere), nowhere, "No such file");
  expect_refusal(demo(photograph, "/dev/full"), "/dev/full", "No space left");
}

TEST_F(Demo, NeverOverwritesItsInputUnderAnyName) {
  fs::copy_file(photograph, input);
  fs::create_symlink(input, folder / "soft.png");
  fs::create_hard_link(input, folder / "hard.png");
  for (const fs::path& name : {input, folder / "soft.png", folder / "hard.png"}) {
    expect_refusal(demo(input, name), name, "would overwrite the input");
  }
  EXPECT_EQ(read_file(input), read_file(photograph));
}

TEST_F(Demo, AMissingGpuIsAnErrorWhenOneWasChosen) {
  const Outcome outcome =
      run({"SKERRY_DEVICE=cuda", "CUDA_VISIBLE_DEVICES=", built("bin/skerry-demo"), photograph,
           output});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cuda:0 is not available"));
  EXPECT_FALSE(exists(output));
}

}  // namespace
}  // namespace clients
