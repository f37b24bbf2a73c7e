#include "kernels/host_arrays.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "data/copy.hpp"

namespace skr::cuf {
namespace {

/// The rest may be constant, or another thread's to write.
template <size_t Unit>
void store_changes(std::byte* target, std::span<const std::byte> before, const std::byte* after) {
  for (size_t i = 0; i < before.size(); i += Unit) {
    if (std::memcmp(&before[i], after + i, Unit) != 0) {
      std::memcpy(target + i, after + i, Unit);
    }
  }
}

}  // namespace

HostArrays::HostArrays(const Loop& loop) : loop_(loop) {
  for (const LoopArray& array : std::span(loop.arrays, static_cast<size_t>(loop.array_count))) {
    const auto* descriptor = static_cast<const CFI_cdesc_t*>(array.descriptor);
    if (descriptor == nullptr || descriptor->base_addr == nullptr) {
      continue;
    }
    if (is_reachable(descriptor->base_addr)) {
      have_company_ = true;
      continue;
    }
    const auto axes = dimensions(*descriptor);
    if (std::ranges::any_of(axes, [](const CFI_dim_t& axis) { return axis.extent == 0; })) {
      continue;
    }
    auto* first = static_cast<std::byte*>(descriptor->base_addr);
    std::byte* end = first + descriptor->elem_len;
    size_t all_offsets = reinterpret_cast<uintptr_t>(first) | descriptor->elem_len;
    for (const CFI_dim_t& axis : axes) {
      have_known_sizes_ &= axis.extent > 0;
      (axis.sm < 0 ? first : end) += std::max<CFI_index_t>(axis.extent - 1, 0) * axis.sm;
      all_offsets |= static_cast<size_t>(axis.sm);
    }
    ranges_.push_back({first, end, array.may_change != 0, all_offsets % 4 == 0, {}, nullptr, {}});
  }
}

void HostArrays::merge_overlaps() {
  std::ranges::sort(ranges_, {}, &Range::first);
  std::vector<Range> merged;
  for (Range& range : ranges_) {
    if (merged.empty() || range.first >= merged.back().end) {
      merged.push_back(std::move(range));
      continue;
    }
    merged.back().end = std::max(merged.back().end, range.end);
    merged.back().may_change |= range.may_change;
    merged.back().has_whole_words &= range.has_whole_words;
  }
  ranges_ = std::move(merged);
}

void HostArrays::upload(const void* arguments, Parameters& parameters) {
  merge_overlaps();
  for (Range& range : ranges_) {
    const int64_t bytes = range.end - range.first;
    const size_t misalignment = reinterpret_cast<uintptr_t>(range.first) % 256;
    range.memory.reset(allocate(static_cast<size_t>(bytes) + misalignment, SKR_MEMORY_DEVICE));
    range.copy = static_cast<std::byte*>(range.memory.get()) + misalignment;
    if (range.may_change) {
      range.before.assign(range.first, range.end);
    }
    cuf::copy(range.copy, range.may_change ? range.before.data() : range.first, bytes);
    for (const void* const* member :
         std::span(loop_.addresses, static_cast<size_t>(loop_.address_count))) {
      if (const auto* address = static_cast<const std::byte*>(*member);
          address >= range.first && address < range.end) {
        parameters.set_address(
            reinterpret_cast<const std::byte*>(member) - static_cast<const std::byte*>(arguments),
            range.copy + (address - range.first));
      }
    }
  }
}

void HostArrays::download() const {
  for (const Range& range : ranges_) {
    if (range.may_change) {
      const auto after = std::make_unique_for_overwrite<std::byte[]>(range.before.size());
      cuf::copy(after.get(), range.copy, std::ssize(range.before));
      (range.has_whole_words ? store_changes<4> : store_changes<1>)(range.first, range.before,
                                                                    after.get());
    }
  }
}

}  // namespace skr::cuf
