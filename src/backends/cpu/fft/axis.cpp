// Shares out the rows along one axis in blocks. A block passes through a buffer if a formula makes
// or takes it, or if its rows are transformed one at a time and aren't contiguous.
#include "backends/cpu/fft/axis.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "backends/cpu/fft/long_fft.hpp"
#include "backends/cpu/fft/row_formula.hpp"
#include "backends/cpu/fft/table_cache.hpp"
#include "backends/cpu/map/copy_loops.hpp"
#include "base/immortal.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "memory/buffer.hpp"

namespace skr::cpu {
namespace {

/// The input or the output, as a batch of rows. The distances count elements.
struct RowSet {
  RowSet(std::byte* first, DType type, const Dims& shape, const Dims& all_strides, size_t axis)
      : data(first), element_bytes(size_of(type)), length(shape[axis]), step(all_strides[axis]) {}

  int64_t row_bytes() const { return length * element_bytes; }
  /// In the buffer. A gap puts the rows in different cache sets, but a formula's must be dense.
  int64_t buffer_pitch() const {
    return data == nullptr ? length : (divide_up(row_bytes(), 64) | 1) * 64 / element_bytes;
  }
  int64_t buffer_bytes(int64_t rows) const {
    return is_buffered ? round_up(rows * buffer_pitch() * element_bytes, 64) : 0;
  }

  std::byte* data;  ///< null for a formula
  int64_t element_bytes;
  int64_t length;
  int64_t step;
  Dims strides;  ///< along the batch's axes
  bool is_buffered = false;
};

RowForm form_of(const Fourier& transform) {
  return !transform.is_real()     ? RowForm::Complex
         : transform.is_inverse() ? RowForm::HalfToReal
                                  : RowForm::RealToHalf;
}

/// A transform's tables, which are one or the other.
template <class T>
struct AxisTables {
  AxisTables(int64_t length, RowForm form) {
    if (complex_length(length, form) <= longest_short_fft) {
      short_fft = immortal<TableCache>().get<ShortFft<T>>(length, form);
    } else {
      long_fft = immortal<TableCache>().get<LongFft<T>>(length, form);
    }
  }

  std::shared_ptr<const ShortFft<T>> short_fft;
  std::shared_ptr<const LongFft<T>> long_fft;
};

/// How a plan's rows are cut into blocks, each of which runs along one axis of the batch.
struct RowBlocks {
  /// `can_cross` says that a long row's fold has the whole of its transform.
  RowBlocks(const FftPlan& plan, bool is_short, bool can_cross);

  RowSet input;
  RowSet output;
  /// Whether each row takes a lane. A long one does if the output has its rows side by side.
  bool takes_lanes = false;
  Dims batch;
  size_t along = 0;
  int64_t rows = 1;

 private:
  void merge_batch(const Fourier& core, const Dims& input_strides, const Dims& output_strides);
  int64_t rows_in_block(DType real, bool is_short) const;
};

Dims input_strides_of(const FftPlan& plan) {
  return plan.has_producer() ? dense_strides(plan.core.input_shape()) : plan.input.strides;
}

RowBlocks::RowBlocks(const FftPlan& plan, bool is_short, bool can_cross)
    : input(plan.has_producer() ? nullptr : plan.input.data, plan.core.input_type(),
            plan.core.input_shape(), input_strides_of(plan), plan.core.last_axis()),
      output(plan.has_consumer() ? nullptr : plan.output, plan.core.output_type(),
             plan.core.output_shape(), dense_strides(plan.core.output_shape()),
             plan.core.last_axis()) {
  merge_batch(plan.core, input_strides_of(plan), dense_strides(plan.core.output_shape()));
  constexpr int64_t fewest_worth_lanes = 8;
  takes_lanes = is_short || (can_cross && output.step != 1 && batch.back() >= fewest_worth_lanes);
  input.is_buffered =
      input.data == nullptr || (!takes_lanes && (input.step != 1 || input.data == output.data));
  output.is_buffered = output.data == nullptr || (!takes_lanes && output.step != 1);
  along = batch.size() - 1;
  if (is_short && !input.is_buffered && !output.is_buffered && batch.back() < fewest_worth_lanes) {
    along = static_cast<size_t>(std::ranges::max_element(batch) - batch.begin());
  }
  rows = std::min(batch[along], rows_in_block(plan.core.real, is_short));
}

void RowBlocks::merge_batch(const Fourier& core, const Dims& input_strides,
                            const Dims& output_strides) {
  batch = {1};
  input.strides = output.strides = {0};
  for (size_t axis = 0; axis < core.shape.size(); ++axis) {
    const int64_t extent = core.shape[axis];
    if (axis == core.last_axis() || extent == 1) {
      continue;
    }
    if (batch.back() > 1 && (input.strides.back() != extent * input_strides[axis] ||
                             output.strides.back() != extent * output_strides[axis])) {
      batch.push_back(1);
      input.strides.push_back(0);
      output.strides.push_back(0);
    }
    batch.back() *= extent;
    input.strides.back() = input_strides[axis];
    output.strides.back() = output_strides[axis];
  }
}

int64_t RowBlocks::rows_in_block(DType real, bool is_short) const {
  const bool is_buffered = input.is_buffered || output.is_buffered;
  const int64_t row_bytes = std::max(input.row_bytes(), output.row_bytes());
  if (is_short) {
    return is_buffered ? round_up(divide_up<int64_t>(8192, row_bytes), fft_lanes(size_of(real)))
                       : round_up(divide_up<int64_t>(1 << 17, row_bytes), 64);
  }
  if (output.step != 1 || std::abs(input.step) > std::abs(input.strides[along])) {
    // Whole cache lines are wanted from each place that the rows cross.
    const int64_t per_line = 64 / std::min(input.element_bytes, output.element_bytes);
    return std::clamp((1 << 20) / row_bytes / per_line, int64_t{1}, int64_t{4}) * per_line;
  }
  return divide_up<int64_t>(is_buffered ? 8192 : 1 << 17, row_bytes);
}

/// Copies a block's rows between a buffer and an array. The strides are from row to row, and then
/// along one.
void copy_rows(std::byte* to, const Dims& to_strides, const std::byte* from,
               const Dims& from_strides, int64_t rows, const RowSet& set) {
  const int64_t bytes = set.element_bytes;
  // A box is written in the order of its last axis.
  const Dims order = memory_order(to_strides);
  parallel_for(set.length, divide_up(int64_t{1} << 16, rows), [&](int64_t begin, int64_t end) {
    const int64_t piece = divide_up<int64_t>(4096, rows * bytes) * 4;
    for (int64_t at = begin; at < end; at += piece) {
      copy_box(to + at * to_strides[1] * bytes, permuted(to_strides, order),
               from + at * from_strides[1] * bytes, permuted(from_strides, order),
               permuted({rows, std::min(piece, end - at)}, order), bytes);
    }
  });
}

template <class T>
class AxisJob {
 public:
  explicit AxisJob(const FftPlan& plan)
      : plan_(plan),
        length_(plan.core.shape[plan.core.last_axis()]),
        tables_(length_, form_of(plan.core)),
        blocks_(plan, !tables_.long_fft, tables_.long_fft && tables_.long_fft->plain()) {}

  void run(DeviceMemory& memory, Stream& stream) const {
    Dims extent(blocks_.batch.size(), 1);
    extent[blocks_.along] = blocks_.rows;
    const Tiling tiling(blocks_.batch, extent);
    const int64_t threads = threads_for(tiling.count());
    const int64_t room = blocks_.input.buffer_bytes(blocks_.rows) +
                         blocks_.output.buffer_bytes(blocks_.rows) +
                         round_up<int64_t>(spare_size() * sizeof(T), 64);
    std::optional<Buffer> rooms;
    if (room > 0) {
      rooms.emplace(memory, static_cast<size_t>(room * threads), stream);
    }
    const int64_t share = divide_up(tiling.count(), threads == 1 ? 1 : 16 * threads);
    std::atomic<int64_t> next = 0;
    parallel_for(threads, 1, [&](int64_t thread, int64_t /*end*/) {
      Worker worker(plan_, rooms ? rooms->data() + thread * room : nullptr);
      for (int64_t at = next.fetch_add(share); at < tiling.count(); at = next.fetch_add(share)) {
        const int64_t end = std::min(at + share, tiling.count());
        for (Tile block = tiling.at(at); at++ < end; tiling.advance(block)) {
          check_interrupt();
          run_block(block, worker);
        }
      }
    });
  }

 private:
  struct Worker {
    Worker(const FftPlan& plan, std::byte* memory) : room(memory) {
      if (plan.has_producer()) {
        producer.emplace(plan, RowFormula::Role::Producer);
      }
      if (plan.has_consumer()) {
        consumer.emplace(plan, RowFormula::Role::Consumer);
      }
    }

    std::byte* room;
    std::optional<RowFormula> producer;
    std::optional<RowFormula> consumer;
  };

  int64_t spare_size() const {
    return !tables_.long_fft     ? 0
           : blocks_.takes_lanes ? 2 * length_ * blocks_.rows
                                 : tables_.long_fft->spare_size();
  }

  /// The threads that take blocks. It is 1 where more are kept busy by sharing each transform.
  int64_t threads_for(int64_t blocks) const {
    const int64_t most = thread_count();
    const int64_t shared = length_ * (blocks_.takes_lanes ? blocks_.rows : 1);
    const int64_t within = tables_.long_fft ? std::min(most, shared >> 15) : 1;
    if (4 * within * divide_up(blocks, most) > 5 * blocks) {
      return 1;
    }
    const int64_t elements = element_count(blocks_.batch) * length_;
    return std::min({most, blocks, divide_up<int64_t>(elements, 1 << 14)});
  }

  /// Where the transform finds or leaves a block's rows.
  template <class Part>
  Lines<Part> lines_of(const RowSet& set, const Tile& block, std::byte* buffer) const {
    const int64_t parts = set.element_bytes / static_cast<int64_t>(sizeof(T));
    if (set.is_buffered) {
      return {reinterpret_cast<T*>(buffer), set.buffer_pitch() * parts, parts};
    }
    return {reinterpret_cast<T*>(start_of(set, block)), set.strides[blocks_.along] * parts,
            set.step * parts};
  }

  static std::byte* start_of(const RowSet& set, const Tile& block) {
    return set.data + block.offset(set.strides) * set.element_bytes;
  }

  void run_block(const Tile& block, Worker& worker) const {
    const RowSet& input = blocks_.input;
    const RowSet& output = blocks_.output;
    std::byte* before = worker.room;
    std::byte* after = before + input.buffer_bytes(blocks_.rows);
    if (worker.producer) {
      worker.producer->run(block.offset(input.strides) / input.length, block.count, before);
    } else if (input.is_buffered) {
      copy_rows(before, {input.buffer_pitch(), 1}, start_of(input, block),
                {input.strides[blocks_.along], input.step}, block.count, input);
    }
    transform(lines_of<const T>(input, block, before), lines_of<T>(output, block, after),
              block.count, reinterpret_cast<T*>(after + output.buffer_bytes(blocks_.rows)));
    if (worker.consumer) {
      worker.consumer->run(block.offset(output.strides) / output.length, block.count, after);
    } else if (output.is_buffered) {
      copy_rows(start_of(output, block), {output.strides[blocks_.along], output.step}, after,
                {output.buffer_pitch(), 1}, block.count, output);
    }
  }

  void transform(Lines<const T> from, Lines<T> to, int64_t rows, T* spare) const {
    const auto scale = static_cast<T>(plan_.core.scale);
    const bool is_inverse = plan_.core.is_inverse();
    if (tables_.short_fft) {
      const bool swaps = is_inverse && !plan_.core.is_real();
      LaneSweep<T> sweep{*tables_.short_fft, from, to, scale, swaps, swaps};
      // The processor fetches shorter rows well by itself.
      if (sweep.fft.inner >= 32 && blocks_.input.step == 1 && blocks_.output.step == 1 &&
          !(plan_.has_producer() && plan_.has_consumer())) {
        const int64_t lead = 2 * fft_lanes(sizeof(T));
        sweep.upcoming = {from.from_row(lead), {to.from_row(lead).data, to.pitch, 0}};
      }
      return sweep_lanes(sweep, 0, rows);
    }
    if (blocks_.takes_lanes) {
      return tables_.long_fft->plain()->run_across(from, to, rows, spare, is_inverse, scale);
    }
    for (int64_t row = 0; row < rows; ++row) {
      tables_.long_fft->run(from.from_row(row).data, to.from_row(row).data, spare, is_inverse,
                            scale);
    }
  }

  const FftPlan& plan_;
  const int64_t length_;
  const AxisTables<T> tables_;
  const RowBlocks blocks_;
};

}  // namespace

void transform_axis(const FftPlan& plan, DeviceMemory& memory, Stream& stream) {
  with_float(plan.core.real, [&]<class T>(T) { AxisJob<T>(plan).run(memory, stream); });
}

}  // namespace skr::cpu
