// Eight bytes of the mask become eight bits, and a table lists which of those are set. That takes
// no branch, which a random mask would mispredict.
#include <cstring>

#include "backends/cpu/cpu_backend.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

using Places = std::array<uint16_t, 8>;

struct SetBits {
  std::array<Places, 256> places{};
  std::array<uint8_t, 256> counts{};
};

constexpr SetBits set_bits = [] {
  SetBits table;
  for (size_t bits = 0; bits < 256; ++bits) {
    for (uint16_t place = 0; place < 8; ++place) {
      if ((bits >> place & 1) != 0) {
        table.places[bits][table.counts[bits]++] = place;
      }
    }
  }
  return table;
}();

uint64_t word_at(const std::byte* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// A bit for each byte that isn't zero.
size_t true_bits(uint64_t word) {
  constexpr uint64_t low = 0x7f7f7f7f7f7f7f7f;
  return ((((word & low) + low) | word) & ~low) * 0x0002040810204081 >> 56;
}

int64_t count_true(const std::byte* mask, int64_t length) {
  constexpr int64_t stretch = 128;  // whose count fits a byte, so that vectors add bytes
  int64_t count = 0;
  int64_t i = 0;
  for (; i + stretch <= length; i += stretch) {
    uint8_t some = 0;
    for (int64_t k = 0; k < stretch; ++k) {
      some += mask[i + k] != std::byte{0} ? 1 : 0;
    }
    count += some;
  }
  return count +
         std::count_if(mask + i, mask + length, [](std::byte x) { return x != std::byte{0}; });
}

/// `places` has room for a tile and for eight more.
void list_true(const std::byte* mask, int64_t length, bool is_sparse, uint16_t* places) {
  int64_t i = 0;
  for (; i + 32 <= length; i += 32) {
    const std::array words{word_at(mask + i), word_at(mask + i + 8), word_at(mask + i + 16),
                           word_at(mask + i + 24)};
    if (is_sparse && (words[0] | words[1] | words[2] | words[3]) == 0) {
      continue;
    }
    for (size_t k = 0; k < words.size(); ++k) {
      const size_t bits = true_bits(words[k]);
      const uint64_t first = (static_cast<uint64_t>(i) + 8 * k) * 0x0001000100010001;
      const auto* found = reinterpret_cast<const std::byte*>(&set_bits.places[bits]);
      const std::array moved{word_at(found) + first, word_at(found + 8) + first};
      std::memcpy(places, moved.data(), sizeof moved);
      places += set_bits.counts[bits];
    }
  }
  for (; i < length; ++i) {
    *places = static_cast<uint16_t>(i);
    places += mask[i] != std::byte{0} ? 1 : 0;
  }
}

template <class T>
void fill_tile(const PackPlan& plan, int64_t first, const uint16_t* places, int64_t count,
               T* output) {
  if constexpr (std::is_integral_v<T>) {
    if (plan.values == nullptr) {
      for (int64_t i = 0; i < count; ++i) {
        output[i] = static_cast<T>(static_cast<T>(first) + places[i]);
      }
      return;
    }
  }
  const T* values = reinterpret_cast<const T*>(plan.values) + first;
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) {
    output[i] = values[places[i]];
  }
}

}  // namespace

void CpuBackend::run(const PackPlan& plan, Stream& /*stream*/) {
  auto* tallies = reinterpret_cast<int64_t*>(plan.tallies);
  const int64_t grain = plan.output == nullptr ? 128 : 32;
  parallel_for(divide_up(plan.count, PackPlan::tile), grain, [&](int64_t begin, int64_t end) {
    std::array<uint16_t, PackPlan::tile + 8> places;
    for (int64_t tile = begin; tile < end; ++tile) {
      const int64_t first = tile * PackPlan::tile;
      const int64_t length = std::min(PackPlan::tile, plan.count - first);
      if (plan.output == nullptr) {
        tallies[tile] = count_true(plan.mask + first, length);
        continue;
      }
      const int64_t start = tile > 0 ? tallies[tile - 1] : 0;
      if (const int64_t count = tallies[tile] - start; count > 0) {
        list_true(plan.mask + first, length, count < length / 128, places.data());
        with_width(plan.element_bytes, [&]<class T>(T) {
          fill_tile(plan, first, places.data(), count, reinterpret_cast<T*>(plan.output) + start);
        });
      }
    }
  });
}

}  // namespace skr::cpu
