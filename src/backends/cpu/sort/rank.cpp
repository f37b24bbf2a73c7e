// Selection by radix. The range of a row's keys is cut into buckets, and counting them shows which
// hold the ranks. Only those buckets' keys are kept, and each is narrowed in turn.
#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/sort/radix.hpp"
#include "backends/cpu/sort/word_sorter.hpp"

namespace skr::cpu {
namespace {

template <class Key>
class Selector {
 public:
  explicit Selector(const RankPlan& plan) : plan_(plan), bytes_(size_of(plan.type)) {}

  void run(int64_t first_row, int64_t rows) {
    const int64_t length = plan_.length;
    const std::byte* values = plan_.values + first_row * length * bytes_;
    const auto* ranks = reinterpret_cast<const int64_t*>(plan_.ranks) + first_row * plan_.count;
    Key* found = found_.for_count<Key>(rows * plan_.count);
    const Key* sorted =
        length <= longest_sorted_row ? sort(plan_.type, values, rows, length) : nullptr;
    for (int64_t row = 0; row < rows; ++row) {
      Goals goals;
      for (int64_t i = row * plan_.count; i < (row + 1) * plan_.count; ++i) {
        if (sorted != nullptr) {
          found[i] = sorted[row * length + ranks[i]];
        } else {
          goals.push_back({ranks[i], found + i});
        }
      }
      if (!goals.empty()) {
        select({plan_.type, values + row * length * bytes_, length}, goals);
      }
    }
    from_keys(plan_.type, found, rows * plan_.count,
              plan_.output + first_row * plan_.count * bytes_);
  }

 private:
  /// Rows are sorted side by side, but a bucket alone.
  static constexpr int64_t longest_sorted_row = 512;
  static constexpr int64_t longest_sorted_bucket = 32;

  using Run = KeyedRun<Key>;

  struct Goal {
    int64_t rank;
    Key* key;
  };
  using Goals = SmallVector<Goal, RankPlan::most_ranks>;

  /// A bucket that holds some of the ranks, which here count from its start.
  struct Target {
    size_t bucket;
    int64_t length;
    Goals goals;
  };

  const Key* sort(DType type, const std::byte* values, int64_t rows, int64_t length) {
    Key* keys = keys_.for_count<Key>(rows * length);
    to_keys(type, values, rows * length, keys);
    sorter_.sort_rows(keys, rows, length);
    return keys;
  }

  void select(const Run& run, const Goals& goals) {
    if (run.length <= longest_sorted_bucket) {
      const Key* keys = sort(run.type, run.values, 1, run.length);
      for (const Goal& goal : goals) {
        *goal.key = keys[goal.rank];
      }
      return;
    }
    const KeyRange range = run.range();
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
      narrow(run, Buckets<Key>(range, run.length, 8), inner);
    }
  }

  void narrow(const Run& run, const Buckets<Key>& buckets, const Goals& goals) {
    const std::vector<int64_t> counts = count_buckets(run, buckets);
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

  /// Of shape [parts, buckets].
  static std::vector<int64_t> count_buckets(const Run& run, const Buckets<Key>& buckets) {
    const Parts parts(run.length);
    std::vector<int64_t> counts(static_cast<size_t>(parts.count) * buckets.count());
    parts.for_each([&](size_t part, int64_t begin, int64_t end) {
      int64_t* own = &counts[part * buckets.count()];
      run.for_blocks(begin, end, [&](int64_t /*position*/, std::span<Key> keys) {
        if (const std::optional<size_t> only = only_bucket(buckets, keys)) {
          own[*only] += std::ssize(keys);
        } else {
          buckets.tally(keys, own);
        }
      });
    });
    return counts;
  }

  /// Most blocks of a sorted row have just one.
  static std::optional<size_t> only_bucket(const Buckets<Key>& buckets, std::span<const Key> keys) {
    const size_t first = buckets.of(keys.front());
    if (first != buckets.of(keys.back())) {
      return std::nullopt;
    }
    const KeyRange range = WordLoops<Key>::get().range_of(keys.data(), std::ssize(keys));
    const bool is_one =
        buckets.of(static_cast<Key>(range.least)) == buckets.of(static_cast<Key>(range.most));
    return is_one ? std::optional(first) : std::nullopt;
  }

  static std::vector<Target> targets_of(std::span<const int64_t> counts, size_t buckets,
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
  static std::vector<Key> keep(const Run& run, const Buckets<Key>& given,
                               std::span<const int64_t> counts, std::span<const Target> targets) {
    const auto parts = static_cast<size_t>(Parts(run.length).count);
    std::array<uint8_t, 1 << Buckets<Key>::most_bits> numbers;  // of each bucket's target, from 1
    std::fill_n(numbers.begin(), given.count(), 0);
    std::vector<size_t> starts{0};
    for (size_t i = 0; i < targets.size(); ++i) {
      numbers[targets[i].bucket] = static_cast<uint8_t>(i + 1);
      for (size_t part = 0; part < parts; ++part) {
        starts.push_back(starts.back() + counts[part * given.count() + targets[i].bucket]);
      }
    }
    std::vector<Key> kept(starts.back());
    Parts(run.length).for_each([&](size_t part, int64_t begin, int64_t end) {
      std::array<size_t, RankPlan::most_ranks> used{};
      run.for_blocks(begin, end, [&](int64_t /*position*/, std::span<Key> keys) {
        const Buckets<Key> buckets = given;
        if (const auto only = only_bucket(buckets, keys); only && numbers[*only] == 0) {
          return;
        }
        size_t count = 0;
        for (const Key key : keys) {
          keys[count] = key;
          count += numbers[buckets.of(key)] != 0 ? 1 : 0;
        }
        for (const Key key : keys.first(count)) {
          const size_t target = numbers[buckets.of(key)] - 1;
          const size_t* start = &starts[target * parts + part];
          if (const size_t at = start[0] + used[target]++; at < start[1]) {
            kept[at] = key;
          }
        }
      });
    });
    return kept;
  }

  const RankPlan& plan_;
  const int64_t bytes_;
  WordSorter<Key> sorter_;
  Room keys_;
  Room found_;
};

}  // namespace

void CpuBackend::run(const RankPlan& plan, Stream& /*stream*/) {
  for_batches_of_rows(plan.type, plan.rows, plan.length,
                      [&]<class Key>(Key) { return Selector<Key>(plan); });
}

}  // namespace skr::cpu
