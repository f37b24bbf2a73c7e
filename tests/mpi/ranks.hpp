// What the cases share. Each runs on every rank, so none may return early on just some.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "skerry/mpi.hpp"

namespace ranks {

using namespace skerry;
using mpi::Split;

int rank();
int count();
inline bool is_last() { return rank() == count() - 1; }

/// Uniform numbers that are the same on every rank.
Array noise(const Shape& shape, DType type = DType::f64, uint64_t seed = 1);

/// This rank's block of a global array, picked by index on the host.
Array block_of(const Split& split, const Array& whole);

testing::AssertionResult same_bits(const Array& found, const Array& expected);

/// The call must throw this status, with these words in a message that is the same on every rank.
void expect_error(skr_status status, const std::string& words, const std::function<void()>& call);

/// The ways to divide two axes among the ranks.
std::vector<Shape> grids();

}  // namespace ranks
