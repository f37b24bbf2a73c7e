#include "support/op_trial.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace test {
namespace {

/// For a CPU without AVX2. It is loose because the C library's version isn't ours to choose.
constexpr int c_library_ulps = 5;

bool cpu_uses_the_c_library() {
  const char* report = nullptr;
  ok(skr_describe(&report));
  return std::string_view(report).find("SSE2") != std::string_view::npos;
}

Number next_to(Number value, Number direction, skr_dtype dtype) {
  if (dtype == SKR_F32) {
    return std::nextafter(static_cast<float>(value), static_cast<float>(direction));
  }
  return std::nextafter(static_cast<double>(value), static_cast<double>(direction));
}

/// Magnitudes at which some function or cast overflows, underflows, rounds or changes its method.
Numbers thresholds_of(skr_dtype dtype) {
  Numbers points{0x1p7, 0x1p8, 0x1p15, 0x1p16, 0x1p31, 0x1p32, 0x1p63, 0x1p64};
  if (!is_float(dtype)) {
    // At these a cast to a float is a tie. Beside them, rounding twice would go the wrong way.
    points.insert(points.end(), {0x1p24L + 1, 0x1p53L + 1, 0x1p60L + 0x1p36L, 0x1p63L + 0x1p39L});
    return points;
  }
  const Number most = most_of(dtype);
  const Number normal = dtype == SKR_F32 ? FLT_MIN : DBL_MIN;
  const Number epsilon = epsilon_of(dtype);
  points.insert(points.end(), {0.5, 1, 1.5, 2.5, 10, 26, 27.2, 88, 125, 709, 1024, 1e15, 1e22});
  points.insert(points.end(), {M_PIl / 4, M_PIl / 2, M_PIl, 1000 * M_PIl});
  points.insert(points.end(),
                {epsilon, std::sqrt(epsilon), 0.5 / epsilon, 1 / epsilon, 2 / epsilon});
  points.insert(points.end(), {std::sqrt(normal), std::sqrt(most), most / 2, std::acosh(most)});
  points.insert(points.end(), {FLT_TRUE_MIN / 2.0L, FLT_MIN, FLT_MAX + 0x1p103L});
  for (const Number limit : {most, normal, normal * epsilon / 2}) {
    points.insert(points.end(), {std::log(limit), std::log2(limit), std::log10(limit)});
  }
  return points;
}

/// The type's edges, and its values at and on either side of each threshold.
Numbers hard_values(skr_dtype dtype) {
  Numbers values = edges_of(dtype);
  for (const Number point : thresholds_of(dtype)) {
    for (const Number at : {point, -point}) {
      const Number below = is_float(dtype) ? next_to(at, -infinity, dtype) : at - 1;
      const Number above = is_float(dtype) ? next_to(at, infinity, dtype) : at + 1;
      for (const Number value : {below, at, above}) {
        values.push_back(converted(value, SKR_I64, dtype));
      }
    }
  }
  return values;
}

/// Elements in device memory, with a pattern before, between and after them.
class Guarded {
 public:
  Guarded(skr_dtype dtype, const Numbers& values, Arrangement arrangement, int64_t spacing)
      : dtype_(dtype), count_(arrangement == Arrangement::Empty ? 0 : std::ssize(values)) {
    if (arrangement == Arrangement::Strided) {
      step_ = spacing;
    } else if (arrangement == Arrangement::Reversed) {
      step_ = -1;
      first_ += count_ - 1;
    } else if (arrangement == Arrangement::Misaligned) {
      first_ += 2 * spacing - 1;
    }
    image_.assign(static_cast<size_t>((count_ * std::abs(step_) + 3 * margin) * bytes_of(dtype)),
                  std::byte{0xA5});
    for (int64_t i = 0; i < count_; ++i) {
      store(values[static_cast<size_t>(i)], dtype, image_.data() + offset_of(i));
    }
    memory_.reset(static_cast<std::byte*>(allocate(std::ssize(image_))),
                  [](std::byte* memory) { EXPECT_EQ(skr_memory_free(memory), SKR_OK); });
    ok(skr_memory_copy(memory_.get(), image_.data(), std::ssize(image_), 0));
    array_ = Value::wrap(dtype, {count_}, {step_}, memory_.get() + offset_of(0));
  }

  const Value& array() const { return array_; }

  /// Reads the elements, and says whether every other byte is as it was.
  bool read(Numbers& values) const {
    Bytes now(image_.size());
    ok(skr_memory_copy(now.data(), memory_.get(), std::ssize(now), 0));
    for (int64_t i = 0; i < count_; ++i) {
      values.push_back(load(now.data() + offset_of(i), dtype_));
      std::copy_n(image_.data() + offset_of(i), bytes_of(dtype_), now.data() + offset_of(i));
    }
    return now == image_;
  }

 private:
  static constexpr int64_t margin = 256;

  int64_t offset_of(int64_t element) const { return (first_ + element * step_) * bytes_of(dtype_); }

  skr_dtype dtype_;
  int64_t count_;
  int64_t first_ = margin;
  int64_t step_ = 1;
  Bytes image_;
  std::shared_ptr<std::byte> memory_;
  Value array_;
};

}  // namespace

OpTrial::OpTrial(const OpCase& row, skr_dtype stored, skr_dtype dtype, int random_count)
    : row_(row), stored_(stored), dtype_(dtype), operands_(static_cast<size_t>(row.arity)) {
  Random random(static_cast<uint64_t>(row.op));
  add_edges();
  if (row.op == SKR_OP_POW && is_float(stored)) {
    add_powers(random_count, random);
  }
  // An odd count ends in part of a vector, whatever its width.
  for (int i = 0; i < random_count || expected_.size() % 2 == 0; ++i) {
    const Number a = any_value(stored, random);
    const Number b = any_value(stored, random);
    add(a, b, any_value(stored, random));
  }
}

void OpTrial::add(Number a, Number b, Number c) {
  std::array values{a, b, c};
  for (size_t i = 0; i < operands_.size(); ++i) {
    operands_[i].push_back(converted(values[i], stored_, stored_type(i)));
    values[i] = converted(operands_[i].back(), stored_type(i), dtype_);
  }
  expected_.push_back(row_.expected(dtype_, values[0], values[1], values[2]));
}

void OpTrial::add_edges() {
  const Numbers edges = edges_of(stored_);
  const Numbers hard = row_.arity == 3 ? edges : hard_values(stored_);
  for (const Number a : hard) {
    if (row_.arity == 1) {
      add(a);
      continue;
    }
    for (const Number b : edges) {
      if (row_.arity == 2) {
        add(a, b);
        add(b, a);
        continue;
      }
      for (const Number c : edges) {
        add(a, b, c);
      }
    }
    add(a, a, a);
  }
}

/// Random pairs mostly overflow or give NaN. These have whole exponents, or results all through the
/// type's range, or just inside its end.
void OpTrial::add_powers(int count, Random& random) {
  const Number range = std::log(most_of(stored_));
  std::uniform_real_distribution<Number> unit(-1.06L, 1.06L);
  for (int i = 0; i < count; i += 3) {
    const auto whole = static_cast<Number>(between(1, i % 2 == 0 ? 12 : 1100, random));
    add(std::copysign(std::exp(unit(random) * range / whole), unit(random)),
        std::copysign(whole, unit(random)));
    const Number base = std::abs(any_value(stored_, random));
    add(base, unit(random) * range / std::log(base));
    add(base, (range - std::exp(-12 * std::abs(unit(random)) - 4)) / std::log(base));
  }
}

skr_dtype OpTrial::stored_type(size_t operand) const {
  return row_.operand_type(static_cast<int32_t>(operand), stored_);
}

int OpTrial::ulps_allowed(skr_device device, size_t element) const {
  if (row_.is_exact(dtype_)) {
    return 0;
  }
  if (device == SKR_DEVICE_CPU) {
    return row_.accuracy.cpu;
  }
  if (row_.op == SKR_OP_POW) {
    const Number exponent = operands_[1][element];
    const Number size = std::abs(expected_[element]);
    if (std::abs(exponent) <= 1024 && exponent == std::trunc(exponent) && size > 1e-280L &&
        size < 1e280L) {
      return 1;
    }
  }
  return dtype_ == SKR_F32 ? row_.accuracy.cuda_f32 : row_.accuracy.cuda_f64;
}

testing::AssertionResult OpTrial::compare(const Numbers& results, skr_device device) const {
  const bool c_library =
      !row_.is_exact(dtype_) && device == SKR_DEVICE_CPU && cpu_uses_the_c_library();
  int wrong = 0;
  std::string examples;
  for (size_t i = 0; i < results.size(); ++i) {
    if (identical(results[i], expected_[i])) {
      continue;
    }
    // A zero, an infinity or a NaN among the operands makes a special case, which C defines
    // exactly.
    const bool special = std::ranges::any_of(operands_, [&](const Numbers& operand) {
      return operand[i] == 0 || !std::isfinite(operand[i]);
    });
    const bool exact = special && expected_[i] == std::trunc(expected_[i]);
    const int allowed = c_library ? c_library_ulps : ulps_allowed(device, i);
    const Number error = allowed > 0 ? ulps_between(results[i], expected_[i], dtype_) : infinity;
    if ((exact || error > allowed) && ++wrong <= 8) {
      examples += "\n ";
      for (const Numbers& operand : operands_) {
        examples += " " + to_text(operand[i]);
      }
      examples += " gave " + to_text(results[i]) + ", not " + to_text(expected_[i]) +
                  (std::isinf(error) ? "" : " (" + to_text(error) + " ULP)");
    }
  }
  if (wrong == 0) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << row_.name << " of " << name_of(stored_) << " in " << name_of(dtype_) << ": " << wrong
         << " of " << results.size() << " are wrong" << examples;
}

testing::AssertionResult OpTrial::holds_in(Arrangement arrangement) const {
  std::vector<Guarded> inputs;
  std::vector<skr_array> handles;
  for (size_t i = 0; i < operands_.size(); ++i) {
    inputs.emplace_back(stored_type(i), operands_[i], arrangement, static_cast<int64_t>(i) + 3);
    handles.push_back(inputs.back().array());
  }
  // Each element starts out different from its result, so that one left unwritten shows.
  Numbers stale;
  for (const Number value : expected_) {
    stale.push_back(value == 0 ? 1 : 0);
  }
  const Guarded output(row_.result_type(dtype_), stale, arrangement, 2);
  ok(skr_apply_into(row_.op, row_.arity, handles.data(), dtype_, output.array()));
  Numbers results;
  if (!output.read(results)) {
    return testing::AssertionFailure() << row_.name << " wrote outside its target";
  }
  return compare(results, output.array().info().device);
}

testing::AssertionResult OpTrial::holds_lazily() const {
  std::vector<Value> inputs;
  inputs.reserve(operands_.size());
  for (size_t i = 0; i < operands_.size(); ++i) {
    inputs.push_back(upload(stored_type(i), {std::ssize(expected_)}, operands_[i]));
  }
  const Value result = apply_as(row_.op, dtype_, inputs);
  if (result.dtype() != row_.result_type(dtype_) || result.shape() != inputs[0].shape()) {
    return testing::AssertionFailure() << row_.name << " gave the wrong type or shape";
  }
  return compare(numbers_in(result), result.info().device);
}

}  // namespace test
