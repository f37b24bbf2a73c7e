// Every rank gets each rank's partial result, and combines them on its CPU in the same order. MPI's
// own reductions don't promise the same bits everywhere.
#include "reduce.hpp"

#include <algorithm>
#include <array>

#include "skerry/cpp/create.hpp"
#include "skerry/cpp/reduce.hpp"
#include "skerry/cpp/select.hpp"

namespace skr::mpi {
namespace {

/// Floats are added and multiplied in f64, and rounded once at the end.
DType widened(DType type) {
  if (skerry::detail::is_complex(type)) {
    return DType::cf64;
  }
  return skerry::detail::is_float(type) ? DType::f64 : type;
}

/// The value of an array of one element, as an operand for any device.
Array anywhere(const Array& number) {
  std::array<std::byte, 16> bits{};
  check(skr_array_download(number.handle(), bits.data(), bytes_of(number.dtype())));
  return skerry::detail::array_of(skr_scalar, static_cast<skr_dtype>(number.dtype()), bits.data());
}

class Reduction {
 public:
  Reduction(const Split& split, Array values)
      : split_(split),
        values_(std::move(values)),
        cells_(static_cast<double>(count_of(split.grid().shape))) {}

  /// Collective. The function that it gives is local, and makes the result.
  std::function<Array()> gather(skr_reduction reduction, double correction) {
    switch (reduction) {
      case SKR_REDUCE_SUM:
      case SKR_REDUCE_PRODUCT: return in_two_stages(reduction, widened(values_.dtype()), reduction);
      case SKR_REDUCE_COUNT: return in_two_stages(reduction, values_.dtype(), SKR_REDUCE_SUM);
      case SKR_REDUCE_MEAN: return mean();
      case SKR_REDUCE_VARIANCE: return variance(correction);
      case SKR_REDUCE_STDDEV: return [square = variance(correction)] { return sqrt(square()); };
      case SKR_REDUCE_ARGMIN: return position(reduction, SKR_REDUCE_MIN);
      case SKR_REDUCE_ARGMAX: return position(reduction, SKR_REDUCE_MAX);
      case SKR_REDUCE_ARGFMIN: return position(reduction, SKR_REDUCE_FMIN);
      case SKR_REDUCE_ARGFMAX: return position(reduction, SKR_REDUCE_FMAX);
      case SKR_REDUCE_MIN:
      case SKR_REDUCE_MAX:
      case SKR_REDUCE_FMIN:
      case SKR_REDUCE_FMAX:
      case SKR_REDUCE_ANY:
      case SKR_REDUCE_ALL: return in_two_stages(reduction, values_.dtype(), reduction);
      default: fail(SKR_ERROR_NOT_SUPPORTED, "reduction ", reduction, " can't go across ranks");
    }
  }

 private:
  struct Partial {
    bool exists = false;
    DType type = DType::f64;
    std::array<std::byte, 16> bits{};
  };

  /// Collective. Gives a function for the list of what `find` gave on each rank that has cells.
  std::function<Array()> from_each(const std::function<Array()>& find) const {
    Channel& channel = split_.channel();
    Partial mine;
    std::vector<Partial> all;
    channel.step([&] {
      all.resize(static_cast<size_t>(channel.ranks()));
      if (split_.own().count() > 0) {
        const Array found = find();
        mine = {true, found.dtype(), {}};
        check(skr_array_download(found.handle(), mine.bits.data(), bytes_of(mine.type)));
      }
      return "a partial result";
    });
    channel.share(&mine, sizeof mine, all.data());
    return [all = std::move(all)] {
      const DType type = all[0].type;  // rank 0 has the most cells
      std::vector<std::byte> bytes;
      for (const Partial& partial : all) {
        bytes.insert(bytes.end(), partial.bits.begin(),
                     partial.bits.begin() + (partial.exists ? bytes_of(type) : 0));
      }
      const int64_t count = std::ssize(bytes) / bytes_of(type);
      return skerry::detail::array_of(skr_array_upload, static_cast<skr_dtype>(type), 1, &count,
                                      bytes.data(), SKR_DEVICE_CPU);
    };
  }

  std::function<Array()> in_two_stages(skr_reduction first, DType type,
                                       skr_reduction second) const {
    return [second, partials = from_each([&] { return skerry::reduce(first, values_, type); })] {
      const Array list = partials();
      return skerry::reduce(second, list, list.dtype());
    };
  }

  std::function<Array()> mean() const {
    return [total = in_two_stages(SKR_REDUCE_SUM, widened(values_.dtype()), SKR_REDUCE_SUM),
            cells = cells_] { return total() / cells; };
  }

  /// The squares are taken about the global mean, less what its rounding adds to them.
  std::function<Array()> variance(double correction) const {
    const std::function<Array()> centre = mean();
    const auto offsets = [&] { return values_ - anywhere(centre()); };
    const auto magnitudes = [](const Array& x) {
      return skerry::detail::is_complex(x.dtype()) ? square(real(x)) + square(imag(x)) : square(x);
    };
    const auto drifts = from_each([&] { return sum(offsets()); });
    const auto squares = from_each([&] { return sum(magnitudes(offsets())); });
    return [=, cells = cells_] {
      const Array spread = sum(squares()) - magnitudes(sum(drifts())) / cells;
      return maximum(spread, 0.0) / std::max(cells - correction, 0.0);
    };
  }

  /// Of the ranks that have the extreme value, the first in the global array wins.
  std::function<Array()> position(skr_reduction reduction, skr_reduction extreme) const {
    const auto extremes =
        from_each([&] { return skerry::reduce(extreme, values_, values_.dtype()); });
    const auto positions = from_each([&] {
      const auto local = skerry::reduce(reduction, values_, values_.dtype()).item<int64_t>();
      return skerry::full({}, global_position(local), Device::cpu);
    });
    return [=] {
      const Array places = positions();
      const Array sorted = skerry::gather(extremes(), argsort(places), 0);
      return Array(
          sort(places).slice({skerry::reduce(reduction, sorted, sorted.dtype()).item<int64_t>()}));
    };
  }

  int64_t global_position(int64_t local) const {
    const Box& own = split_.own();
    int64_t position = 0;
    int64_t stride = 1;
    for (size_t axis = own.shape.size(); axis-- > 0;) {
      position += (own.start[axis] + local % own.shape[axis]) * stride;
      local /= own.shape[axis];
      stride *= split_.grid().shape[axis];
    }
    return position;
  }

  const Split& split_;
  Array values_;
  double cells_;
};

}  // namespace

Array reduce(const Split& split, skr_reduction reduction, skr_array block, DType type,
             double correction) {
  Array values;
  Array sample;
  split.channel().step([&] {
    const Array own = split.own_cells(shared(block));
    // This has the library's own checks and result type, and is the answer over no cells.
    const Shape few{std::min<int64_t>(count_of(split.grid().shape), 1)};
    sample = skerry::reduce(reduction, zeros(few, own.dtype(), Device::cpu), type, {}, correction);
    values = type == own.dtype() ? own : own.astype(type);
    return text(split.call("a reduction", own.dtype()), ", number ", reduction, " in ",
                to_string(type), " with correction ", correction);
  });
  std::function<Array()> answer = [&] { return sample; };
  if (count_of(split.grid().shape) > 0) {
    answer = Reduction(split, values).gather(reduction, correction);
  }
  Array result;
  split.channel().step([&] {
    result = anywhere(answer().astype(sample.dtype()));
    return "a reduction's result";
  });
  return result;
}

}  // namespace skr::mpi
