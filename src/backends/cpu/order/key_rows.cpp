#include "backends/cpu/order/key_rows.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {

KeyRows::KeyRows(const OrderPlan& plan, bool joins_channels)
    : frame_(plan.frame), loops_(find_order_loops(plan)), bytes_(size_of(plan.type)) {
  constexpr int64_t most_channels = 16;
  if (joins_channels && frame_.batch[3].extent <= most_channels &&
      frame_.batch[3].extent == frame_.axes[2].output_stride) {
    channels_ = std::exchange(frame_.batch[3].extent, 1);
  }
}

void KeyRows::cover(int64_t rows, int64_t columns,
                    const std::function<Worker()>& make_worker) const {
  constexpr int64_t bytes_of_a_task = 64 * KiB;
  const int64_t planes = frame_.axes[0].extent;
  const int64_t height = frame_.axes[1].extent;
  const int64_t width = frame_.axes[2].extent;
  const int64_t bands = divide_up(height, rows);
  const int64_t strips = divide_up(width, columns);
  const int64_t bytes = std::min(rows, height) * std::min(columns, width) * column_bytes();
  parallel_for(frame_.volumes() * planes * bands * strips, 1 + bytes_of_a_task / bytes,
               [&](int64_t begin, int64_t end) {
                 const Worker work = make_worker();
                 for (int64_t number = begin; number < end; ++number) {
                   const int64_t left = number % strips * columns;
                   const int64_t top = number / strips % bands * rows;
                   const int64_t plane = number / strips / bands;
                   work({frame_.volume(plane / planes), plane % planes, top,
                         std::min(rows, height - top), left, std::min(columns, width - left)});
                 }
               });
}

void KeyRows::load(const Patch& patch, int64_t plane, int64_t row, std::byte* keys) const {
  const auto& [planes, rows, columns] = frame_.axes;
  const int64_t z =
      portable::fold(patch.plane + plane - planes.before, planes.extent, frame_.boundary);
  const int64_t y = portable::fold(patch.top + row - rows.before, rows.extent, frame_.boundary);
  const int64_t count = patch.columns + columns.size - 1;
  if (z < 0 || y < 0) {
    return fill(count, keys);
  }
  const int64_t offset = patch.volume.image + z * planes.stride + y * rows.stride;
  const int64_t first = patch.left - columns.before;
  for (int64_t i = 0; i < count;) {
    const int64_t x = portable::fold(first + i, columns.extent, frame_.boundary);
    const int64_t run = x >= 0 && x == first + i ? std::min(count - i, columns.extent - x) : 1;
    if (x < 0) {
      fill(run, keys + i * column_bytes());
    } else {
      encode(offset + x * columns.stride, run, keys + i * column_bytes());
    }
    i += run;
  }
}

void KeyRows::encode(int64_t offset, int64_t columns, std::byte* keys) const {
  const std::byte* values = static_cast<const std::byte*>(frame_.image) + offset * bytes_;
  const int64_t stride = frame_.axes[2].stride;
  const int64_t channel_stride = frame_.batch[3].stride;
  if (stride == channels_ * channel_stride) {
    return loops_.encode(frame_.coding, values, channel_stride, keys, 1, columns * channels_);
  }
  for (int64_t channel = 0; channel < channels_; ++channel) {
    loops_.encode(frame_.coding, values + channel * channel_stride * bytes_, stride,
                  keys + channel * bytes_, channels_, columns);
  }
}

void KeyRows::fill(int64_t columns, std::byte* keys) const {
  with_unsigned(bytes_, [&]<class Key>(Key) {
    std::fill_n(reinterpret_cast<Key*>(keys), columns * channels_, static_cast<Key>(frame_.fill));
  });
}

void KeyRows::store(const Patch& patch, int64_t row, int64_t column, int64_t count,
                    const std::byte* keys) const {
  const auto& [planes, rows, columns] = frame_.axes;
  const int64_t offset = patch.volume.output + patch.plane * planes.output_stride +
                         (patch.top + row) * rows.output_stride +
                         (patch.left + column) * columns.output_stride;
  loops_.decode(frame_.coding, keys, static_cast<std::byte*>(frame_.output) + offset * bytes_,
                channels_ > 1 ? 1 : columns.output_stride, count * channels_);
}

// With an odd number of cache lines in each, rows don't compete for the same sets.
KeyBuffer::KeyBuffer(int64_t rows, int64_t bytes)
    : pitch_((divide_up<int64_t>(bytes + OrderLoops::padding, sizeof(Line)) | 1) *
             int64_t{sizeof(Line)}),
      lines_(static_cast<size_t>(rows * pitch_) / sizeof(Line)) {}

}  // namespace skr::cpu
