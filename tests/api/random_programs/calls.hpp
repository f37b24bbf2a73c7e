// The C ABI as lines of a Program, each with its text and, where it moves data, its host model.
#pragma once

#include "api/random_programs/program.hpp"

namespace test {

Name scalar(Program& program, double value);
/// Floats in [-1, 1), or any integers. `with_edges` mixes in NaNs, infinities and the like.
Name noise(Program& program, skr_dtype dtype, const Shape& shape, uint64_t seed,
           bool with_edges = false);
Name upload(Program& program, const Grid& grid);
Name sequence(Program& program, skr_dtype dtype, const Shape& shape, int64_t start, int64_t step);
Name uniform(Program& program, skr_dtype dtype, const Shape& shape, uint64_t seed);

Name compute(skr_op op, skr_dtype dtype, const Names& operands);
/// These are in the first operand's type.
Name compute(skr_op op, const Name& a);
Name compute(skr_op op, const Name& a, const Name& b);
Name compute(skr_op op, const Name& a, double b);

Name slice(const Name& array, const Slices& slices);
/// Applies one slice to `axis`.
Name slice_along(const Name& array, size_t axis, const skr_slice& part);
Name transpose(const Name& array, const Shape& axes);
Name windows(const Name& array, int64_t length, int64_t step, size_t axis);
Name diagonal(const Name& array, size_t first, size_t second, int64_t offset);
Name broadcast(const Name& array, const Shape& shape);
/// Of a copy, unless the array is row-major.
Name reshape(const Name& array, const Shape& shape);

Name concatenate(const Names& parts, size_t axis, skr_dtype dtype);
Name roll(const Name& array, int64_t shift, size_t axis);
Name pad(const Name& array, const Shape& before, const Shape& after, skr_boundary boundary,
         const Name& fill);
/// `axis` may be SKR_AXIS_FLAT.
Name gather(const Name& array, const Name& indices, int64_t axis);

Name reduce(skr_reduction reduction, skr_dtype dtype, const Name& array, const Shape& axes,
            bool keepdims, double correction = 0);
Name cumulate(skr_reduction reduction, const Name& array, size_t axis);

void assign(const Name& target, const Name& source);
void compute_into(skr_op op, const Name& target, const Name& operand);
void set_element(const Name& target, int64_t position, int64_t value);

void read(const Name& array);
void read_element(const Name& array, int64_t position);
void evaluate(const Name& array);
void evaluate_later(const Name& array);

}  // namespace test
