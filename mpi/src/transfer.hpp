#pragma once

#include <vector>

#include "box.hpp"
#include "channel.hpp"
#include "skerry/cpp/memory.hpp"

namespace skr::mpi {

/// The boxes that one rank sends and receives, in order of their peers. Both ends list the boxes
/// between them in the same order.
struct Route {
  struct Leg {
    int peer;
    Box box;
  };
  std::vector<Leg> out;
  std::vector<Leg> in;

  using BoxOf = std::function<std::optional<Box>(int rank)>;

  /// Fills the box that each rank wants from those that the ranks hold, which don't overlap. With
  /// `in_place`, a rank's wanted box has its held one in it already.
  static Route between(const Channel& channel, const Shape& shape, const BoxOf& held,
                       const BoxOf& wanted, bool in_place);
};

/// One trip along a route, with a message for each peer.
///
/// Passes on the arrays' own devices write and read pinned buffers, which MPI then sees as host
/// memory. So the CPU and a GPU run the same code, and a GPU is waited for once.
class Transfer {
 public:
  /// Local, and may fail: evaluates `source` and packs it. `device` is that of the target.
  Transfer(const Channel& channel, Route route, const Array& source, DType type, Device device);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { wait(); }

  /// Only after a step in which every rank has packed.
  void start() noexcept;

  /// Local, and may fail: waits for the messages, and enqueues their writes to `target`.
  void finish(Array& target);

  DType type() const { return type_; }

 private:
  struct Message {
    int peer;
    int64_t offset;
    int bytes;
  };

  /// Host memory for the legs of other ranks, one after another.
  struct Parcel {
    Device device = Device::cpu;
    skerry::Memory memory;
    std::vector<Message> messages;
    int64_t bytes = 0;

    std::byte* at(int64_t offset) const { return static_cast<std::byte*>(memory.data()) + offset; }
  };

  Parcel parcel_for(const std::vector<Route::Leg>& legs, Device device) const;

  /// Calls `use` with each leg of another rank, and an array over its place in the parcel.
  void each_leg(const std::vector<Route::Leg>& legs, const Parcel& parcel,
                const std::function<void(const Box&, Array)>& use) const;

  void wait() noexcept;

  const Channel& channel_;
  Route route_;
  DType type_;
  Parcel out_;
  Parcel in_;
  std::vector<Array> kept_;  ///< what the rank sends to itself
  std::vector<MPI_Request> requests_;
};

/// Collective: starts a transfer that every rank has packed, and finishes it in a step of its own,
/// which also runs `then`.
void complete(Channel& channel, Transfer& transfer, Array& target,
              const std::function<void()>& then = {});

}  // namespace skr::mpi
