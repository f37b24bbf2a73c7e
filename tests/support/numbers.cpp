#include "support/numbers.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <iomanip>

namespace test {
namespace {

int bits_of(skr_dtype dtype) { return static_cast<int>(bytes_of(dtype)) * 8; }
bool is_signed_integer(skr_dtype dtype) { return dtype >= SKR_I8 && dtype <= SKR_I64; }

/// Counts the floats from zero up to a value's magnitude.
uint64_t ordinal(Number value, skr_dtype dtype) {
  return dtype == SKR_F32 ? std::bit_cast<uint32_t>(static_cast<float>(std::abs(value)))
                          : std::bit_cast<uint64_t>(static_cast<double>(std::abs(value)));
}

}  // namespace

std::string name_of(skr_dtype dtype) {
  constexpr std::array names{"bool", "i8",  "i16", "i32", "i64", "u8",
                             "u16",  "u32", "u64", "f32", "f64"};
  return names.at(static_cast<size_t>(dtype));
}

std::string dtype_test_name(const testing::TestParamInfo<skr_dtype>& info) {
  return name_of(info.param);
}

bool is_float(skr_dtype dtype) { return dtype == SKR_F32 || dtype == SKR_F64; }

Number epsilon_of(skr_dtype dtype) { return dtype == SKR_F32 ? FLT_EPSILON : DBL_EPSILON; }

Number least_of(skr_dtype dtype) {
  if (is_float(dtype)) {
    return -most_of(dtype);
  }
  return is_signed_integer(dtype) ? -most_of(dtype) - 1 : 0;
}

Number most_of(skr_dtype dtype) {
  switch (dtype) {
    case SKR_BOOL: return 1;
    case SKR_F32: return FLT_MAX;
    case SKR_F64: return DBL_MAX;
    default: return UINT64_MAX >> (64 - bits_of(dtype) + (is_signed_integer(dtype) ? 1 : 0));
  }
}

Number wrapped(__int128_t value, skr_dtype dtype) {
  const auto low = static_cast<uint64_t>(value);
  if (dtype == SKR_BOOL) {
    return low & 1;
  }
  const int spare = 64 - bits_of(dtype);
  if (is_signed_integer(dtype)) {
    return static_cast<int64_t>(low << spare) >> spare;
  }
  return low << spare >> spare;
}

Number converted(Number value, skr_dtype from, skr_dtype to) {
  switch (to) {
    case SKR_BOOL: return value != 0 ? 1 : 0;
    case SKR_F32: return static_cast<float>(value);
    case SKR_F64: return static_cast<double>(value);
    default: break;
  }
  if (is_float(from)) {
    const Number most = to == SKR_U64 ? most_of(SKR_U64) : most_of(SKR_I64);
    value = std::isnan(value) ? 0 : std::clamp(value, least_of(SKR_I64), most);
  }
  return wrapped(static_cast<__int128_t>(value), to);
}

void store(Number value, skr_dtype dtype, void* element) {
  uint64_t bits = 0;
  if (dtype == SKR_F32) {
    bits = std::bit_cast<uint32_t>(static_cast<float>(value));
  } else if (dtype == SKR_F64) {
    bits = std::bit_cast<uint64_t>(static_cast<double>(value));
  } else {
    bits = static_cast<uint64_t>(static_cast<__int128_t>(value));
  }
  std::memcpy(element, &bits, static_cast<size_t>(bytes_of(dtype)));
}

Number load(const void* element, skr_dtype dtype) {
  uint64_t bits = 0;
  std::memcpy(&bits, element, static_cast<size_t>(bytes_of(dtype)));
  switch (dtype) {
    case SKR_BOOL: return bits;  // so that a byte other than 0 or 1 shows
    case SKR_F32: return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case SKR_F64: return std::bit_cast<double>(bits);
    default: return wrapped(bits, dtype);
  }
}

Value upload(skr_dtype dtype, const Shape& shape, const Numbers& values) {
  EXPECT_EQ(count_of(shape), std::ssize(values));
  const auto width = static_cast<size_t>(bytes_of(dtype));
  Bytes bytes(values.size() * width);
  for (size_t i = 0; i < values.size(); ++i) {
    store(values[i], dtype, &bytes[i * width]);
  }
  return Value::of_bytes(dtype, shape, bytes.data());
}

Numbers numbers_in(const Value& array) {
  const skr_array_info info = array.info();
  const auto width = static_cast<size_t>(bytes_of(info.dtype));
  Numbers values(static_cast<size_t>(info.count));
  Bytes bytes(values.size() * width);
  ok(skr_array_download(array, bytes.data(), std::ssize(bytes)));
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = load(&bytes[i * width], info.dtype);
  }
  return values;
}

Number ulps_between(Number a, Number b, skr_dtype dtype) {
  if (identical(a, b)) {
    return 0;
  }
  if (std::isnan(a) || std::isnan(b) || std::signbit(a) != std::signbit(b)) {
    return infinity;
  }
  return std::abs(static_cast<Number>(ordinal(a, dtype)) - ordinal(b, dtype));
}

bool identical(Number a, Number b) {
  return a == b ? std::signbit(a) == std::signbit(b) : std::isnan(a) && std::isnan(b);
}

std::string to_text(Number value) {
  std::ostringstream text;
  text << std::setprecision(20) << value;
  return text.str();
}

Numbers edges_of(skr_dtype dtype) {
  if (dtype == SKR_BOOL) {
    return {0, 1};
  }
  const Number most = most_of(dtype);
  Numbers magnitudes{0, 1, 2, 3, most};
  if (is_float(dtype)) {
    const Number normal = dtype == SKR_F32 ? FLT_MIN : DBL_MIN;
    const Number tiny = normal * epsilon_of(dtype);
    magnitudes.insert(magnitudes.end(), {tiny, normal - tiny, normal, 0.5, infinity, not_a_number});
  } else {
    const Number bits = bits_of(dtype);
    magnitudes.insert(magnitudes.end(), {5, bits - 1, bits, bits + 1, most - 1, most + 1});
  }
  Numbers edges;
  for (const Number magnitude : magnitudes) {
    edges.push_back(converted(magnitude, SKR_I64, dtype));
    edges.push_back(converted(-magnitude, SKR_I64, dtype));
  }
  return edges;
}

Number any_value(skr_dtype dtype, Random& random) {
  const uint64_t bits = random();
  if (!is_float(dtype)) {
    return wrapped(static_cast<int64_t>(bits) >> (random() % 2 == 0 ? 0 : random() % 64), dtype);
  }
  const Number unit = static_cast<int64_t>(bits) * 0x1p-63L;
  switch (random() % 6) {
    case 0: return converted(unit, SKR_F64, dtype);
    case 1: return converted(unit * 30, SKR_F64, dtype);
    case 2: return converted(unit * (dtype == SKR_F32 ? 160 : 1100), SKR_F64, dtype);
    case 3:
      return converted(std::ldexp(unit, static_cast<int>(random() % 140) - 70), SKR_F64, dtype);
    case 4:
      return converted(1 + std::ldexp(unit, -static_cast<int>(random() % 50)), SKR_F64, dtype);
    default: return load(&bits, dtype);
  }
}

int64_t between(int64_t least, int64_t most, Random& random) {
  return least + static_cast<int64_t>(random() % static_cast<uint64_t>(most - least + 1));
}

}  // namespace test
