#include "shared_blocks.hpp"

#include <cstdio>

#include "skerry/memory.h"

namespace {

/// Memory of a lost context is gone already, and every live tensor would repeat the news.
bool succeeds(skr_status status) noexcept {
  if (status != SKR_OK && status != SKR_ERROR_DEVICE_LOST) {
    std::fprintf(stderr, "skr_torch_free: %s\n", skr_last_error());
  }
  return status == SKR_OK;
}

/// 0 if there can be none.
skr_event end_of_work(skr_device device, void* native) noexcept {
  skr_stream stream = 0;
  skr_event end = 0;
  if (succeeds(skr_stream_wrap(device, native, &stream))) {
    succeeds(skr_event_record(stream, &end));
    succeeds(skr_stream_release(stream));
  }
  return end;
}

bool has_finished(skr_event event, bool wait) noexcept {
  int32_t done = 1;
  if (!succeeds(wait ? skr_event_synchronize(event) : skr_event_done(event, &done))) {
    succeeds(skr_synchronize());
    return true;
  }
  return done != 0;
}

}  // namespace

void free_block(void* block) noexcept { succeeds(skr_memory_free(block)); }

SharedBlocks& SharedBlocks::instance() {
  static auto* const blocks = new SharedBlocks;  // tensors may outlive statics
  return *blocks;
}

void SharedBlocks::share(void* pointer, void* stream) {
  skr_memory_info info{};
  info.size = sizeof info;
  if (skr_memory_describe(pointer, &info) == SKR_OK) {
    const std::scoped_lock lock(mutex_);
    shared_[info.base].emplace(info.device, stream);
    shared_count_ = shared_.size();
  }
}

bool SharedBlocks::release_if_shared(void* block) noexcept {
  const std::scoped_lock lock(mutex_);
  const auto entry = shared_.extract(block);
  shared_count_ = shared_.size();
  if (entry.empty()) {
    return false;
  }
  std::shared_ptr<void> owner;
  bool is_covered = true;
  try {
    const auto held = std::make_shared<std::unique_ptr<void, void (*)(void*)>>(nullptr, free_block);
    held->reset(block);
    owner = held;
    for (const Stream& stream : entry.mapped()) {
      if (const skr_event end = end_of_work(stream.first, stream.second); end != 0) {
        outstanding_[stream].push_back({end, owner});
        ++outstanding_count_;
      } else {
        is_covered = false;
      }
    }
  } catch (const std::bad_alloc&) {
    is_covered = false;
  }
  if (!is_covered) {
    succeeds(skr_synchronize());
  }
  return owner != nullptr;
}

bool SharedBlocks::collect_outstanding(bool wait) noexcept {
  const std::scoped_lock lock(mutex_);
  for (auto& [stream, uses] : outstanding_) {
    while (!uses.empty() && has_finished(uses.front().end, wait)) {
      succeeds(skr_event_release(uses.front().end));
      uses.pop_front();
      --outstanding_count_;
    }
  }
  std::erase_if(outstanding_, [](const auto& entry) { return entry.second.empty(); });
  return true;
}
