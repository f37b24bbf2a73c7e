#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "hardening/random_arguments.hpp"

namespace hardening {

/// Random calls through the whole C ABI, on what earlier ones made.
class RandomProgram : RandomArguments {
 public:
  /// Its files go in `folder`.
  RandomProgram(uint64_t seed, const std::filesystem::path& folder);

  struct Call {
    std::string name;
    std::function<skr_status()> make;
    int successes = 0;
  };

  const std::vector<Call>& calls() const { return calls_; }
  Call& choose_call() { return calls_[static_cast<size_t>(below(calls_.size()))]; }
  /// Makes the call with new arguments, and throws if its outcome is one that no call may have.
  void make(Call& call);
  void release_all();

 private:
  /// Work on an array up to this size is quick.
  static constexpr int64_t most_elements = 4096;

  void add_runtime_calls();
  void add_memory_calls();
  void add_creation_calls();
  void add_access_calls();
  void add_view_calls();
  void add_operation_calls();
  void add_statistics_calls();
  void add_convolution_calls();
  void add_fft_calls();
  void add_linalg_calls();
  void add_morphology_calls();
  void add_resampling_calls();
  void add_module_calls();
  void add_symbol_calls();
  void add_exchange_calls();

  /// Where the call is to put a handle of this kind.
  uint64_t* result(Handles& kind);
  uint64_t* new_array() { return result(arrays_); }
  void keep(Handles& kind, uint64_t made);
  skr_status release(Handles& kind, uint64_t chosen);
  skr_status release_any(Handles& kind) { return release(kind, handle(kind, any_array_but(kind))); }
  Handles& any_array_but(const Handles& kind) { return &kind == &arrays_ ? streams_ : arrays_; }

  skr_array array() { return handle(arrays_, streams_); }
  /// Perhaps one too large for any memory, for a call that is lazy or allocates before it works.
  skr_array any_array() {
    return !vast_.live.empty() && one_in(5) ? handle(vast_, events_) : array();
  }
  const skr_array* arrays(int32_t count, bool lazy);
  const skr_footprint* footprint();
  skr_stream stream() { return one_in(3) ? 0 : handle(streams_, events_); }
  skr_event event() { return handle(events_, streams_); }
  skr_module module() { return handle(modules_, kernels_); }
  int64_t axis() { return one_in(2) ? number(-1, 0) : number(-3, 2); }
  int64_t axis_or_flat() { return one_in(4) ? int64_t{SKR_AXIS_FLAT} : axis(); }
  /// The bytes of `count` of the array's elements, or of all of them; rarely another number.
  int64_t bytes_of(skr_array array, bool all);
  /// Enough for any array with at most `most_elements`.
  void* data() { return or_null(data_.data()); }
  /// A live block, or rarely something else that mustn't be read.
  void* address();
  skr_status keep_block(skr_status status, void* const* block, int64_t bytes);

  std::vector<Call> calls_;
  Handles arrays_{skr_array_release};
  Handles vast_{skr_array_release};
  Handles streams_{skr_stream_release};
  Handles events_{skr_event_release};
  Handles borrows_{skr_borrow_release};
  Handles modules_{skr_module_release};
  Handles kernels_{skr_kernel_release};
  Handles npy_files_{skr_npy_release};
  Handles bindings_{skr_binding_release};
  Handles* result_kind_ = nullptr;
  uint64_t result_ = 0;

  std::vector<std::pair<void*, int64_t>> blocks_;
  void* freed_ = nullptr;
  std::vector<void*> registered_;
  void* symbol_ = nullptr;
  std::vector<double> data_;
  std::vector<double> wrapped_;
  std::string file_;
};

}  // namespace hardening
