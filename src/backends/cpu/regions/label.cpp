// Labelling by union-find over runs, compiled once for each SIMD target for its bit counts. Each
// thread joins the runs of a band of rows, and one then joins the bands.
#include <algorithm>
#include <cstring>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/simd_targets.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "memory/buffer.hpp"
#include "plan/portable/runs.hpp"
#include "plan/region_plans.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/regions/label.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

/// No run's parent is greater than itself.
struct Forest {
  uint32_t* parents;

  HWY_INLINE uint32_t root_of(uint32_t run) const {
    // Two steps nearly always arrive, and take no branch.
    run = parents[parents[run]];
    while (parents[run] != run) {
      parents[run] = parents[parents[run]];
      run = parents[run];
    }
    return run;
  }

  HWY_INLINE void join(uint32_t a, uint32_t b) const {
    const uint32_t first = root_of(a);
    const uint32_t second = root_of(b);
    const uint32_t root = std::min(first, second);
    parents[first ^ second ^ root] = parents[a] = parents[b] = root;
  }
};

class Labeller {
 public:
  Labeller(const LabelPlan& plan, DeviceMemory& memory, Stream& stream)
      : plan_(plan),
        lines_(plan.volume.planes * plan.volume.rows),
        words_(divide_up(plan.volume.columns, 64)),
        room_(memory, static_cast<size_t>(lines_ * words_) * 12 + 4, stream),
        bits_(reinterpret_cast<uint64_t*>(room_.data())),
        before_(reinterpret_cast<uint32_t*>(bits_ + lines_ * words_)),
        runs_{bits_, before_, plan.volume.planes, plan.volume.rows, plan.volume.columns, words_} {}

  void run(Stream& stream) {
    const int64_t grain = divide_up(int64_t{1} << 11, words_);
    parallel_for(lines_, grain, [&](int64_t begin, int64_t end) { pack(begin, end); });
    const uint32_t count = number_runs();
    const Buffer parents(room_.memory(), (size_t{count} + 1) * 4, stream);
    forest_.parents = reinterpret_cast<uint32_t*>(parents.data());
    forest_.parents[0] = 0;
    join_all(grain);
    const int64_t labels = number_sets(count);
    if (plan_.fills_holes) {
      parallel_for(lines_, grain, [&](int64_t begin, int64_t end) { paint<uint8_t>(begin, end); });
    } else {
      parallel_for(lines_, grain, [&](int64_t begin, int64_t end) { paint<uint32_t>(begin, end); });
      std::memcpy(plan_.count, &labels, sizeof labels);
    }
  }

 private:
  static HWY_INLINE uint64_t bits_of(const std::byte* bytes) {
    uint64_t bits = 0;
    for (int i = 0; i < 64; i += 8) {
      uint64_t eight = 0;
      std::memcpy(&eight, bytes + i, 8);
      bits |= uint64_t{portable::true_bytes(eight)} << i;
    }
    return bits;
  }

  void pack(int64_t begin, int64_t end) const {
    const int64_t whole = runs_.columns / 64;
    const int64_t rest = runs_.columns % 64;
    const uint64_t flip = plan_.fills_holes ? ~uint64_t{0} : 0;
    for (int64_t line = begin; line < end; ++line) {
      const std::byte* from = plan_.mask + line * runs_.columns;
      uint64_t* to = bits_ + line * words_;
      for (int64_t word = 0; word < whole; ++word) {
        to[word] = bits_of(from + 64 * word) ^ flip;
      }
      if (rest > 0) {
        uint64_t last = 0;
        for (int64_t i = 0; i < rest; ++i) {
          last |= uint64_t{(from[64 * whole + i] != std::byte{0}) != plan_.fills_holes} << i;
        }
        to[whole] = last;
      }
    }
  }

  uint32_t number_runs() const {
    uint32_t count = 0;
    for (int64_t line = 0; line < lines_; ++line) {
      for (int64_t word = 0; word < words_; ++word) {
        before_[line * words_ + word] = count;
        count += static_cast<uint32_t>(portable::count_ones(runs_.at(line, word).starts()));
      }
    }
    return before_[lines_ * words_] = count;
  }

  /// Joins a row to those of its neighbours that lie in [lowest, highest).
  HWY_NOINLINE void join_line(int64_t line, int64_t lowest, int64_t highest) const {
    const portable::Runs<uint64_t> runs = runs_;
    const Forest forest = forest_;
    check_interrupt();
    runs.for_neighbours(line / runs.rows, line % runs.rows, plan_.connectivity,
                        [&](int64_t other, bool has_corners) HWY_ATTR {
                          if (other >= lowest && other < highest) {
                            join_lines(runs, forest, line, other, has_corners);
                          }
                        });
  }

  [[gnu::flatten]] static void join_lines(const portable::Runs<uint64_t> runs, const Forest forest,
                                          int64_t line, int64_t other, bool has_corners) {
    for (int64_t word = 0; word < runs.words; ++word) {
      runs.for_contacts(line, other, word, has_corners,
                        [&](uint32_t a, uint32_t b) { forest.join(a, b); });
    }
  }

  void join_band(int64_t begin, int64_t end) const {
    for (int64_t line = begin; line < end; ++line) {
      const uint32_t last = before_[(line + 1) * words_];
      for (uint32_t run = before_[line * words_] + 1; run <= last; ++run) {
        forest_.parents[run] = run;
      }
      join_line(line, begin, line);
    }
  }

  void join_all(int64_t grain) const {
    const int64_t reach = runs_.planes > 1 ? runs_.rows + 1 : 1;
    const int64_t band = std::max({divide_up(lines_, thread_count()), 2 * reach, grain});
    parallel_for(divide_up(lines_, band), 1, [&](int64_t begin, int64_t end) {
      for (int64_t number = begin; number < end; ++number) {
        join_band(number * band, std::min(lines_, (number + 1) * band));
      }
    });
    for (int64_t seam = band; seam < lines_; seam += band) {
      for (int64_t line = seam; line < std::min(lines_, seam + reach); ++line) {
        join_line(line, 0, seam);
      }
    }
    if (plan_.fills_holes) {
      join_outside();
    }
  }

  void join_outside() const {
    for (int64_t plane = 0; plane < runs_.planes; ++plane) {
      for (int64_t row = 0; row < runs_.rows; ++row) {
        const int64_t step = runs_.is_edge(plane, row) ? 1 : std::max<int64_t>(words_ - 1, 1);
        for (int64_t word = 0; word < words_; word += step) {
          runs_.for_exits(plane, row, word, [&](uint32_t a, uint32_t b) { forest_.join(a, b); });
        }
      }
    }
  }

  /// Replaces each parent by a label, which is 0 for a run that is joined to the outside.
  uint32_t number_sets(uint32_t count) const {
    uint32_t* const parents = forest_.parents;
    uint32_t labels = 0;
    for (uint32_t run = 1; run <= count; ++run) {
      const uint32_t parent = parents[run];
      labels += parent == run ? 1 : 0;
      parents[run] = labels;
      parents[run] = parents[parent];
    }
    return labels;
  }

  /// T is a label, or a byte that is true off the runs and in those that have a label.
  template <class T>
  void paint(int64_t begin, int64_t end) const {
    const portable::Runs<uint64_t> runs = runs_;
    const uint32_t* const labels = forest_.parents;
    const auto value_of = [](uint32_t label, uint64_t bits) {
      const auto bit = static_cast<uint32_t>(bits & 1);
      return static_cast<T>(sizeof(T) == 1 ? (label != 0 ? 1 : 0) | (bit ^ 1) : label & -bit);
    };
    for (int64_t line = begin; line < end; ++line) {
      T* to = reinterpret_cast<T*>(plan_.output) + line * runs.columns;
      for (int64_t word = 0; word < runs.words; ++word, to += 64) {
        const portable::RunWord<uint64_t> own = runs.at(line, word);
        const int64_t length = std::min<int64_t>(64, runs.columns - 64 * word);
        uint64_t bits = own.bits;
        uint64_t starts = own.starts();
        uint64_t run = own.before;
        int64_t i = 0;
        if (portable::count_ones(starts) <= 3) {
          // Writes on to the word's end after each change, which takes no loop.
          uint64_t changes = (bits ^ own.lagging) | 1;
          for (; changes != 0 && 64 * word + 128 <= runs.columns; changes &= changes - 1) {
            const int at = std::countr_zero(changes);
            run += starts >> at & 1;
            const T value = value_of(labels[run], bits >> at);
            for (int k = 0; k < 64; ++k) {
              to[at + k] = value;
            }
            i = length;
          }
        }
        for (; i < length; ++i, bits >>= 1, starts >>= 1) {
          run += starts & 1;
          to[i] = value_of(labels[run], bits);
        }
      }
    }
  }

  const LabelPlan& plan_;
  const int64_t lines_;
  const int64_t words_;
  const Buffer room_;
  uint64_t* const bits_;
  uint32_t* const before_;
  const portable::Runs<uint64_t> runs_;
  Forest forest_{};
};

void label_runs(const LabelPlan& plan, DeviceMemory& memory, Stream& stream) {
  Labeller(plan, memory, stream).run(stream);
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(label_runs);

void CpuBackend::run(const LabelPlan& plan, Stream& stream) {
  HWY_DYNAMIC_DISPATCH(label_runs)(plan, memory(), stream);
}

}  // namespace skr::cpu
#endif
