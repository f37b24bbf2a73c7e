// Each thread gathers a part of the array in a table of its own, as far as the tables stay small
// beside the array. A table's first entry takes whatever has no label.
#include <span>

#include "backends/cpu/cpu_backend.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "memory/buffer.hpp"
#include "plan/portable/measures.hpp"
#include "plan/region_plans.hpp"

namespace skr::cpu {
namespace {

/// Where the labels next differ from the one at `at`, or else `end`.
int64_t end_of_stretch(const uint32_t* labels, int64_t at, int64_t end) {
  const uint32_t label = labels[at];
  for (++at; at + 8 <= end; at += 8) {
    uint32_t differences = 0;
    for (int64_t i = 0; i < 8; ++i) {
      differences |= labels[at + i] ^ label;
    }
    if (differences != 0) {
      break;
    }
  }
  while (at < end && labels[at] == label) {
    ++at;
  }
  return at;
}

template <class Kind>
struct Gatherer {
  using Input = typename Kind::Input;

  static void add(uint64_t* cells, const uint64_t* terms) {
    for (int i = 0; i < Kind::width; ++i) {
      cells[i] = portable::gathered<Kind>(cells[i], terms[i]);
    }
  }

  static void gather(const MeasurePlan& plan, uint64_t* table, int64_t begin, int64_t end) {
    const auto* labels = reinterpret_cast<const uint32_t*>(plan.labels);
    const auto note = [table, count = plan.count](uint32_t label, const Input& input) {
      std::array<uint64_t, Kind::width> terms;
      Kind::terms(input, terms.data());
      add(table + (label <= count ? size_t{label} : 0) * Kind::width, terms.data());
    };
    if constexpr (std::is_same_v<Input, portable::LabelRun>) {
      const auto rows = static_cast<uint64_t>(plan.volume.rows);
      const int64_t columns = plan.volume.columns;
      for (int64_t line = begin / columns; begin < end; ++line) {
        const int64_t stop = std::min(end, (line + 1) * columns);
        const uint64_t plane = static_cast<uint64_t>(line) / rows;
        const uint64_t row = static_cast<uint64_t>(line) % rows;
        for (int64_t next = 0; begin < stop; begin = next) {
          next = end_of_stretch(labels, begin, stop);
          note(labels[begin], {plane, row, static_cast<uint64_t>(begin - line * columns),
                               static_cast<uint64_t>(next - begin)});
        }
      }
    } else {
      const auto* values = reinterpret_cast<const Input*>(plan.values);
      for (; begin < end; ++begin) {
        note(labels[begin], values[begin]);
      }
    }
  }

  static void finish(const MeasurePlan& plan, std::span<uint64_t> tables, size_t room,
                     int64_t begin, int64_t end) {
    for (int64_t label = begin; label < end; ++label) {
      uint64_t* cells = tables.data() + (label + 1) * Kind::width;
      for (size_t other = room; other < tables.size(); other += room) {
        add(cells, cells + other);
      }
      Kind::finish(cells, plan.rank, label, reinterpret_cast<typename Kind::Output*>(plan.output));
    }
  }
};

struct MeasureLoops {
  int64_t width;
  decltype(&Gatherer<portable::AreaMeasure>::gather) gather;
  decltype(&Gatherer<portable::AreaMeasure>::finish) finish;
};

template <class Kind>
constexpr MeasureLoops loops_of{Kind::width, Gatherer<Kind>::gather, Gatherer<Kind>::finish};

MeasureLoops loops_for(const MeasurePlan& plan) {
  switch (plan.measure) {
    case Measure::Area: return loops_of<portable::AreaMeasure>;
    case Measure::Centroid: return loops_of<portable::CentroidMeasure>;
    case Measure::Box: return loops_of<portable::BoxMeasure>;
    default: break;
  }
  return with_real(plan.type, [&]<class T>(T) -> MeasureLoops {
    if constexpr (is_integer(dtype_of<T>())) {
      if (plan.measure == Measure::Sum) {
        return loops_of<portable::SumMeasure<T>>;
      }
    }
    if constexpr (!std::is_same_v<T, bool>) {
      if (plan.measure == Measure::Minimum || plan.measure == Measure::Maximum) {
        return plan.measure == Measure::Minimum ? loops_of<portable::ExtremeMeasure<T, true>>
                                                : loops_of<portable::ExtremeMeasure<T, false>>;
      }
    }
    fail_for_lack_of_code();
  });
}

}  // namespace

void CpuBackend::run(const MeasurePlan& plan, Stream& stream) {
  constexpr int64_t piece = 1 << 16;
  const MeasureLoops loops = loops_for(plan);
  const int64_t elements = plan.volume.count();
  // The padding keeps two threads off one cache line.
  const int64_t room = (plan.count + 1) * loops.width + 16;
  const int64_t parts =
      std::clamp<int64_t>(elements / std::max(piece, 2 * room), 1, thread_count());
  const int64_t length = divide_up(elements, parts);
  const Buffer buffer(memory(), static_cast<size_t>(parts * room) * 8, stream);
  const std::span tables(reinterpret_cast<uint64_t*>(buffer.data()), buffer.bytes() / 8);
  parallel_for(parts, 1, [&](int64_t begin, int64_t end) {
    for (int64_t part = begin; part < end; ++part) {
      uint64_t* table = tables.data() + part * room;
      std::fill_n(table, room, 0);
      const int64_t stop = std::min(elements, (part + 1) * length);
      for (int64_t at = part * length; at < stop; at += piece) {
        check_interrupt();
        loops.gather(plan, table, at, std::min(stop, at + piece));
      }
    }
  });
  parallel_for(plan.count, piece / 4, [&](int64_t begin, int64_t end) {
    loops.finish(plan, tables, static_cast<size_t>(room), begin, end);
  });
}

}  // namespace skr::cpu
