#include "libraries/array.hpp"

#include <tuple>
#include <utility>

#include "device.hpp"

namespace skr::cuf {

Array Array::over(const void* data, skr_dtype dtype, const std::vector<int64_t>& shape,
                  const std::vector<int64_t>& strides) {
  return from(skr_array_wrap, dtype, static_cast<int32_t>(shape.size()), shape.data(),
              strides.data(), const_cast<void*>(data), current_device());
}

Array Array::applying(skr_op op, skr_dtype dtype, std::initializer_list<skr_array> operands) {
  return from(skr_apply, op, static_cast<int32_t>(operands.size()), operands.begin(), dtype);
}

Array::Array(Array&& other) noexcept : handle_(std::exchange(other.handle_, 0)) {}

Array& Array::operator=(Array&& other) noexcept {
  std::swap(handle_, other.handle_);
  return *this;
}

Array::~Array() {
  if (handle_ != 0) {
    std::ignore = skr_array_release(handle_);
  }
}

void Array::assign(skr_array value) const {
  check(skr_assign(handle_, value));
  check(skr_eval(handle_));
}

StreamScope::StreamScope(intptr_t stream) {
  check(skr_stream_get_current(&outer_));
  check(skr_stream_set_current(stream_for(stream)));
  note_work(stream);
}

// Releasing the handle that is current would clear it, so the outer one is kept until the next
// time.
StreamScope::~StreamScope() {
  thread_local skr_stream kept = 0;
  std::ignore = skr_stream_set_current(outer_);
  if (const skr_stream old = std::exchange(kept, outer_); old != 0) {
    std::ignore = skr_stream_release(old);
  }
}

int64_t bytes_in(skr_dtype dtype) { return dtype == SKR_F32 ? 4 : dtype == SKR_CF64 ? 16 : 8; }

}  // namespace skr::cuf
