#include "hardening/random_program.hpp"

#include <algorithm>

#include "hardening/caller.hpp"
#include "support/checks.hpp"

namespace hardening {

using test::ok;

RandomProgram::RandomProgram(uint64_t seed, const std::filesystem::path& folder)
    : RandomArguments(seed),
      symbol_(test::allocate(16)),
      data_(2 * most_elements),
      wrapped_(2 * most_elements),
      file_(folder / "array.npy") {
  std::ranges::generate(data_, [&] { return one_in(3) ? real() : 0; });
  add_runtime_calls();
  add_memory_calls();
  add_creation_calls();
  add_access_calls();
  add_view_calls();
  add_operation_calls();
  add_statistics_calls();
  add_convolution_calls();
  add_fft_calls();
  add_linalg_calls();
  add_morphology_calls();
  add_resampling_calls();
  add_module_calls();
  add_symbol_calls();
  add_exchange_calls();
}

void RandomProgram::make(Call& call) {
  start_call();
  result_kind_ = nullptr;
  result_ = 0;
  const skr_status status = call.make();
  if (status == SKR_OK) {
    require(!has_bad_handle(), "a bad handle is refused");
    ++call.successes;
    if (result_ != 0) {
      keep(*result_kind_, result_);
    }
    return;
  }
  if (status == SKR_ERROR_INTERNAL || status == SKR_ERROR_DEVICE ||
      status == SKR_ERROR_DEVICE_LOST) {
    throw test::Failure(status);
  }
  require(*skr_last_error() != '\0', "an error has a message");
  require(result_ == 0, "a call that fails gives no handle");
}

uint64_t* RandomProgram::result(Handles& kind) {
  result_kind_ = &kind;
  return or_null(&result_);
}

void RandomProgram::keep(Handles& kind, uint64_t made) {
  Handles* list = &kind;
  if (list == &arrays_) {
    auto info = hardening::sized<skr_array_info>();
    ok(skr_array_describe(made, &info));
    // Between the two sizes, work is possible but slow.
    if (info.count > most_elements && info.count < INT32_MAX) {
      ok(skr_array_release(made));
      return;
    }
    list = info.count > most_elements ? &vast_ : list;
  }
  list->live.push_back(made);
  if (list->live.size() > (list == &arrays_ ? 24 : 4)) {
    ok(release(*list, list->live[static_cast<size_t>(below(list->live.size()))]));
  }
}

skr_status RandomProgram::release(Handles& kind, uint64_t chosen) {
  const skr_status status = kind.release(chosen);
  if (std::erase(kind.live, chosen) != 0) {
    ok(status);
    kind.released.push_front(chosen);
    kind.released.resize(std::min<size_t>(kind.released.size(), 8));
  }
  return status;
}

const skr_array* RandomProgram::arrays(int32_t count, bool lazy) {
  auto* handles = room<skr_array>();
  for (int32_t i = 0; i < count; ++i) {
    handles[i] = i > 0 && one_in(2) ? handles[0] : lazy ? any_array() : array();
  }
  return or_null(handles);
}

int64_t RandomProgram::bytes_of(skr_array array, bool all) {
  auto info = hardening::sized<skr_array_info>();
  if (skr_array_describe(array, &info) != SKR_OK || rarely()) {
    return number(0, 16);
  }
  constexpr std::array<int64_t, SKR_CF64 + 1> widths{1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8, 16};
  return widths.at(static_cast<size_t>(info.dtype)) * (all ? info.count : 1);
}

void* RandomProgram::address() {
  void* block =
      blocks_.empty() ? nullptr : blocks_[static_cast<size_t>(below(blocks_.size()))].first;
  if (!one_in(3)) {
    return block;
  }
  // Addresses in the kernel's half are never anyone's memory.
  const auto made_up = static_cast<uintptr_t>(-64 * (1 + below(4)));
  return one_of({freed_, reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(block) + 1),
                 reinterpret_cast<void*>(made_up), reinterpret_cast<void*>(made_up - 4096)});
}

skr_status RandomProgram::keep_block(skr_status status, void* const* block, int64_t bytes) {
  if (status == SKR_OK && *block != nullptr) {
    blocks_.emplace_back(*block, bytes);
    if (blocks_.size() > 8) {
      ok(skr_memory_free(freed_ = blocks_.front().first));
      blocks_.erase(blocks_.begin());
    }
  }
  return status;
}

void RandomProgram::release_all() {
  ok(skr_stream_set_current(0));
  for (Handles* kind : {&bindings_, &borrows_, &arrays_, &vast_, &kernels_, &modules_, &events_,
                        &streams_, &npy_files_}) {
    while (!kind->live.empty()) {
      ok(release(*kind, kind->live.back()));
    }
  }
  for (const auto& [block, bytes] : blocks_) {
    ok(skr_memory_free(block));
  }
  ok(skr_synchronize());
  ok(skr_memory_free(symbol_));
  // These fail if the program has done it already.
  const char* text = nullptr;
  std::ignore = skr_explain_end(&text);
  for (void* base : registered_) {
    std::ignore = skr_memory_unregister(base);
  }
  ok(skr_memory_set_pressure_hook(nullptr, nullptr));
}

}  // namespace hardening
