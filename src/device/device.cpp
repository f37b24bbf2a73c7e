#include "device/device.hpp"

#include <array>
#include <map>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "base/thread_owned.hpp"

namespace skr {
namespace {

// CUDA's values for cudaStreamLegacy and cudaStreamPerThread.
constexpr uintptr_t legacy_handle = 1;
constexpr uintptr_t per_thread_handle = 2;

/// Now and then it drops the entries of streams that have gone.
template <class Streams>
std::weak_ptr<Stream>& entry_for(uint64_t key, Streams& streams, size_t& sweep_at) {
  if (streams.size() >= sweep_at) {
    std::erase_if(streams, [](const auto& entry) { return entry.second.expired(); });
    sweep_at = streams.size() * 2 + 64;
  }
  return streams[key];
}

}  // namespace

std::string_view name_of(MemoryKind kind) {
  constexpr std::array<std::string_view, memory_kind_count> names{"device", "pinned", "managed",
                                                                  "host"};
  return names[static_cast<size_t>(kind)];
}

std::string Device::name() const { return device_name(id_); }

void Device::mark_lost(const char* reason) {
  const char* none = nullptr;
  loss_.compare_exchange_strong(none, reason);
}

void Device::require_usable() const {
  if (const char* reason = loss_.load()) {
    fail(SKR_ERROR_DEVICE_LOST, "the context on {} was lost: {}", name(), reason);
  }
}

void Device::open_default_stream() {
  default_stream_ = make_stream(Stream::Origin::Default, nullptr);
}

StreamLease Device::create_stream(bool blocking) {
  // Leased first, so that the native stream is destroyed if the rest fails.
  StreamLease lease(make_stream(Stream::Origin::Owned, create_native_stream(blocking)));
  const uint64_t key = identify(lease->native());
  const std::scoped_lock lock(mutex_);
  entry_for(key, streams_, sweep_at_) = lease->weak_from_this();
  return lease;
}

StreamLease Device::per_thread_stream() {
  // Held until the thread ends. The key outlives a Device, whose address could be reused.
  using Leases = std::map<std::weak_ptr<Stream>, StreamLease, std::owner_less<>>;
  StreamLease& lease = ThreadOwned<Leases>::get()[default_stream_];
  if (!lease) {
    void* native = reinterpret_cast<void*>(per_thread_handle);
    lease = StreamLease(make_stream(Stream::Origin::PerThread, native));
  }
  return lease;
}

std::shared_ptr<Stream> Device::find_stream(void* native) {
  if (address_of(native) <= legacy_handle) {
    return default_stream_;
  }
  if (address_of(native) == per_thread_handle) {
    return per_thread_stream()->shared_from_this();
  }
  return stream_for(native, Stream::Origin::Foreign);
}

std::shared_ptr<Stream> Device::stream_for(void* native, Stream::Origin origin) {
  const uint64_t key = identify(native);
  const std::scoped_lock lock(mutex_);
  std::weak_ptr<Stream>& known = entry_for(key, streams_, sweep_at_);
  std::shared_ptr<Stream> stream = known.lock();
  if (!stream) {
    stream = make_stream(origin, native);
    known = stream;
  }
  return stream;
}

}  // namespace skr
