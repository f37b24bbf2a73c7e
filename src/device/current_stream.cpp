#include "device/current_stream.hpp"

#include "base/thread_owned.hpp"

namespace skr {
namespace {

struct Current {
  StreamLease lease;
};

}  // namespace

const StreamLease* current_stream() {
  const Current* current = ThreadOwned<Current>::peek();
  return current != nullptr && current->lease ? &current->lease : nullptr;
}

void set_current_stream(StreamLease stream) {
  ThreadOwned<Current>::get().lease = std::move(stream);
}

}  // namespace skr
