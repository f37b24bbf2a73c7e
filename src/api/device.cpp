#include "api/objects.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "base/settings.hpp"
#include "device/current_stream.hpp"
#include "plan/gpu_backend.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

thread_local skr_stream current_handle = 0;

template <class Make>
skr_status returning_stream(skr_device device, skr_stream* stream, const Make& make) {
  return guarded([&] {
    required(stream, "stream");
    *stream = Streams::add(make(runtime().find(device).device()));
  });
}

}  // namespace

skr_status skr_device_find(const char* name, skr_device* device) {
  return guarded([&] {
    const std::string_view text = &required(name, "name");
    const std::optional<skr_device> parsed =
        text == "default" ? SKR_DEVICE_DEFAULT : parse_device(text);
    if (!parsed) {
      fail(SKR_ERROR_ARGUMENT, "\"{}\" is not a device: use cpu, cuda, cuda:N or default", text);
    }
    required(device, "device") = runtime().find(*parsed).device().id();
  });
}

skr_status skr_device_count(int32_t* gpus) {
  return guarded([&] { required(gpus, "gpus") = runtime().gpu_count(); });
}

skr_status skr_device_describe(skr_device device, skr_device_info* info) {
  return guarded([&] { fill(info, runtime().find(device).device().describe(), "info"); });
}

skr_status skr_device_attribute(skr_device device, int32_t attribute, int32_t* value) {
  return guarded(
      [&] { required(value, "value") = runtime().find_gpu(device).attribute(attribute); });
}

skr_status skr_parallel_for(int64_t count, skr_range_body body, void* context) {
  return guarded([&] {
    require_address(reinterpret_cast<void*>(body), "body");
    const Uninterrupted whole;
    parallel_for(count, 1, [&](int64_t begin, int64_t end) { body(begin, end, context); });
  });
}

skr_status skr_device_refresh(void) {
  return guarded([] { runtime().refresh(); });
}

skr_status skr_finish_tuning(void) {
  return guarded([] {
    send_held();
    runtime().finish_tuning();
  });
}

skr_status skr_synchronize(void) {
  return repaying([] {
    send_held();
    runtime().synchronize();
  });
}

skr_status skr_stream_create(skr_device device, skr_stream* stream) {
  return returning_stream(device, stream, [](Device& found) { return found.create_stream(); });
}

skr_status skr_stream_create_blocking(skr_device device, skr_stream* stream) {
  return returning_stream(device, stream, [](Device& found) { return found.create_stream(true); });
}

skr_status skr_stream_wrap(skr_device device, void* native, skr_stream* stream) {
  return returning_stream(device, stream, [&](Device& found) {
    StreamLease lease(found.find_stream(native));
    if (!lease) {
      fail(SKR_ERROR_ARGUMENT, "the stream {} has been destroyed", native);
    }
    return lease;
  });
}

skr_status skr_stream_per_thread(skr_device device, skr_stream* stream) {
  return returning_stream(device, stream, [](Device& found) { return found.per_thread_stream(); });
}

skr_status skr_stream_release(skr_stream stream) {
  return guarded([&] {
    const Uninterrupted releasing;
    send_held(&*Streams::get(stream));
    Streams::remove(stream);
    Runtime::routing_changed();
    if (stream == current_handle) {
      current_handle = 0;
      set_current_stream({});
    }
  });
}

skr_status skr_stream_set_current(skr_stream stream) {
  return guarded([&] {
    set_current_stream(stream == 0 ? StreamLease() : usable_stream(stream));
    current_handle = stream;
  });
}

skr_status skr_stream_get_current(skr_stream* stream) {
  return guarded([&] {
    required(stream, "stream");
    const StreamLease* current = current_stream();
    *stream = current != nullptr ? Streams::add(*current) : 0;
  });
}

skr_status skr_stream_describe(skr_stream stream, skr_stream_info* info) {
  return guarded([&] {
    const StreamLease lease = stream == 0 ? usable_stream(0) : Streams::get(stream);
    send_held(&*lease);
    fill(info, {0, lease->id(), lease->native(), lease->device().id()}, "info");
  });
}

skr_status skr_stream_synchronize(skr_stream stream) {
  return repaying([&] {
    send_held();
    usable_stream(stream)->synchronize();
  });
}

skr_status skr_stream_done(skr_stream stream, int32_t* done) {
  return guarded([&] {
    send_held();
    required(done, "done") = usable_stream(stream)->idle() ? 1 : 0;
  });
}

skr_status skr_event_record(skr_stream stream, skr_event* event) {
  return guarded([&] {
    required(event, "event");
    send_held();
    *event = Events::add(usable_stream(stream)->record(true));
  });
}

skr_status skr_stream_wait(skr_stream stream, skr_event event) {
  return guarded([&] {
    send_held();
    usable_stream(stream)->wait_for(*Events::get(event));
  });
}

skr_status skr_event_done(skr_event event, int32_t* done) {
  return guarded([&] { required(done, "done") = Events::get(event)->done() ? 1 : 0; });
}

skr_status skr_event_synchronize(skr_event event) {
  return guarded([&] {
    send_held();
    Events::get(event)->synchronize();
  });
}

skr_status skr_event_elapsed(skr_event start, skr_event end, double* seconds) {
  return guarded([&] {
    const std::shared_ptr<Event> first = Events::get(start);
    const std::shared_ptr<Event> second = Events::get(end);
    first->synchronize();
    second->synchronize();
    if (&first->device() != &second->device()) {
      fail(SKR_ERROR_ARGUMENT, "one event is of {} and the other of {}", first->device().name(),
           second->device().name());
    }
    required(seconds, "seconds") = second->seconds_since(*first);
  });
}

skr_status skr_event_release(skr_event event) {
  return guarded([&] { Events::remove(event); });
}
