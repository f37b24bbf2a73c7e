#pragma once

#include <span>

#include "graph/array.hpp"

namespace skr {

/// The back ends that arrays can be placed on. The runtime provides it.
class Backends {
 public:
  Backends() = default;
  Backends(const Backends&) = delete;
  Backends& operator=(const Backends&) = delete;
  virtual ~Backends() = default;

  virtual Backend& host() = 0;
  /// Starts the device if need be, afresh after a reset. Throws if it isn't usable.
  virtual Backend& find(skr_device device) = 0;
  /// The first usable GPU, or null.
  virtual Backend* automatic_gpu() = 0;
};

struct Place {
  Backend& backend;
  bool by_hand;
};

/// Where a new array of `count` elements goes.
Place place_new(Backends& backends, skr_device device, int64_t count);

/// Counts a use of the array by the host, if "auto" put it on a GPU and it is tiny, or is part of a
/// walk on the host. Returns whether it is.
bool note_tiny_use(const Array& array);

/// Where an operation runs, given about how many elements it visits. It depends on nothing that
/// evaluation changes. An operand on a GPU draws it there, unless that operand is tiny or a walk
/// has taken it to the host.
Place place_op(Backends& backends, std::span<const Array> operands, int64_t work);

/// The same for a gather. One whose result is too small for a GPU is a tiny use of the array,
/// however large that is, and runs on the host once the array has a copy there.
Place place_gather(Backends& backends, const Array& array, const Array& indices,
                   const Layout& result);

}  // namespace skr
