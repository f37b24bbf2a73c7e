// A split's handle is its channel's number and then its own, so that a released one still leads to
// the ranks that must hear of the mistake.
#include "registry.hpp"

#include <mutex>

#include "gpu_choice.hpp"

namespace skr::mpi {
namespace {

struct Membership {
  std::shared_ptr<Channel> kept;  ///< while the user's communicator lasts
  std::weak_ptr<Channel> channel;
  uint32_t splits_made = 0;
};

/// Nothing that communicates runs or ends under its mutex.
struct Registry {
  std::mutex mutex;
  int key = MPI_KEYVAL_INVALID;  ///< of the attribute that has a communicator's channel's number
  uint32_t channels_made = 0;
  std::map<uint32_t, Membership> channels;
  std::map<skr_mpi_split, std::shared_ptr<Split>> splits;
};

/// Never destroyed: at exit it may be too late to call MPI.
Registry& registry() {
  static auto* const all = new Registry;
  return *all;
}

uint32_t number_in(void* attribute) {
  return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(attribute));
}

int on_free(MPI_Comm /*comm*/, int /*key*/, void* attribute, void* /*state*/) {
  std::shared_ptr<Channel> last;
  const std::scoped_lock lock(registry().mutex);
  auto& channels = registry().channels;
  if (const auto found = channels.find(number_in(attribute)); found != channels.end()) {
    last = std::move(found->second.kept);
  }
  std::erase_if(channels, [](const auto& entry) { return entry.second.channel.expired(); });
  return MPI_SUCCESS;
}

/// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF.
int on_finalize(MPI_Comm /*comm*/, int /*key*/, void* /*attribute*/, void* /*state*/) {
  {
    decltype(Registry::channels) channels;
    decltype(Registry::splits) splits;
    const std::scoped_lock lock(registry().mutex);
    channels.swap(registry().channels);
    splits.swap(registry().splits);
  }
  Channel::finish_leaving();
  return MPI_SUCCESS;
}

bool is_finalized() {
  int flag = 0;
  MPI_Finalized(&flag);
  return flag != 0;
}

void check_communicator(MPI_Comm comm) {
  int flag = 0;
  MPI_Initialized(&flag);
  if (flag == 0 || is_finalized()) {
    fail(SKR_ERROR_ARGUMENT, "this call must come between MPI_Init and MPI_Finalize");
  }
  if (comm == MPI_COMM_NULL) {
    fail(SKR_ERROR_ARGUMENT, "the communicator is MPI_COMM_NULL");
  }
  if (MPI_Comm_test_inter(comm, &flag) != MPI_SUCCESS || flag != 0) {
    fail(SKR_ERROR_ARGUMENT, "the communicator must be an intracommunicator");
  }
}

/// The number of the communicator's channel, which it makes if there is none.
uint32_t join(MPI_Comm comm) {
  check_communicator(comm);
  Registry& all = registry();
  static std::once_flag once;
  std::call_once(once, [&] {
    int last_key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &last_key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, last_key, nullptr);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_free, &all.key, nullptr);
  });
  void* attribute = nullptr;
  int has_one = 0;
  MPI_Comm_get_attr(comm, all.key, static_cast<void*>(&attribute), &has_one);
  if (has_one != 0) {
    return number_in(attribute);
  }
  const auto channel = std::make_shared<Channel>(comm);
  choose_gpu(*channel);
  uint32_t number = 0;
  {
    const std::scoped_lock lock(all.mutex);
    number = ++all.channels_made;
    all.channels[number] = {channel, channel};
  }
  MPI_Comm_set_attr(comm, all.key, reinterpret_cast<void*>(uintptr_t{number}));
  return number;
}

std::shared_ptr<Channel> find_channel(uint32_t number) {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().channels.find(number);
  return found != registry().channels.end() ? found->second.channel.lock() : nullptr;
}

}  // namespace

std::shared_ptr<Channel> channel_of(MPI_Comm comm) { return find_channel(join(comm)); }

skr_mpi_split create_split(MPI_Comm comm, const std::function<Grid()>& describe) {
  Registry& all = registry();
  const uint32_t channel_number = join(comm);
  const std::shared_ptr<Channel> channel = find_channel(channel_number);
  std::unique_lock lock(all.mutex);
  uint32_t& made = all.channels.at(channel_number).splits_made;
  lock.unlock();
  std::shared_ptr<Split> split;
  channel->step([&] {
    Grid grid = describe();
    grid.settle(channel->ranks());
    split = std::make_shared<Split>(channel, grid, made + 1);
    return text("a new split of ", grid.text_of(grid.shape), " in parts ", grid.text_of(grid.parts),
                " with halos ", grid.text_of(grid.halos), " and periodic ",
                grid.text_of(grid.periodic));
  });
  const skr_mpi_split handle = uint64_t{channel_number} << 32 | ++made;
  lock.lock();
  all.splits[handle] = std::move(split);
  return handle;
}

void release_split(skr_mpi_split handle) {
  if (is_finalized()) {
    return;
  }
  const std::shared_ptr<Split> last = find_split(handle);
  const std::scoped_lock lock(registry().mutex);
  registry().splits.erase(handle);
}

std::shared_ptr<Split> find_split(skr_mpi_split handle) {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().splits.find(handle);
  if (found == registry().splits.end()) {
    fail(SKR_ERROR_HANDLE, "the split has been released, or was never made");
  }
  return found->second;
}

std::shared_ptr<Split> find_split_together(skr_mpi_split handle) {
  try {
    return find_split(handle);
  } catch (const Error& error) {
    if (const std::shared_ptr<Channel> channel =
            find_channel(static_cast<uint32_t>(handle >> 32))) {
      channel->step([&]() -> std::string { throw error; });
    }
    throw;
  }
}

}  // namespace skr::mpi
