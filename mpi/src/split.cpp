#include "split.hpp"

namespace skr::mpi {

Array shared(skr_array handle) { return skerry::detail::array_of(skr_array_share, handle); }

Split::Split(std::shared_ptr<Channel> channel, Grid grid, uint32_t number)
    : channel_(std::move(channel)),
      grid_(std::move(grid)),
      number_(number),
      own_(grid_.own(channel_->rank())),
      block_(grid_.block(channel_->rank())),
      halo_route_(Route::between(
          *channel_, grid_.shape, [&](int rank) { return grid_.own(rank); },
          [&](int rank) { return grid_.block(rank); }, true)) {
  // What is sent is then counted from the block's start too.
  for (Route::Leg& leg : halo_route_.out) {
    leg.box = leg.box.within(block_.within(own_));
  }
}

Array Split::own_cells(const Array& array) const {
  if (array.shape() == own_.shape) {
    return array;
  }
  return view_of(checked_block(array.handle()), own_.within(block_));
}

Array Split::checked_block(skr_array handle) const {
  Array array = shared(handle);
  if (array.shape() != block_.shape) {
    fail(SKR_ERROR_SHAPE, "the array has shape ", grid_.text_of(array.shape()),
         ", but this rank's block of ", grid_.text_of(grid_.shape), " has shape ",
         grid_.text_of(block_.shape));
  }
  return array;
}

std::string Split::call(const char* name) const { return text(name, " on split ", number_); }

std::string Split::call(const char* name, DType type) const {
  return text(call(name), " of ", to_string(type));
}

int64_t Split::begin(skr_array handle) {
  const int64_t ticket = tickets_ + 1;
  try {
    channel_->step([&] {
      const Array array = checked_block(handle).eval();
      under_way_.try_emplace(ticket, *channel_, halo_route_, array, array.dtype(), array.device());
      return call("an exchange", array.dtype());
    });
  } catch (...) {
    under_way_.erase(ticket);
    throw;
  }
  under_way_.at(ticket).start();
  return tickets_ = ticket;
}

void Split::end(int64_t ticket, skr_array handle) {
  const auto taken = under_way_.extract(ticket);
  channel_->step([&] {
    if (taken.empty()) {
      fail(SKR_ERROR_HANDLE, "no exchange with ticket ", ticket, " is under way on this split");
    }
    Array array = checked_block(handle);
    if (array.dtype() != taken.mapped().type()) {
      fail(SKR_ERROR_TYPE, "the exchange began with ", to_string(taken.mapped().type()),
           ", but the block holds ", to_string(array.dtype()));
    }
    taken.mapped().finish(array);
    return text(call("the end of an exchange", array.dtype()), " with ticket ", ticket);
  });
}

}  // namespace skr::mpi
