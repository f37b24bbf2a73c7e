// A fused elementwise pass, bound by memory bandwidth unless the expression is very long.
//
// A thread takes `unroll` groups of neighbours, a block apart. It starts all of their loads before
// it computes any, so that enough bytes are in flight.
#pragma once

#include "backends/cuda/map/expression.cuh"

namespace skr::portable {

constexpr int map_threads = 256;

template <class T>
inline void copy_surround(const Surround& surround) {
  i64 number = i64(blockIdx.x) * map_threads + threadIdx.x;
  if (number >= surround.blocks[4].end) {
    return;
  }
  // Keep these loops countable: NVRTC 13.0 never finishes compiling a pointer walk over a
  // parameter.
  int which = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    which += number >= surround.blocks[i].end ? 1 : 0;
  }
  const Surround::Block& block = surround.blocks[which];
  number -= which > 0 ? surround.blocks[which - 1].end : 0;
  i64 at = block.offset;
#pragma unroll
  for (int axis = 3; axis > 0; --axis) {
    const i64 rest = number / block.shape[axis];
    at += (number - rest * block.shape[axis]) * block.strides[axis];
    number = rest;
  }
  at += number * block.strides[0];
  *element<T>(surround.target, at) = *element<T>(surround.source, at);
}

template <class Program>
struct MapArguments {
  typename Program::Frame frame;
  MapCover cover;
  Choose<same<typename Program::Surrounding, void>, i64, Surround> surround;
};

/// This block's number among those that compute, or -1 if it had the surround to copy instead.
template <class Program>
inline i32 computing_block(const MapArguments<Program>& arguments) {
  if constexpr (same<typename Program::Surrounding, void>) {
    return i32(blockIdx.x);
  } else {
    const i32 block = i32(blockIdx.x) - i32(arguments.surround.thread_blocks);
    if (block < 0) {
      copy_surround<typename Program::Surrounding>(arguments.surround);
    }
    return block;
  }
}

template <class Program>
inline void map(const MapArguments<Program>& arguments) {
  using Index = typename Program::Index;
  constexpr int unroll = Program::unroll;
  const i32 block = computing_block(arguments);
  if (block < 0) {
    return;
  }
  const Index groups = Index(arguments.cover.groups);
  const i32 turn = arguments.cover.runs.quotient(block);
  const i32 place =
      (block - turn * i32(arguments.cover.runs.value)) * i32(arguments.cover.run_blocks) + turn;
  const Index first = Index(place) * (map_threads * unroll) + Index(threadIdx.x);
  if (first >= groups) {
    return;
  }

  typename Program::Position at[unroll];
  typename Program::Inputs in[unroll];
#pragma unroll
  for (int i = 0; i < unroll; ++i) {
    // Past the end it loads its first group again, which keeps the loads free of branches.
    const Index group = first + i * map_threads;
    at[i].template locate<0, Program::rank>(arguments.frame, group < groups ? group : first);
    Program::load(in[i], arguments.frame, at[i]);
  }
#pragma unroll
  for (int i = 0; i < unroll; ++i) {
    typename Program::Outputs out;
#pragma unroll
    for (int lane = 0; lane < Program::width; ++lane) {
      Program::evaluate(out, in[i], arguments.frame, lane);
    }
    if (first + i * map_threads < groups) {
      Program::store(out, arguments.frame, at[i]);
    }
  }
}

}  // namespace skr::portable
