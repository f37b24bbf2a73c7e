#include "data/copy.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <tuple>

#include "device.hpp"
#include "entry_points.hpp"
#include "failure.hpp"
#include "skerry/array.h"
#include "skerry/memory.h"

namespace skr::cuf {
namespace {

/// Up to this size, sending a filled buffer is cheaper than a kernel that may need compiling.
constexpr int64_t largest_fill_from_host = 64 << 10;

/// A section as a Skerry array of words, with a last axis for the words of one element.
class Words {
 public:
  Words(const Section& section, int64_t word_bytes) {
    std::array<int64_t, CFI_MAX_RANK + 1> shape{};
    std::array<int64_t, CFI_MAX_RANK + 1> strides{};
    int rank = 0;
    for (int axis = section.rank - 1; axis >= 0; --axis) {
      shape[rank] = section.extents[axis];
      strides[rank++] = section.strides[axis] / word_bytes;
    }
    if (section.element_bytes > word_bytes) {
      shape[rank] = section.element_bytes / word_bytes;
      strides[rank++] = 1;
    }
    const skr_dtype dtype = word_bytes == 8   ? SKR_U64
                            : word_bytes == 4 ? SKR_U32
                            : word_bytes == 2 ? SKR_U16
                                              : SKR_U8;
    check(skr_array_wrap(dtype, rank, shape.data(), strides.data(), section.first, section.device,
                         &array_));
  }
  Words(const Words&) = delete;
  Words& operator=(const Words&) = delete;
  ~Words() { std::ignore = skr_array_release(array_); }

  skr_array array() const { return array_; }

 private:
  skr_array array_ = 0;
};

/// The widest word, of up to 8 bytes, that the section is made of.
int64_t word_bytes_of(const Section& section) {
  int64_t bits = 8 | section.element_bytes | reinterpret_cast<intptr_t>(section.first);
  for (int axis = 0; axis < section.rank; ++axis) {
    bits |= section.strides[axis];
  }
  return bits & -bits;
}

void copy_on_device(const Section& target, const Section& source) {
  const int64_t word_bytes = std::min(word_bytes_of(target), word_bytes_of(source));
  const Words to(target, word_bytes);
  const Words from(source, word_bytes);
  // The kernel goes on the thread's current stream, which needn't be the one that memory copies
  // and staging use.
  wait_for_device();
  check(skr_assign(to.array(), from.array()));
  check(skr_eval(to.array()));
  wait_for_device();
}

/// `Bytes` is the size of an element, if it is one of the common ones, and otherwise 0.
template <size_t Bytes>
void copy_row(std::byte* to, const std::byte* from, const Section& target, const Section& source) {
  const size_t bytes = Bytes != 0 ? Bytes : static_cast<size_t>(target.element_bytes);
  const int64_t count = target.extents[0];
  const int64_t to_stride = target.strides[0];
  const int64_t from_stride = source.strides[0];
  if (to_stride == target.element_bytes && from_stride == to_stride) {
    std::memcpy(to, from, bytes * static_cast<size_t>(count));
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * to_stride, from + i * from_stride, bytes);
  }
}

/// The sections have the same shape, and a rank of at least 1.
void copy_on_host(const Section& target, const Section& source) {
  const auto copy_one_row = target.element_bytes == 4   ? copy_row<4>
                            : target.element_bytes == 8 ? copy_row<8>
                                                        : copy_row<0>;
  const int64_t rows = target.count() / target.extents[0];
  for (int64_t row = 0; row < rows; ++row) {
    std::byte* to = target.first;
    const std::byte* from = source.first;
    int64_t rest = row;
    for (int axis = 1; axis < target.rank; ++axis) {
      to += rest % target.extents[axis] * target.strides[axis];
      from += rest % target.extents[axis] * source.strides[axis];
      rest /= target.extents[axis];
    }
    copy_one_row(to, from, target, source);
  }
}

void move(const Section& target, const Section& source);

void move_through(const Staging& staging, const Section& target, const Section& source) {
  move(staging.section(), source);
  move(target, staging.section());
}

/// Only contiguous memory crosses between the host and the device; each side packs its own.
void move(const Section& target, const Section& source) {
  const Section spread = source.spread_over(target);
  if (target.is_contiguous() && spread.is_contiguous()) {
    check(skr_memory_copy(target.first, source.first, target.bytes(), 0));
    wait_for_device();
  } else if (target.on_host() == source.on_host()) {
    if (target.overlaps(source)) {
      move_through(Staging(source, source.device), target, source);
    } else if (target.on_host()) {
      copy_on_host(target, spread);
    } else {
      copy_on_device(target, spread);
    }
  } else if (!source.is_contiguous()) {
    move_through(Staging(source, source.device), target, source);
  } else if (source.on_host() && target.is_contiguous() &&
             target.bytes() <= largest_fill_from_host) {
    move_through(Staging(target, source.device), target, source);
  } else {
    move_through(Staging(source, target.device), target, source);
  }
}

}  // namespace

Staging::Staging(const Section& like, skr_device device) {
  void* base = nullptr;
  if (device == SKR_DEVICE_DEFAULT) {
    host_ = std::make_unique_for_overwrite<std::byte[]>(static_cast<size_t>(like.bytes()));
    base = host_.get();
  } else {
    check(skr_memory_allocate_native(like.bytes(), SKR_MEMORY_DEVICE, device, nullptr, &base));
    device_.reset(base);
  }
  section_ = like.packed_at(base, device);
}

// Programs rely on an assignment to wait for every stream, and an array's associated stream may
// have been destroyed.
void copy(const Section& target, const Section& source) {
  if (target.bytes() > 0) {
    wait_for_device();
    move(target, source);
  }
}

void copy(void* target, const void* source, int64_t bytes) {
  Section to;
  to.element_bytes = bytes;
  copy(to.packed_at(target), to.packed_at(const_cast<void*>(source)));
}

}  // namespace skr::cuf

void skr_cuf_move(void* target, const void* source, int64_t bytes) {
  using namespace skr::cuf;
  Statement{}.run([&] {
    if (owner_of(target, false) == SKR_DEVICE_DEFAULT &&
        owner_of(const_cast<void*>(source), false) == SKR_DEVICE_DEFAULT) {
      std::memmove(target, source, static_cast<size_t>(bytes));
    } else {
      copy(target, source, bytes);
    }
  });
}
