// Selection by radix. The range of a row's keys is cut into buckets, and counting them shows which
// hold the ranks. Only those buckets' keys are kept, and each is narrowed in turn.
#include <hwy/contrib/sort/vqsort.h>

#include <span>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/sort/key_loops.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

template <class Key>
class Selector {
 public:
  void select_row(const RankPlan& plan, int64_t row) {
    const int64_t bytes = size_of(plan.type);
    std::array<Key, RankPlan::most_ranks> found{};
    Goals goals;
    for (int64_t i = 0; i < plan.count; ++i) {
      goals.push_back(
          {reinterpret_cast<const int64_t*>(plan.ranks)[row * plan.count + i], found.data() + i});
    }
    select({plan.type, plan.values + row * plan.length * bytes, plan.length}, goals);
    from_keys(plan.type, found.data(), plan.count, plan.output + row * plan.count * bytes);
  }

 private:
  static constexpr int64_t block = 1024;
  static constexpr int64_t longest_sorted = 256;
  static constexpr int64_t part_length = 1 << 16;
  static constexpr int most_bits = 11;

  struct Goal {
    int64_t rank;
    Key* key;
  };
  using Goals = SmallVector<Goal, RankPlan::most_ranks>;

  struct Run {
    DType type;
    const std::byte* values;
    int64_t length;

    int64_t parts() const { return divide_up(length, part_length); }

    /// Calls `use(keys, their range)` on each block of a part.
    template <class Use>
    void for_blocks(int64_t part, const Use& use) const {
      std::array<Key, block> keys;
      const int64_t end = std::min(length, (part + 1) * part_length);
      for (int64_t first = part * part_length; first < end; first += block) {
        const int64_t count = std::min(block, end - first);
        const KeyRange range = to_keys(type, values + first * size_of(type), count, keys.data());
        use(std::span(keys.data(), static_cast<size_t>(count)), range);
      }
    }

    template <class Use>
    void for_parts(const Use& use) const {
      parallel_for(parts(), 1, [&](int64_t begin, int64_t end) {
        for (int64_t part = begin; part < end; ++part) {
          use(part);
        }
      });
    }
  };

  struct Buckets {
    Buckets(KeyRange range, int64_t length) : least(static_cast<Key>(range.least)) {
      const int bits = std::min<int>(most_bits, std::bit_width(static_cast<uint64_t>(length)) - 3);
      shift = std::max<int>(std::bit_width(range.most - range.least) - bits, 0);
      mask = (size_t{1} << bits) - 1;
    }

    /// The mask matters only if a borrower changes the elements meanwhile.
    size_t of(Key key) const { return (key - least) >> shift & mask; }
    size_t count() const { return mask + 1; }

    Key least;
    int shift;
    size_t mask;
  };

  /// A bucket that holds some of the ranks, which here count from its start.
  struct Target {
    size_t bucket;
    int64_t length;
    Goals goals;
  };

  void select(const Run& run, const Goals& goals) {
    if (run.length <= longest_sorted) {
      std::array<Key, longest_sorted> keys;
      to_keys(run.type, run.values, run.length, keys.data());
      sorter_(keys.data(), static_cast<size_t>(run.length), hwy::SortAscending());
      for (const Goal& goal : goals) {
        *goal.key = keys[static_cast<size_t>(goal.rank)];
      }
      return;
    }
    const KeyRange range = range_of(run);
    Goals inner;
    for (const Goal& goal : goals) {
      if (goal.rank == 0 || goal.rank == run.length - 1 || range.least == range.most) {
        *goal.key = static_cast<Key>(goal.rank == 0 ? range.least : range.most);
      } else {
        inner.push_back(goal);
      }
    }
    if (!inner.empty()) {
      std::ranges::sort(inner, {}, &Goal::rank);
      narrow(run, Buckets(range, run.length), inner);
    }
  }

  void narrow(const Run& run, const Buckets& buckets, const Goals& goals) {
    const std::vector<uint32_t> counts = count_buckets(run, buckets);
    const std::vector<Target> targets = targets_of(counts, buckets.count(), goals);
    if (buckets.shift == 0) {
      for (const Target& target : targets) {
        for (const Goal& goal : target.goals) {
          *goal.key = static_cast<Key>(buckets.least + target.bucket);
        }
      }
      return;
    }
    const std::vector<Key> kept = keep(run, buckets, counts, targets);
    const Key* keys = kept.data();
    for (const Target& target : targets) {
      select({dtype_of<Key>(), reinterpret_cast<const std::byte*>(keys), target.length},
             target.goals);
      keys += target.length;
    }
  }

  static KeyRange range_of(const Run& run) {
    SmallVector<KeyRange, 16> ranges(static_cast<size_t>(run.parts()), KeyRange());
    run.for_parts([&](int64_t part) {
      KeyRange whole;
      run.for_blocks(part, [&](std::span<Key> /*keys*/, KeyRange range) { whole.include(range); });
      ranges[static_cast<size_t>(part)] = whole;
    });
    KeyRange whole;
    for (const KeyRange range : ranges) {
      whole.include(range);
    }
    return whole;
  }

  /// Of shape [parts, buckets].
  static std::vector<uint32_t> count_buckets(const Run& run, const Buckets& given) {
    std::vector<uint32_t> counts(static_cast<size_t>(run.parts()) * given.count());
    run.for_parts([&](int64_t part) {
      uint32_t* own = counts.data() + static_cast<size_t>(part) * given.count();
      run.for_blocks(part, [&](std::span<Key> keys, KeyRange range) {
        const Buckets buckets = given;
        const size_t first = buckets.of(static_cast<Key>(range.least));
        if (first == buckets.of(static_cast<Key>(range.most))) {
          own[first] += static_cast<uint32_t>(keys.size());
          return;
        }
        // The two halves take turns, so that in a sorted row no count waits for the one before.
        const size_t half = keys.size() / 2;
        for (size_t i = 0; i < half; ++i) {
          ++own[buckets.of(keys[i])];
          ++own[buckets.of(keys[half + i])];
        }
        own[buckets.of(keys.back())] += keys.size() % 2;
      });
    });
    return counts;
  }

  static std::vector<Target> targets_of(std::span<const uint32_t> counts, size_t buckets,
                                        const Goals& goals) {
    std::vector<Target> targets;
    const Goal* goal = goals.begin();
    int64_t before = 0;
    for (size_t bucket = 0; goal != goals.end(); ++bucket) {
      int64_t length = 0;
      for (size_t at = bucket; at < counts.size(); at += buckets) {
        length += counts[at];
      }
      if (goal->rank < before + length) {
        targets.push_back({bucket, length, {}});
      }
      for (; goal != goals.end() && goal->rank < before + length; ++goal) {
        targets.back().goals.push_back({goal->rank - before, goal->key});
      }
      before += length;
    }
    return targets;
  }

  /// The keys of each target in turn.
  static std::vector<Key> keep(const Run& run, const Buckets& given,
                               std::span<const uint32_t> counts, std::span<const Target> targets) {
    const auto parts = static_cast<size_t>(run.parts());
    std::array<uint8_t, 1 << most_bits> numbers;  // of each bucket's target, from 1
    std::fill_n(numbers.begin(), given.count(), 0);
    std::vector<size_t> starts{0};
    for (size_t i = 0; i < targets.size(); ++i) {
      numbers[targets[i].bucket] = static_cast<uint8_t>(i + 1);
      for (size_t part = 0; part < parts; ++part) {
        starts.push_back(starts.back() + counts[part * given.count() + targets[i].bucket]);
      }
    }
    std::vector<Key> kept(starts.back());
    run.for_parts([&](int64_t part) {
      std::array<size_t, RankPlan::most_ranks> used{};
      run.for_blocks(part, [&](std::span<Key> keys, KeyRange /*range*/) {
        const Buckets buckets = given;
        size_t count = 0;
        for (const Key key : keys) {
          keys[count] = key;
          count += numbers[buckets.of(key)] != 0 ? 1 : 0;
        }
        for (const Key key : keys.first(count)) {
          const size_t target = numbers[buckets.of(key)] - 1;
          const size_t* start = &starts[target * parts + static_cast<size_t>(part)];
          if (const size_t at = start[0] + used[target]++; at < start[1]) {
            kept[at] = key;
          }
        }
      });
    });
    return kept;
  }

  const hwy::Sorter sorter_;
};

}  // namespace

void CpuBackend::run(const RankPlan& plan, Stream& /*stream*/) {
  const auto select_rows = [&]<class Key>(Key) {
    parallel_for(plan.rows, divide_up(int64_t{1} << 14, plan.length),
                 [&](int64_t begin, int64_t end) {
                   Selector<Key> selector;
                   for (int64_t row = begin; row < end; ++row) {
                     selector.select_row(plan, row);
                   }
                 });
  };
  size_of(plan.type) == 8 ? select_rows(uint64_t{}) : select_rows(uint32_t{});
}

}  // namespace skr::cpu
