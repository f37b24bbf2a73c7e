// Loops of stencil steps, several of which may share a pass.
#include "api/random_programs/author.hpp"
#include "api/random_programs/stencil_step.hpp"

namespace test {
namespace {

class StencilLoop : public Author {
 public:
  StencilLoop(Program& program, uint64_t seed, Scheme scheme)
      : Author(program, seed * 8 + static_cast<uint64_t>(scheme)) {
    stencil_.scheme = scheme;
    stencil_.nonlinear = chance(2);
    stencil_.sequential = scheme != Scheme::Shrinking && chance(3);
    stencil_.held_back = chance(4);
    const Shape shape =
        awkward_shape(static_cast<size_t>(one_of({1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4})));
    choose_reach(shape);
    create_fields(shape);
    for (int64_t left = between(-1, 2); left > 0; --left) {
      stencil_.coefficients.push_back(operand(usual_dtype(), shape));
    }
  }

  void write() {
    const int64_t affordable = std::max<int64_t>(4, 500'000 / stencil_.fields[0].count());
    const int64_t steps = std::min(between(1, one_of({4, 12, 40, 40})), affordable);
    const auto keeping = one_of<uint64_t>({0, 0, 8, 2});
    // Some loops alternate between two bodies, and some have one step that differs.
    const uint64_t body = bits();
    const int64_t period = chance(6) ? 2 : 1;
    const int64_t odd_step = chance(6) ? between(0, steps) : -1;
    const int64_t reduction_period = chance(6) ? between(1, 5) : steps + 1;
    for (int64_t step = 0; step < steps; ++step) {
      if (stencil_.scheme == Scheme::Shrinking && !stencil_.has_room()) {
        break;
      }
      program().remark("step " + std::to_string(step));
      take_step(stencil_, body + static_cast<uint64_t>(step == odd_step ? 2 : step % period));
      if (keeping != 0 && chance(keeping)) {
        keep_part_of(one_of(stencil_.fields));
      }
      if ((step + 1) % reduction_period == 0) {
        reduce_first_field();
      }
      maybe_interrupt(one_of(stencil_.fields));
      if (!stencil_.coefficients.empty() && chance(40)) {
        assign(stencil_.coefficients[0], scalar(program(), 0.75));
      }
    }
    keep_results();
    stencil_ = {};
    finish();
  }

 private:
  void choose_reach(const Shape& shape) {
    const int64_t radius = one_of({1, 1, 1, 2, 3});
    const bool even = chance(2);
    for (const int64_t extent : shape) {
      int64_t before = even ? radius : between(0, radius);
      int64_t after = even ? radius : between(0, radius);
      while (stencil_.scheme >= Scheme::Shrinking && before + after >= extent) {
        --(before > after ? before : after);
      }
      stencil_.before.push_back(before);
      stencil_.after.push_back(after);
    }
  }

  void create_fields(const Shape& shape) {
    const bool staggered = stencil_.scheme == Scheme::Staggered;
    const auto count = static_cast<size_t>(between(staggered ? 2 : 1, 3));
    const skr_dtype usual = usual_dtype();
    for (size_t field = 0; field < count; ++field) {
      Shape own = shape;
      if (staggered && field > 0) {
        ++own[staggered_axis(field, own.size())];
      }
      const skr_dtype dtype = chance(2) ? usual : chance(4) ? SKR_BOOL : usual_dtype();
      stencil_.fields.push_back(input(dtype, own));
      if (stencil_.scheme == Scheme::TwoBuffers) {
        stencil_.spares.push_back(chance(2) ? input(dtype, own)
                                            : compute(SKR_OP_COPY, stencil_.fields.back()));
      }
    }
  }

  /// A view follows later writes to the field, and a copy doesn't.
  void keep_part_of(const Name& field) {
    const Name part = chance(2) ? field : any_view(field);
    keep(chance(stencil_.assigns() ? 4 : 2) ? part : compute(SKR_OP_COPY, part));
  }

  /// As a residual that is read or kept, or as a mean that the next step depends on.
  void reduce_first_field() {
    Name& field = stencil_.fields[0];
    if (is_float(field.dtype) && chance(3)) {
      const Name mean = reduce(SKR_REDUCE_MEAN, field.dtype, field, all_axes(field.rank()), false);
      field = compute(SKR_OP_SUBTRACT, field, mean);
    } else if (const Name total = any_reduction(field, all_axes(field.rank()), false); chance(2)) {
      read(total);
    } else {
      keep(total);
    }
  }

  /// Some fields are never read, and of some only a part or a reduction is.
  void keep_results() {
    shuffle(stencil_.fields);
    stencil_.fields.resize(chance(4) ? 1 : stencil_.fields.size());
    for (const Name& field : stencil_.fields) {
      switch (between(0, 11)) {
        case 0: keep(any_view(field)); break;
        case 1: keep(any_reduction(field, {static_cast<int64_t>(any_axis(field))}, false)); break;
        case 2: keep(any_filter(field)); break;
        default: keep(field);
      }
    }
    for (const Name& spare : stencil_.spares) {
      if (chance(2)) {
        keep(spare);
      }
    }
  }

  Stencil stencil_;
};

constexpr Batches batches{2, 48};

class RandomStencilProgram : public testing::TestWithParam<int> {
 protected:
  static void check(Scheme scheme) {
    Program::check(batches.seeds(GetParam()), [&](Program& program, uint64_t seed) {
      StencilLoop(program, seed, scheme).write();
    });
  }
};

TEST_P(RandomStencilProgram, OfRollsFusesToTheSameBits) { check(Scheme::Rolls); }
TEST_P(RandomStencilProgram, OfJoinedSlicesFusesToTheSameBits) { check(Scheme::JoinedSlices); }
TEST_P(RandomStencilProgram, OfPadsFusesToTheSameBits) { check(Scheme::Pads); }
TEST_P(RandomStencilProgram, ThatShrinksFusesToTheSameBits) { check(Scheme::Shrinking); }
TEST_P(RandomStencilProgram, InPlaceFusesToTheSameBits) { check(Scheme::InPlace); }
TEST_P(RandomStencilProgram, OfTwoBuffersFusesToTheSameBits) { check(Scheme::TwoBuffers); }
TEST_P(RandomStencilProgram, OfCopiesFusesToTheSameBits) { check(Scheme::Copies); }
TEST_P(RandomStencilProgram, OnAStaggeredGridFusesToTheSameBits) { check(Scheme::Staggered); }

INSTANTIATE_TEST_SUITE_P(Batches, RandomStencilProgram, testing::Range(0, batches.count));

}  // namespace
}  // namespace test
