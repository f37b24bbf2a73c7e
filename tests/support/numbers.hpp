// Elements of any type, held on the host in one form, so that references need no templates.
#pragma once

#include <array>
#include <random>

#include "support/value.hpp"

namespace test {

/// Its 64-bit significand holds every value of every element type exactly.
using Number = long double;
using Numbers = std::vector<Number>;
using Bytes = std::vector<std::byte>;
using Random = std::mt19937_64;

inline constexpr Number infinity = std::numeric_limits<Number>::infinity();
inline constexpr Number not_a_number = std::numeric_limits<Number>::quiet_NaN();
inline constexpr std::array<skr_dtype, 11> all_dtypes{SKR_BOOL, SKR_I8,  SKR_I16, SKR_I32,
                                                      SKR_I64,  SKR_U8,  SKR_U16, SKR_U32,
                                                      SKR_U64,  SKR_F32, SKR_F64};

std::string name_of(skr_dtype dtype);
/// Names the instances of a test that takes an element type.
std::string dtype_test_name(const testing::TestParamInfo<skr_dtype>& info);
bool is_float(skr_dtype dtype);
/// The gap between 1 and the next float.
Number epsilon_of(skr_dtype dtype);
/// The finite limits.
Number least_of(skr_dtype dtype);
Number most_of(skr_dtype dtype);

/// The integer of type `dtype` that has the low bits of `value`.
Number wrapped(__int128_t value, skr_dtype dtype);
/// The cast that docs/operations.md defines.
Number converted(Number value, skr_dtype from, skr_dtype to);

/// `value` must be one of the type's, or for a float is rounded to one.
void store(Number value, skr_dtype dtype, void* element);
Number load(const void* element, skr_dtype dtype);
/// These convert on the host, so they run no kernel of their own.
Value upload(skr_dtype dtype, const Shape& shape, const Numbers& values);
Numbers numbers_in(const Value& array);

/// How many steps apart two values of a float type are. It is 0 for two NaNs, and infinite if only
/// one is NaN, or if their signs differ.
Number ulps_between(Number a, Number b, skr_dtype dtype);
/// The same value and sign, or both NaN.
bool identical(Number a, Number b);
std::string to_text(Number value);

/// The values at which a type ends or wraps, and for floats zeros, subnormals, infinities and NaN.
Numbers edges_of(skr_dtype dtype);
/// A value of any magnitude, but small more often than chance would have it.
Number any_value(skr_dtype dtype, Random& random);
/// A whole number in [least, most].
int64_t between(int64_t least, int64_t most, Random& random);

}  // namespace test
