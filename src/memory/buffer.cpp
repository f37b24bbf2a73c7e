#include "memory/buffer.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "device/drain.hpp"
#include "memory/lender.hpp"
#include "memory/registry.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace skr {
namespace {

/// A pool hides an overrun from compute-sanitizer, which knows only the driver's allocations.
bool shuns_pool(const Device& device) {
  static const bool wanted = secure_getenv("SKERRY_TEST_UNPOOLED") != nullptr;
  return wanted && !device.is_host();
}

std::byte* allocate(DeviceMemory& memory, size_t bytes, Stream& stream, bool alone) {
  if (bytes == 0) {
    return nullptr;
  }
  if (!alone) {
    return memory.pool(MemoryKind::Device).allocate(bytes, stream, Owner::Array);
  }
  std::byte* data = memory.device().map_region(MemoryKind::Device, bytes);
  if (data == nullptr) {
    fail(SKR_ERROR_OUT_OF_MEMORY, "out of device memory: asked for {} bytes", bytes);
  }
  return data;
}

/// Tells AddressSanitizer whether the rest of a buffer's block in the pool is out of bounds.
void fence([[maybe_unused]] const Buffer& buffer, [[maybe_unused]] bool closed) {
#ifdef __SANITIZE_ADDRESS__
  if (buffer.memory().device().is_host()) {
    (closed ? __asan_poison_memory_region : __asan_unpoison_memory_region)(
        buffer.data() + buffer.bytes(), -buffer.bytes() % allocation_alignment);
  }
#endif
}

}  // namespace

Buffer::Buffer(DeviceMemory& memory, size_t bytes, Stream& stream)
    : memory_(memory),
      alone_(bytes != 0 && shuns_pool(memory.device())),
      data_(allocate(memory, bytes, stream, alone_)),
      bytes_(bytes),
      pooled_(bytes != 0 && !alone_),
      associated_(stream.shared_from_this()) {
  fence(*this, true);
  end_write(stream);  // the memory's last owner may still be at work there
}

Buffer::Buffer(DeviceMemory& memory, std::byte* data, size_t bytes, Stream& stream)
    : memory_(memory),
      alone_(false),
      data_(data),
      bytes_(bytes),
      pooled_(false),
      associated_(stream.shared_from_this()) {
  end_write(stream);
}

Buffer::~Buffer() {
  if (lender_) {
    lender_->writer = std::move(writer_);
    lender_->readers = std::move(readers_);
    owe(std::move(lender_));
    return;
  }
  if (alone_ && drain(memory_.device())) {
    memory_.device().unmap_region(MemoryKind::Device, data_, bytes_);
  }
  if (!pooled_ || memory_.device().lost()) {
    return;
  }
  fence(*this, false);
  try {
    std::vector<StreamUse> others = std::move(readers_);
    std::erase_if(others, [&](const StreamUse& use) { return use.stream == associated_; });
    if (writer_.stream && writer_.stream != associated_) {
      others.push_back(writer_);
    }
    others.empty() ? registry::free(data_, Owner::Array)
                   : registry::free_after(data_, Owner::Array, std::move(others));
  } catch (const std::exception&) {
    registry::free_when_idle(memory_.device(), data_);
  }
}

void Buffer::set_lender(std::unique_ptr<Lender> lender) noexcept { lender_ = std::move(lender); }

void Buffer::begin_read(Stream& stream) {
  if (memory_.device().is_host()) {
    return;
  }
  memory_.device().require_usable();
  std::unique_lock lock(lock_);
  if (writer_.stream.get() != &stream) {
    const StreamUse writer = writer_;
    lock.unlock();
    stream.wait_for(*writer.stream, writer.mark);
  }
}

void Buffer::end_read(Stream& stream) {
  if (memory_.device().is_host()) {
    return;
  }
  std::unique_lock lock(lock_);
  const auto known = std::ranges::find_if(
      readers_, [&](const StreamUse& use) { return use.stream.get() == &stream; });
  if (known != readers_.end()) {
    known->mark = stream.mark();
    return;
  }
  std::erase_if(readers_,
                [](const StreamUse& use) { return use.stream->known_finished(use.mark); });
  try {
    readers_.push_back(stream.use());
  } catch (const std::bad_alloc&) {
    lock.unlock();
    drain(stream.device());  // the read is already enqueued, so it is too late to fail
  }
}

void Buffer::begin_write(Stream& stream) {
  begin_read(stream);
  std::unique_lock lock(lock_);
  if (std::ranges::all_of(readers_,
                          [&](const StreamUse& use) { return use.stream.get() == &stream; })) {
    return;
  }
  const std::vector<StreamUse> readers = readers_;
  lock.unlock();
  for (const StreamUse& reader : readers) {
    stream.wait_for(*reader.stream, reader.mark);
  }
}

void Buffer::end_write(Stream& stream) {
  if (!stream.synchronous()) {
    // Readers stay listed: another thread may have added one since begin_write.
    const std::scoped_lock lock(lock_);
    if (writer_.stream.get() == &stream) {
      writer_.mark = stream.mark();
    } else {
      writer_ = stream.use();
    }
  }
}

std::shared_ptr<Stream> Buffer::stream() {
  const std::scoped_lock lock(lock_);
  return associated_;
}

void Buffer::hand_to(Stream& stream) {
  begin_write(stream);
  if (pooled_) {
    registry::set_stream(data_, stream, Owner::Array);
  }
  const std::scoped_lock lock(lock_);
  associated_ = stream.shared_from_this();
}

}  // namespace skr
