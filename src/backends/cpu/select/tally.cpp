// Many values for few bins are cut into parts, by the extents alone, and each part is summed in a
// table of its own. Otherwise they are added in order. A bin that gets no value isn't written,
// since it may lie in a gap of a view.
#include <bit>
#include <span>

#include "backends/cpu/cpu_backend.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

/// Negative indices become large ones.
void widen_indices(const TallyPlan& plan, int64_t first, std::span<uint64_t> wide) {
  with_real(plan.index_type, [&]<class Index>(Index) {
    if constexpr (is_integer(dtype_of<Index>())) {
      std::copy_n(reinterpret_cast<const Index*>(plan.indices) + first, wide.size(), wide.begin());
    }
  });
}

/// T is a float, or the unsigned type of the plan's width.
template <class T>
class Tally {
 public:
  explicit Tally(const TallyPlan& plan)
      : plan_(plan),
        bins_(static_cast<uint64_t>(plan.bins)),
        values_(reinterpret_cast<const T*>(plan.values)),
        totals_(reinterpret_cast<T*>(plan.totals)) {}

  void run() const {
    if (plan_.outer * plan_.inner == 1 && plan_.count / 16 >= plan_.bins) {
      const bool has_lanes = plan_.bins <= 1024 && plan_.count / 64 >= plan_.bins;
      has_lanes ? add_in_parts<4>() : add_in_parts<1>();
    } else if constexpr (std::is_same_v<T, float>) {
      add_in_slots();
    } else {
      add_in_place();
    }
  }

 private:
  using Sum = std::conditional_t<std::is_floating_point_v<T>, double, T>;
  using Bits = std::conditional_t<std::is_floating_point_v<T>, uint64_t, T>;

  static constexpr int64_t block = 1024;
  /// Adding it changes nothing, not even the sign of a zero.
  static constexpr Sum nothing = -Sum{0};

  static void settle(T& total, Sum sum) {
    // Choosing an address takes no branch, which random gaps would mispredict.
    T spare{};
    const std::array places{&spare, &total};
    T& place = *places[std::bit_cast<Bits>(sum) != std::bit_cast<Bits>(nothing) ? 1 : 0];
    place = static_cast<T>(place + sum);
  }

  /// Calls `use(position, indices)` on each block of [begin, end).
  template <class Use>
  void for_blocks(int64_t begin, int64_t end, const Use& use) const {
    std::array<uint64_t, block> wide;
    for (; begin < end; begin += block) {
      check_interrupt();
      const auto count = static_cast<size_t>(std::min(block, end - begin));
      const bool is_wide = size_of(plan_.index_type) == 8;
      if (!is_wide) {
        widen_indices(plan_, begin, {wide.data(), count});
      }
      const auto* given = reinterpret_cast<const uint64_t*>(plan_.indices);
      use(begin, std::span<const uint64_t>(is_wide ? given + begin : wide.data(), count));
    }
  }

  /// Neighbours go to different lanes of a bin, so that a run of one index doesn't wait on itself.
  template <size_t lanes, class Total>
  void add_block(Total* table, std::span<const uint64_t> indices, const T* values) const {
    const auto add_each = [&, bins = bins_](const auto& value_at) {
      const auto add = [&](size_t i, size_t lane) {
        if (const uint64_t bin = indices[i]; bin < bins) [[likely]] {
          table[bin * lanes + lane] += value_at(i);
        }
      };
      size_t i = 0;
      for (; i + 4 <= indices.size(); i += 4) {
        for (size_t k = 0; k < 4; ++k) {
          add(i + k, k % lanes);
        }
      }
      for (; i < indices.size(); ++i) {
        add(i, 0);
      }
    };
    if (!std::is_same_v<T, uint64_t> || values != nullptr) {
      add_each([&](size_t i) { return values[i]; });
    } else {
      add_each([](size_t /*i*/) { return T{1}; });
    }
  }

  const T* values_from(int64_t position) const {
    return values_ != nullptr ? values_ + position : nullptr;
  }

  template <size_t lanes>
  void add_in_parts() const {
    const size_t cells = bins_ * lanes;
    const int64_t length = std::max<int64_t>(1 << 16, 16 * static_cast<int64_t>(cells));
    const int64_t parts = divide_up(plan_.count, length);
    const size_t room = round_up(cells, 64 / sizeof(Sum)) + 64 / sizeof(Sum);
    std::vector<Sum> tables(static_cast<size_t>(parts) * room, nothing);
    parallel_for(parts, 1, [&](int64_t begin, int64_t end) {
      for (int64_t part = begin; part < end; ++part) {
        Sum* table = tables.data() + static_cast<size_t>(part) * room;
        for_blocks(part * length, std::min(plan_.count, (part + 1) * length),
                   [&](int64_t first, std::span<const uint64_t> indices) {
                     add_block<lanes>(table, indices, values_from(first));
                   });
      }
    });
    for (size_t start = room; start < tables.size(); start += room) {
      for (size_t cell = 0; cell < cells; ++cell) {
        tables[cell] += tables[start + cell];
      }
    }
    for (size_t bin = 0; bin < bins_; ++bin) {
      Sum sum = nothing;
      for (size_t lane = 0; lane < lanes; ++lane) {
        sum += tables[bin * lanes + lane];
      }
      settle(totals_[bin], sum);
    }
  }

  /// Columns of one outer item, which one thread adds up.
  struct Strip {
    const T* values;
    T* totals;
    size_t width;
  };

  /// `start()` gives a function for a thread to call on each of its strips.
  template <class Start>
  void for_strips(const Start& start) const {
    constexpr int64_t widest = 256;
    const int64_t across = divide_up(plan_.inner, widest);
    const int64_t grain = divide_up(int64_t{1} << 15, plan_.count * std::min(plan_.inner, widest));
    parallel_for(plan_.outer * across, grain, [&](int64_t begin, int64_t end) {
      auto use = start();
      for (int64_t number = begin; number < end; ++number) {
        const int64_t item = across == 1 ? number : number / across;
        const int64_t column = (number - item * across) * widest;
        use(Strip{values_from(item * plan_.count * plan_.inner + column),
                  totals_ + item * plan_.bins * plan_.inner + column,
                  static_cast<size_t>(std::min(widest, plan_.inner - column))});
      }
    });
  }

  /// Adds a strip's rows, from the one at `first`, to the rows of a table that are `pitch` apart.
  template <class Total>
  void add_rows(Total* table, size_t pitch, std::span<const uint64_t> indices, const Strip& strip,
                int64_t first) const {
    const T* row = strip.values != nullptr ? strip.values + first * plan_.inner : nullptr;
    if (row == nullptr || plan_.inner == 1) {
      return add_block<1>(table, indices, row);
    }
    for (size_t i = 0; i < indices.size(); ++i) {
      for (size_t k = 0, width = indices[i] < bins_ ? strip.width : 0; k < width; ++k) {
        table[indices[i] * pitch + k] += row[i * static_cast<size_t>(plan_.inner) + k];
      }
    }
  }

  void add_in_place() const {
    for_strips([&] {
      return [&](const Strip& strip) {
        for_blocks(0, plan_.count, [&](int64_t first, std::span<const uint64_t> indices) {
          add_rows(strip.totals, static_cast<size_t>(plan_.inner), indices, strip, first);
        });
      };
    });
  }

  /// Numbers the bins that `indices` name, replaces each index by that slot, and lists their bins.
  std::vector<uint64_t> assign_slots(std::span<uint64_t> indices) const {
    constexpr uint64_t vacant = UINT64_MAX;
    std::vector<uint64_t> named;
    std::vector<uint64_t> slots(std::bit_ceil(2 * indices.size()), vacant);
    for (uint64_t& index : indices) {
      if (index >= bins_) {
        continue;
      }
      size_t at = mix(0, index) & (slots.size() - 1);
      while (slots[at] != vacant && named[slots[at]] != index) {
        at = (at + 1) & (slots.size() - 1);
      }
      if (slots[at] == vacant) {
        slots[at] = named.size();
        named.push_back(index);
      }
      index = slots[at];
    }
    return named;
  }

  /// The sums are wider than the totals. If most bins get no value, only the others have a sum.
  void add_in_slots() const {
    const bool is_sparse = plan_.bins / 8 > plan_.count;
    std::vector<uint64_t> slots(is_sparse ? static_cast<size_t>(plan_.count) : 0);
    widen_indices(plan_, 0, slots);
    const std::vector<uint64_t> named = assign_slots(slots);
    const size_t rows = is_sparse ? named.size() : bins_;
    for_strips([&] {
      return [&, sums = std::vector<Sum>()](const Strip& strip) mutable {
        sums.assign(rows * strip.width, nothing);
        if (is_sparse) {
          add_rows(sums.data(), strip.width, slots, strip, 0);
        } else {
          for_blocks(0, plan_.count, [&](int64_t first, std::span<const uint64_t> indices) {
            add_rows(sums.data(), strip.width, indices, strip, first);
          });
        }
        for (size_t row = 0; row < rows; ++row) {
          T* totals =
              strip.totals + (is_sparse ? named[row] : row) * static_cast<size_t>(plan_.inner);
          for (size_t k = 0; k < strip.width; ++k) {
            settle(totals[k], sums[row * strip.width + k]);
          }
        }
      };
    });
  }

  const TallyPlan& plan_;
  const uint64_t bins_;
  const T* const values_;
  T* const totals_;
};

}  // namespace

void CpuBackend::run(const TallyPlan& plan, Stream& /*stream*/) {
  const auto run_as = [&]<class T>(T) { Tally<T>(plan).run(); };
  is_float(plan.type) ? with_float(plan.type, run_as) : with_unsigned(size_of(plan.type), run_as);
}

}  // namespace skr::cpu
