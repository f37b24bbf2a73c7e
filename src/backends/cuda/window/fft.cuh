// Complex FFTs of many lines at once, in place in a block's shared memory.
//
// A transform is a few stages of butterflies, each of which a thread does in registers. The forward
// one decimates in frequency and the backward one in time, so the spectrum stays in a scrambled
// order that a convolution never needs to undo. Neither is scaled.
#pragma once

#include "backends/cuda/fft/butterflies.cuh"

namespace skr::portable {

/// The stages along one axis. A `twisted` one first multiplies element n by exp(i pi n / 2 length).
template <bool is_twisted, int... radices>
struct Stages {
  static constexpr bool twisted = is_twisted;
  static constexpr int count = sizeof...(radices);
  static constexpr int length = (radices * ...);

  static constexpr int radix(int stage) {
    constexpr int all[] = {radices...};
    return all[stage];
  }
  /// The length of the transforms that are left when a stage begins.
  static constexpr int span(int stage) {
    return stage == 0 ? length : span(stage - 1) / radix(stage - 1);
  }
  /// Each stage has `span` twiddles in the table, by output and then by butterfly.
  static constexpr int first_twiddle(int stage) {
    return stage == 0 ? 0 : first_twiddle(stage - 1) + span(stage - 1);
  }
};

template <class T, class Axis, int stage>
struct Butterfly {
  static constexpr int radix = Axis::radix(stage);
  static constexpr int stride = Axis::span(stage) / radix;
  static constexpr int first_twiddle = Axis::first_twiddle(stage);
  static constexpr bool twists = Axis::twisted && stage == 0;

  u32 number;  ///< among the block's butterflies in this stage
  int line;
  u32 index;  ///< among its line's
  Complex<T> v[radix];

  /// Of its element k along the line.
  int position(int k) const {
    return int(index / stride * (stride * radix) + index % stride) + k * stride;
  }
  /// A load that the compiler can't share with the way back, which would hold registers meanwhile.
  Complex<T> twiddle(int k) const {
    const auto pair =
        __ldca(as_vector(Axis::twiddles() + first_twiddle + index % stride + k * stride));
    return {pair.x, pair.y};
  }

  // The part of the twist that a butterfly's elements share is in its twiddles.
  void forward() {
#pragma unroll
    for (int k = 1; twists && k < radix; ++k) {
      v[k] = fused_product(v[k], root<T>(k * 32 / radix));
    }
    small_fft<1>(v);
#pragma unroll
    for (int k = twists ? 0 : 1; stride > 1 && k < radix; ++k) {
      v[k] = fused_product(v[k], twiddle(k));
    }
  }

  void backward() {
#pragma unroll
    for (int k = twists ? 0 : 1; stride > 1 && k < radix; ++k) {
      v[k] = fused_product(v[k], conj(twiddle(k)));
    }
    small_fft<-1>(v);
#pragma unroll
    for (int k = 1; twists && k < radix; ++k) {
      v[k] = fused_product(v[k], conj(root<T>(k * 32 / radix)));
    }
  }
};

/// Lines in shared or global memory.
template <class T, int line_stride, int position_stride>
struct Lines {
  Complex<T>* first;

  template <class Fly>
  Complex<T>& at(const Fly& fly, int k) const {
    return (first + (fly.line * line_stride +
                     fly.position(0) * position_stride))[k * fly.stride * position_stride];
  }
  auto reader() const {
    return [*this](auto& fly) {
#pragma unroll
      for (int k = 0; k < fly.radix; ++k) {
        fly.v[k] = at(fly, k);
      }
    };
  }
  auto writer() const {
    return [*this](auto& fly) {
#pragma unroll
      for (int k = 0; k < fly.radix; ++k) {
        at(fly, k) = fly.v[k];
      }
    };
  }
};

/// `read` fills the butterflies of the first stage to run, and `write` takes those of the last. The
/// others pass through `shared`.
///
/// Neighbouring threads take neighbouring lines, so that they share twiddles and no bank. With
/// `along`, they take neighbouring positions where they can, for lines that are rows in global
/// memory.
template <class T, class Axis, int lines, int threads, bool along>
struct Transform {
  template <int stage, class Work>
  static void each(const Work& work) {
    using Fly = Butterfly<T, Axis, stage>;
    constexpr int per_line = Axis::length / Fly::radix;
    constexpr bool by_position = along && (stage == 0 || Fly::stride >= 16);
#pragma unroll
    for (int first = 0; first < per_line * lines; first += threads) {
      const u32 number = first + threadIdx.x;
      if (per_line * lines % threads == 0 || number < per_line * lines) {
        Fly fly;
        fly.number = number;
        fly.line = by_position ? number / per_line : number % lines;
        fly.index = by_position ? number % per_line : number / lines;
        work(fly);
      }
    }
  }

  template <int stage = 0, class Read, class Shared, class Write>
  static void forward(const Read& read, Shared shared, const Write& write) {
    each<stage>([&](auto& fly) {
      read(fly);
      fly.forward();
      if constexpr (stage + 1 == Axis::count) {
        write(fly);
      } else {
        shared.writer()(fly);
      }
    });
    if constexpr (stage + 1 < Axis::count) {
      __syncthreads();
      forward<stage + 1>(shared.reader(), shared, write);
    }
  }

  template <int stage = Axis::count - 1, class Read, class Shared, class Write>
  static void backward(const Read& read, Shared shared, const Write& write) {
    each<stage>([&](auto& fly) {
      read(fly);
      fly.backward();
      if constexpr (stage == 0) {
        write(fly);
      } else {
        shared.writer()(fly);
      }
    });
    if constexpr (stage > 0) {
      __syncthreads();
      backward<stage - 1>(shared.reader(), shared, write);
    }
  }
};

}  // namespace skr::portable
