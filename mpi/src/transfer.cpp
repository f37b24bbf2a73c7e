#include "transfer.hpp"

#include <algorithm>

namespace skr::mpi {
namespace {

/// MPI counts in ints, so more than this goes as several messages.
constexpr int64_t largest_message = int64_t{1} << 24;

/// Where this thread's passes on `device` go.
skerry::Stream stream_on(Device device) {
  skerry::Stream current = skerry::Stream::current();
  if (current.handle() != 0 && current.device() == device) {
    return current;
  }
  return skerry::Stream::wrap(nullptr, device);
}

void write(const Array& target, const Array& source) {
  check(skr_assign(target.handle(), source.handle()));
}

}  // namespace

Route Route::between(const Channel& channel, const Shape& shape, const BoxOf& held,
                     const BoxOf& wanted, bool in_place) {
  const int rank = channel.rank();
  const auto add = [&](std::vector<Leg>& legs, int peer, const std::optional<Box>& from,
                       const std::optional<Box>& to, Box Overlap::* side) {
    if (!from || !to) {
      return;
    }
    for (Overlap& overlap : overlaps(*from, *to, shape)) {
      if (!in_place || peer != rank || overlap.wraps) {
        legs.push_back({peer, std::move(overlap.*side)});
      }
    }
  };
  const std::optional<Box> held_here = held(rank);
  const std::optional<Box> wanted_here = wanted(rank);
  Route route;
  for (int peer = 0; peer < channel.ranks(); ++peer) {
    add(route.out, peer, held_here, wanted(peer), &Overlap::held);
    add(route.in, peer, held(peer), wanted_here, &Overlap::wanted);
  }
  return route;
}

Transfer::Transfer(const Channel& channel, Route route, const Array& source, DType type,
                   Device device)
    : channel_(channel), route_(std::move(route)), type_(type), in_(parcel_for(route_.in, device)) {
  if (!route_.out.empty()) {
    // Otherwise each piece of a pending array would be computed, and then all of it again.
    source.eval();
    for (const Route::Leg& leg : route_.out) {
      if (leg.peer == channel_.rank()) {
        // The piece is taken out first, so that only it crosses between devices.
        const Array piece = view_of(source, leg.box).to(source.device()).eval();
        kept_.push_back(piece.device() == device ? piece : piece.to(device).eval());
      }
    }
    out_ = parcel_for(route_.out, source.device());
    each_leg(route_.out, out_,
             [&](const Box& box, const Array& slot) { write(slot, view_of(source, box)); });
    if (out_.bytes > 0) {
      stream_on(out_.device).synchronize();
    }
  }
  requests_.reserve(in_.messages.size() + out_.messages.size());
}

Transfer::Parcel Transfer::parcel_for(const std::vector<Route::Leg>& legs, Device device) const {
  Parcel parcel;
  parcel.device = device;
  for (const Route::Leg& leg : legs) {
    int64_t left = leg.peer == channel_.rank() ? 0 : leg.box.count() * bytes_of(type_);
    while (left > 0) {
      if (parcel.messages.empty() || parcel.messages.back().peer != leg.peer ||
          parcel.messages.back().bytes == largest_message) {
        parcel.messages.push_back({leg.peer, parcel.bytes, 0});
      }
      const int64_t more = std::min(left, largest_message - parcel.messages.back().bytes);
      parcel.messages.back().bytes += static_cast<int>(more);
      parcel.bytes += more;
      left -= more;
    }
  }
  if (parcel.bytes > 0) {
    parcel.memory = skerry::Memory(parcel.bytes, skerry::MemoryKind::pinned, stream_on(device));
  }
  return parcel;
}

void Transfer::each_leg(const std::vector<Route::Leg>& legs, const Parcel& parcel,
                        const std::function<void(const Box&, Array)>& use) const {
  int64_t offset = 0;
  for (const auto& [peer, box] : legs) {
    if (peer != channel_.rank()) {
      use(box,
          skerry::detail::array_of(skr_array_wrap, static_cast<skr_dtype>(type_),
                                   skerry::detail::count_of(box.shape), box.shape.data(), nullptr,
                                   parcel.at(offset), static_cast<skr_device>(parcel.device)));
      offset += box.count() * bytes_of(type_);
    }
  }
}

// One tag serves, since messages between two ranks match in the order in which they were posted.
void Transfer::start() noexcept {
  for (const auto& [peer, offset, bytes] : in_.messages) {
    MPI_Irecv(in_.at(offset), bytes, MPI_BYTE, peer, 0, channel_.comm(), &requests_.emplace_back());
  }
  for (const auto& [peer, offset, bytes] : out_.messages) {
    MPI_Isend(out_.at(offset), bytes, MPI_BYTE, peer, 0, channel_.comm(),
              &requests_.emplace_back());
  }
}

void Transfer::wait() noexcept {
  if (!requests_.empty()) {
    wait_for(requests_, in_.bytes + out_.bytes);
    requests_.clear();
  }
}

void Transfer::finish(Array& target) {
  wait();
  if (route_.in.empty()) {
    return;
  }
  if (in_.bytes > 0) {
    // The pool reuses the parcel once this stream's work is done, which must include the reads.
    skerry::set_memory_stream(in_.at(0), stream_on(in_.device));
  }
  each_leg(route_.in, in_,
           [&](const Box& box, const Array& slot) { write(view_of(target, box), slot); });
  auto piece = kept_.begin();
  for (const Route::Leg& leg : route_.in) {
    if (leg.peer == channel_.rank()) {
      write(view_of(target, leg.box), *piece++);
    }
  }
  // A write that was held back could fail later, on this rank alone.
  target.eval();
}

void complete(Channel& channel, Transfer& transfer, Array& target,
              const std::function<void()>& then) {
  transfer.start();
  channel.step([&] {
    transfer.finish(target);
    if (then) {
      then();
    }
    return "cells to receive";
  });
}

}  // namespace skr::mpi
