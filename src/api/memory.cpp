#include "api/objects.hpp"
#include "base/resources.hpp"
#include "base/thread_owned.hpp"
#include "memory/registry.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

/// What a stream handle last led to on this thread, so that the fast path takes no shared lock.
struct Route {
  skr_stream handle = 0;
  uint64_t epoch = 0;
  DeviceMemory* memory = nullptr;
  std::shared_ptr<Stream> stream;
};
struct Routes : std::array<Route, 8> {};

MemoryKind to_kind(skr_memory_kind kind) {
  if (kind < 0 || kind >= static_cast<skr_memory_kind>(memory_kind_count)) [[unlikely]] {
    fail(SKR_ERROR_ARGUMENT, "{} is not a kind of memory", kind);
  }
  return static_cast<MemoryKind>(kind);
}

DeviceMemory& memory_of(Stream& stream) { return runtime().backend_of(stream.device()).memory(); }

[[gnu::noinline]] void* allocate_slowly(size_t bytes, MemoryKind kind, skr_stream handle) {
  const NoFork no_fork;
  const StandardFloats floats;
  const uint64_t epoch = Runtime::routing_epoch();
  const StreamLease stream = usable_stream(handle);
  DeviceMemory& memory = memory_of(*stream);
  Routes& routes = ThreadOwned<Routes>::get();
  routes[handle % routes.size()] = {handle, epoch, &memory, stream->shared_from_this()};
  return bytes == 0 ? nullptr : memory.pool(kind).allocate(bytes, *stream, Owner::User);
}

}  // namespace

[[gnu::flatten]] skr_status skr_memory_allocate(int64_t bytes, skr_memory_kind kind,
                                                skr_stream stream, void** pointer) {
  return caught([&] {
    void*& result = required(pointer, "pointer");
    const MemoryKind pool = to_kind(kind);
    void* base = nullptr;
    if (const Routes* routes = ThreadOwned<Routes>::peek(); routes != nullptr && bytes > 0) {
      const Route& route = (*routes)[stream % routes->size()];
      if (route.handle == stream && route.epoch == Runtime::routing_epoch()) {
        base = route.memory->pool(pool).try_allocate(static_cast<size_t>(bytes), *route.stream,
                                                     Owner::User);
      }
    }
    result = base != nullptr ? base : allocate_slowly(byte_count(bytes), pool, stream);
  });
}

skr_status skr_memory_allocate_native(int64_t bytes, skr_memory_kind kind, skr_device device,
                                      void* native, void** pointer) {
  return guarded([&] {
    void*& result = required(pointer, "pointer");
    Backend& backend = runtime().find(device);
    Pool& pool = backend.memory().pool(to_kind(kind));
    const std::shared_ptr<Stream> stream = backend.device().find_stream(native);
    result = bytes == 0 ? nullptr : pool.allocate(byte_count(bytes), *stream, Owner::User);
  });
}

[[gnu::flatten]] skr_status skr_memory_free(void* pointer) {
  return caught([&] {
    if (pointer != nullptr) {
      registry::free(pointer, Owner::User);
    }
  });
}

skr_status skr_memory_describe(const void* pointer, skr_memory_info* info) {
  return guarded([&] {
    require_address(pointer, "pointer");
    const std::optional<PointerInfo> found = registry::find(pointer);
    if (!found) {
      fail(SKR_ERROR_UNKNOWN_POINTER, "the address {} is unknown: it is in no live allocation",
           pointer);
    }
    const Stream& stream = *found->stream;
    fill(info,
         {0, found->base, static_cast<int64_t>(found->bytes), stream.id(), stream.native(),
          static_cast<skr_memory_kind>(found->kind), stream.device().id()},
         "info");
  });
}

skr_status skr_memory_set_stream(const void* pointer, skr_stream stream) {
  return guarded([&] {
    require_address(pointer, "pointer");
    registry::set_stream(pointer, *usable_stream(stream), Owner::User);
  });
}

skr_status skr_memory_set_native_stream(const void* pointer, skr_device device, void* native) {
  return guarded([&] {
    require_address(pointer, "pointer");
    registry::set_stream(pointer, *runtime().find(device).device().find_stream(native),
                         Owner::User);
  });
}

skr_status skr_memory_register(void* base, int64_t bytes, skr_memory_kind kind, skr_stream stream) {
  return guarded([&] {
    require_address(base, "base");
    if (address_of(base) + byte_count(bytes) < address_of(base)) {
      fail(SKR_ERROR_ARGUMENT, "{} bytes at {} run past the end of the address space", bytes, base);
    }
    registry::add_foreign({static_cast<std::byte*>(base), byte_count(bytes), to_kind(kind),
                           usable_stream(stream)->shared_from_this()});
  });
}

skr_status skr_memory_unregister(void* base) {
  return guarded([&] {
    require_address(base, "base");
    registry::remove_foreign(base);
  });
}

skr_status skr_memory_copy(void* target, const void* source, int64_t bytes, skr_stream stream) {
  return guarded([&] {
    const StreamLease lease = usable_stream(stream);
    if (byte_count(bytes) > 0) {
      require_address(target, "target");
      require_address(source, "source");
      memory_of(*lease).copy(target, source, byte_count(bytes), *lease);
    }
  });
}

skr_status skr_memory_trim(void) {
  return guarded([] {
    runtime().refresh();
    orphans::release(orphans::Urgency::Prompt);
    for (Backend* backend : runtime().usable_backends()) {
      backend->memory().trim();
    }
  });
}

skr_status skr_memory_get_usage(skr_device device, skr_memory_kind kind, skr_memory_usage* usage) {
  return guarded([&] {
    const Pool::Usage found = runtime().find(device).memory().pool(to_kind(kind)).usage();
    fill(usage, {0, found.live, found.reserved}, "usage");
  });
}

skr_status skr_memory_host_capacity(int64_t* bytes) {
  return guarded([&] { required(bytes, "bytes") = memory_capacity(); });
}

skr_status skr_memory_set_pressure_hook(skr_pressure_hook hook, void* context) {
  return guarded([&] { set_pressure_hook(hook, context); });
}
