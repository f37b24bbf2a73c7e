// Every kernel family goes through NVRTC here, so that a machine with no GPU still compiles them.
#include <algorithm>
#include <cstring>
#include <set>

#include "backends/cuda/general/stand_in.hpp"
#include "backends/cuda/libraries/product_launch.hpp"
#include "backends/cuda/map/custom_launch.hpp"
#include "backends/cuda/map/map_launch.hpp"
#include "backends/cuda/reduce/accumulate_launch.hpp"
#include "backends/cuda/reduce/rows_launch.hpp"
#include "backends/cuda/regions/region_launch.hpp"
#include "backends/cuda/select/pack_launch.hpp"
#include "backends/cuda/select/tally_launch.hpp"
#include "backends/cuda/sort/rank_launch.hpp"
#include "backends/cuda/sort/sort_launch.hpp"
#include "backends/cuda/stencil/stencil_launch.hpp"
#include "backends/cuda/window/direct_launch.hpp"
#include "backends/cuda/window/fft_launch.hpp"
#include "backends/cuda/window/separable_launch.hpp"
#include "internal/kernels_fixture.hpp"

namespace skr::cuda {
namespace {

TEST_F(KernelFamilies, TheirStaticSharedMemoryIsReadFromTheCubin) {
  const std::string source =
      "extern \"C\" __global__ void skerry_kernel(int* at) {"
      "  __shared__ int tile[10000]; tile[at[0]] = 1; __syncthreads(); at[1] = tile[at[2]]; }";
  for (const int architecture : architectures()) {
    // From sm_90 the section includes the kibibyte that the driver keeps for itself.
    EXPECT_THAT(static_shared_bytes(compiler_->image(source, architecture)),
                testing::AnyOf(40000, 41024))
        << architecture;
  }
}

alignas(16) std::array<std::byte, 16384> memory;

void store(MapPlan& plan, uint16_t step) {
  plan.expression.add_store(step, memory.data(), dense_strides(plan.expression.shape));
}

/// An op of two operands that the type has.
Op binary_op(DType type) { return is_complex(type) ? Op::multiply : Op::maximum; }

/// A load, plus a scalar, plus a counter.
Expression sum_of_three(DType type, const Dims& shape, const Dims& strides) {
  Expression expression{shape, {}, {{memory.data(), type, strides}}, {0, 0}, {}, {}};
  expression.append({Step::Kind::Load, Op::copy, type, type, {0}});
  expression.append({Step::Kind::Scalar, Op::copy, type, type, {0}});
  expression.append({Step::Kind::Apply, binary_op(type), type, type, {0, 1}});
  expression.operands.push_back({nullptr, DType::I64, dense_strides(shape)});
  expression.append({Step::Kind::Count, Op::copy, DType::I64, DType::I64, {1}});
  expression.append({Step::Kind::Cast, Op::copy, type, DType::I64, {3}});
  expression.append({Step::Kind::Apply, binary_op(type), type, type, {2, 4}});
  return expression;
}

MapPlan map_of(Expression expression) {
  MapPlan plan{std::move(expression), {}};
  store(plan, static_cast<uint16_t>(plan.expression.steps.size() - 1));
  return plan;
}

TEST_F(Kernels, ArgumentsOfTheWrongSizeDoNotCompile) {
  const MapPlan plan = map_of(sum_of_three(DType::F32, {1000}, {1}));
  Launch launch = plan_launch(plan);
  launch.arguments.add(int64_t{0});
  EXPECT_THAT([&] { compiler_->image(launch.text(), 90); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("static assertion failed")));
}

TEST_F(KernelFamilies, EveryOpAndCastCompilesForEveryType) {
  for (size_t number = 0; number < dtype_count; ++number) {
    const auto type = static_cast<DType>(number);
    MapPlan plan = map_of(sum_of_three(type, {1000}, {1}));
    for (size_t op = 0; op < op_table.size(); ++op) {
      if (contains(op_table[op].types, type)) {
        const auto name = static_cast<Op>(op);
        const uint16_t first = plan.expression.cast(0, operand_type(name, type, 0));
        store(plan, plan.expression.append(
                        {Step::Kind::Apply, name, result_type(name, type), type, {first, 2, 5}}));
      }
    }
    for (size_t to = 0; to < dtype_count; ++to) {
      if (can_cast(type, static_cast<DType>(to))) {
        store(plan, plan.expression.append(
                        {Step::Kind::Cast, Op::copy, static_cast<DType>(to), type, {0}}));
      }
    }
    expect_compiles(plan_launch(plan));
  }
}

TEST_F(KernelFamilies, EveryWayOfAddressingCompiles) {
  const int64_t vast = int64_t{1} << 32;
  for (const auto& [shape, strides] :
       std::vector<std::pair<Dims, Dims>>{{{1001}, {1}},
                                          {{1001}, {-3}},
                                          {{8, 64}, {0, 1}},
                                          {{8, 64}, {1, 0}},
                                          {{64, 5, 64}, {1, 64, 320}},
                                          {{3, 9000}, {1, 3}},
                                          {{vast}, {1}},
                                          {{3, vast}, {0, 1}}}) {
    MapPlan plan = map_of(sum_of_three(DType::F32, shape, strides));
    expect_compiles(plan_launch(plan));
    plan.surround = {memory.data(), memory.data(), 4, {Layout::dense({7})}};
    expect_compiles(plan_launch(plan));
  }
}

TEST_F(KernelFamilies, GathersAndScattersCompile) {
  Expression expression = sum_of_three(DType::I64, {1001}, {1});
  expression.operands.push_back({memory.data(), DType::U8, {0}});
  const uint16_t value =
      expression.append({Step::Kind::Fetch, Op::copy, DType::U8, DType::U8, {5, 2}});
  expect_compiles(plan_launch(map_of(expression)));
  const uint16_t wanted = expression.cast(0, DType::Bool);
  expect_compiles(plan_launch(ScatterPlan{expression, value, 5, wanted, memory.data()}));
}

/// Shifts along `axes`, and a choice by region.
Expression shifted_sum(DType type, const Dims& shape, std::initializer_list<uint16_t> axes) {
  Expression expression = sum_of_three(type, shape, dense_strides(shape));
  expression.boxes.push_back({Dims(shape.size(), 1), Dims(shape.size(), 50)});
  uint16_t value = 5;
  for (const uint16_t axis : axes) {
    const uint16_t moved =
        expression.append({Step::Kind::Shift, Op::copy, type, type, {value, axis, 1}});
    value = expression.append({Step::Kind::Apply, binary_op(type), type, type, {value, moved}});
  }
  value = expression.append({Step::Kind::Choose, Op::copy, type, type, {value, 0, 1}});
  expression.add_store(value, memory.data(), dense_strides(shape));
  return expression;
}

TEST_F(KernelFamilies, ChoicesAndStencilsCompile) {
  expect_compiles(plan_launch(MapPlan{shifted_sum(DType::F32, {100, 100}, {}), {}}));
  for (const Expression& expression :
       {shifted_sum(DType::U8, {1001}, {0}), shifted_sum(DType::F64, {100, 200}, {0, 1}),
        shifted_sum(DType::Bool, {99, 101}, {0, 1}),
        shifted_sum(DType::F32, {64, 64, 200}, {0, 1, 2})}) {
    const std::optional<StencilPlan> plan = StencilPlan::of(expression);
    EXPECT_TRUE(plan.has_value());
    if (plan) {
      expect_compiles(plan_launch(*plan, 100));
    }
  }
}

TEST_F(KernelFamilies, PassesOverRowsCompileAndFit) {
  for (const auto& each : {std::pair(DType::F64, 16384), {DType::F32, 33}, {DType::I8, 4000}}) {
    const DType type = each.first;
    const int length = each.second;
    Expression expression = sum_of_three(type, {10, length}, {length, 1});
    const auto reduced = [&](Reduction reduction) {
      return expression.append({Step::Kind::Reduce,
                                Op::copy,
                                gives_index(reduction) ? DType::I64 : type,
                                type,
                                {5, static_cast<uint16_t>(reduction), 0}});
    };
    expression.add_store(reduced(Reduction::ArgMax), memory.data(), {1, 0});
    const uint16_t total = reduced(Reduction::Sum);
    expression.add_store(
        expression.append({Step::Kind::Apply, Op::subtract, type, type, {5, total}}), memory.data(),
        {length, 1});
    const RowsPlan plan(expression, size_of(type));
    for (const int architecture : architectures()) {
      expect_compiles(plan_launch(plan, shared_limit_of(architecture), 100), architecture);
    }
  }
}

TEST_F(KernelFamilies, APowerOfF32UsesNoF64) {
  for (const DType type : {DType::F32, DType::F64}) {
    MapPlan plan = map_of(sum_of_three(type, {1001}, {1}));
    plan.expression.steps.back().op = Op::pow;
    const std::string ptx = compiler_
                                ->compile({plan_launch(plan).source(),
                                           "kernel.cu",
                                           {"-arch=compute_75", "--std=c++17",
                                            "--device-as-default-execution-space", "-w"}})
                                .ptx;
    EXPECT_THAT(ptx, testing::HasSubstr("fma.rn"));
    EXPECT_EQ(ptx.find(".f64", ptx.find(".entry")) != std::string::npos, type == DType::F64);
  }
}

TEST_F(KernelFamilies, ACardThatNvrtcDoesNotKnowGetsPtx) {
  const Launch launch = plan_launch(map_of(sum_of_three(DType::F32, {1001}, {1})));
  EXPECT_THAT(compiler_->image(launch.source(), 990),
              testing::HasSubstr(".target sm_" +
                                 std::to_string(std::ranges::max(compiler_->architectures()))));
}

TEST_F(KernelFamilies, ACustomFunctionCompilesOrGivesItsOwnLineNumbers) {
  const MapPlan map = map_of(sum_of_three(DType::F32, {1001}, {1}));
  CustomPlan plan{map.expression, {5, 3}, {"x", "count"}, "x > 0 ? sinf(x) : T(count)"};
  expect_compiles(plan_launch(plan));
  plan.text = "x +\ny";
  EXPECT_THAT([&] { compiler_->image(plan_launch(plan).source(), 90); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("expression(2)")));
}

std::byte* any_memory(size_t /*bytes*/) { return memory.data(); }

TEST_F(KernelFamilies, EveryAccumulatorCompiles) {
  // Each meets a few types, and both directions.
  size_t turn = 0;
  for (size_t kind = 0; kind < static_cast<size_t>(Reduction::Any); ++kind) {
    for (const DType type :
         {kind % 2 == 0 ? DType::F32 : DType::F64, static_cast<DType>(kind * 4 % 9)}) {
      if (!contains(reduction_table[kind].types, type)) {
        continue;
      }
      const int64_t inner = ++turn % 3 == 0 ? 8 : 1;
      const Accumulation work{static_cast<Reduction>(kind),
                              sum_of_three(type, {8000}, {1}),
                              5,
                              1,
                              8000 / inner,
                              inner,
                              size_of(type),
                              memory.data()};
      expect_compiles(plan_launches(ReducePlan{work}, 100, any_memory)[0]);
      if (work.reduction <= Reduction::Product) {
        expect_compiles(plan_launches(ScanPlan{work}, 100, any_memory)[0]);
      }
    }
  }
}

TEST_F(KernelFamilies, BothFormsOfTheGeneralKernelCompile) {
  for (const DType type : {DType::F32, DType::CF32}) {
    const MapPlan plan = map_of(sum_of_three(type, {1000}, {1}));
    const Launch launch = stand_in_for(plan).launches.at(0);
    expect_compiles(launch, *architectures().begin());
    expect_compiles(launch, *architectures().rbegin());
  }
}

TEST_F(KernelFamilies, EachPassTakesComplexNumbers) {
  std::byte* const at = memory.data();
  const int oldest = *architectures().begin();
  for (const DType type : {DType::CF32, DType::CF64}) {
    MapPlan turned = map_of(sum_of_three(type, {300, 300}, {1, 300}));
    turned.surround = {at, at, size_of(type), {Layout::dense({7})}};
    expect_compiles(plan_launch(turned), oldest);
    const auto stencil = StencilPlan::of(shifted_sum(type, {64, 64, 200}, {0, 1, 2}));
    EXPECT_TRUE(stencil.has_value());
    if (stencil) {
      expect_compiles(plan_launch(*stencil, 100), oldest);
    }
    Expression rows = sum_of_three(type, {10, 4000}, {4000, 1});
    const uint16_t total = rows.append({Step::Kind::Reduce, Op::copy, type, type, {5}});
    rows.add_store(rows.append({Step::Kind::Apply, Op::divide, type, type, {5, total}}), at,
                   {4000, 1});
    expect_compiles(plan_launch(RowsPlan(rows, size_of(type)), shared_limit_of(oldest), 100),
                    oldest);
    for (const Reduction reduction : {Reduction::Sum, Reduction::Product}) {
      const Accumulation work{
          reduction, sum_of_three(type, {8000}, {1}), 5, 1, 8000, 1, size_of(type), at};
      expect_compiles(plan_launches(ReducePlan{work}, 100, any_memory)[0], oldest);
      expect_compiles(plan_launches(ScanPlan{work}, 100, any_memory)[0], oldest);
    }
    expect_compiles(plan_launch(PackPlan{at, 100, at, at, at, size_of(type)}), oldest);
  }
}

TEST_F(KernelFamilies, SortsCompile) {
  for (const auto& [type, length] : std::vector<std::pair<DType, int64_t>>{
           {DType::F64, 10}, {DType::F32, 5000}, {DType::U64, int64_t{1} << 32}, {DType::I16, 1}}) {
    const bool gives_indices = size_of(type) != 4;
    expect_compiles(plan_launches(
        SortPlan{type, 3, length, memory.data(), gives_indices, memory.data()}, any_memory)[0]);
  }
}

TEST_F(KernelFamilies, SelectionsSearchesAndProductsCompile) {
  std::byte* const at = memory.data();
  for (const auto& [type, length] : std::vector<std::pair<DType, int64_t>>{
           {DType::F64, 100}, {DType::F32, 100000}, {DType::I8, 100000}, {DType::Bool, 100}}) {
    expect_compiles(plan_launches(RankPlan{type, 3, length, at, at, 2, at}, 100, any_memory)[0]);
  }
  expect_compiles(plan_launch(SearchPlan{DType::F64, at, 100, at, 100, true, at}));
  expect_compiles(plan_launch(MatmulPlan{DType::I64, 1, {at, 99, 99}, {at, 99, 99}, {at, 99, 99}}));
  expect_compiles(plan_launch(PackPlan{at, 100, at, at, at, 2}));
}

TEST_F(KernelFamilies, TalliesCompile) {
  std::byte* const at = memory.data();
  for (const TallyPlan& plan : {TallyPlan{DType::U8, at, 99, 9000, 1, 1, DType::I64, nullptr, at},
                                TallyPlan{DType::I32, at, 99, 4000, 1, 1, DType::F32, at, at},
                                TallyPlan{DType::I64, at, 99, 40, 1, 1, DType::I16, at, at},
                                TallyPlan{DType::I64, at, 99, 4000, 2, 3, DType::I32, at, at},
                                TallyPlan{DType::U64, at, 99, 4000, 2, 3, DType::F64, at, at}}) {
    expect_compiles(plan_launches(plan, 100, any_memory)[0]);
  }
}

TEST_F(KernelFamilies, RegionsCompile) {
  std::byte* const at = memory.data();
  const Volume volume{5, 8192, 99'999};
  const std::vector<Launch> labelling =
      plan_launches(LabelPlan{{1, 99, 99}, at, 2, false, at, at}, any_memory);
  expect_compiles(labelling.front());
  expect_compiles(labelling.back());
  for (const int architecture : architectures()) {
    for (const DistancePlan& plan : {DistancePlan{{99, 9000, 1}}, DistancePlan{volume}}) {
      for (const Launch& launch :
           plan_launches(plan, shared_limit_of(architecture), 100, any_memory)) {
        expect_compiles(launch, architecture);
      }
    }
  }
  for (const Measure measure : {Measure::Centroid, Measure::Box, Measure::Minimum}) {
    expect_compiles(
        plan_launches(MeasurePlan{measure, volume, 3, at, 9, DType::F32}, any_memory)[0]);
  }
}

CorrelationPlan correlation(DType type, int64_t rows, int64_t columns, int64_t width = 4000) {
  return {type,
          1,
          {memory.data(), 4000, width, 0, width},
          {memory.data(), rows, columns, 0, columns},
          {memory.data(), 4001 - rows, width + 1 - columns, 0, width}};
}

TEST_F(KernelFamilies, EveryFormOfDirectCorrelationCompiles) {
  const std::array types{DType::F32, DType::F64, DType::I64};
  int64_t turn = 0;
  for (const auto& [rows, columns] : std::vector<std::pair<int, int>>{
           {1, 1}, {3, 3}, {7, 7}, {15, 15}, {32, 32}, {6, 2}, {100, 100}, {100, 1}, {200, 7}}) {
    CorrelationPlan plan = correlation(types[turn % 3], rows, columns, rows == 3 ? 4001 : 4000);
    plan.mask_on_host = rows != 7 && mask_fits_parameter(plan);
    plan.left = turn++ % 2;
    expect_compiles(plan_direct({plan}));
  }
  CorrelationPlan thin = correlation(DType::F32, 3, 3, 5);
  thin.batch = 100;
  thin.mask_on_host = true;
  ASSERT_THAT(generated_source(plan_direct({thin})), testing::HasSubstr("ThinCorrelation"));
  expect_compiles(plan_direct({thin}));
}

TEST_F(KernelFamilies, SeparableCorrelationsCompile) {
  for (const auto& [type, taps] : {std::pair<DType, int64_t>(DType::F32, 3),
                                   {DType::F64, CorrelationPlan::largest_separable_mask},
                                   {DType::I64, 2}}) {
    CorrelationPlan plan = correlation(type, taps, 1);
    plan.method = CorrelationPlan::Method::Separable;
    plan.row_mask = {memory.data(), 1, taps, 0, taps};
    plan.mask_on_host = type != DType::F64;
    plan.boundary = Boundary::Fill;
    for (const int architecture : architectures()) {
      expect_compiles(plan_separable({plan}, shared_limit_of(architecture)), architecture);
    }
  }
  expect_compiles(plan_separable({correlation(DType::F32, 1, 20)}, 64 * KiB));
  for (const SumForm::Kind form : {SumForm::Steps, SumForm::Mean, SumForm::WideMean}) {
    CorrelationPlan plan = correlation(DType::F32, 5, 1);
    plan.method = CorrelationPlan::Method::Separable;
    plan.row_mask = {memory.data(), 1, 5, 0, 5};
    plan.form.kind = form;
    expect_compiles(plan_separable({plan}, 64 * KiB));
  }
}

TEST_F(KernelFamilies, CorrelationsCompileWithShortAndLongFormulas) {
  for (const auto& [type, op] : {std::pair(DType::F32, Op::abs), {DType::F64, Op::exp}}) {
    WindowPlan plan{correlation(type, 32, 32)};
    plan.producer = sum_of_three(type, {1, 4000, 4000}, {0, 4000, 1});
    plan.image_value = plan.producer.append({Step::Kind::Apply, op, type, type, {5}});
    plan.expression = plan.producer;
    const uint16_t output = plan.expression.append({Step::Kind::Window, Op::copy, type, type});
    plan.expression.add_store(
        plan.expression.append({Step::Kind::Apply, Op::add, type, type, {output, 6}}),
        memory.data(), {0, 4000, 1});
    plan.core.left = 1;
    expect_compiles(plan_direct(plan), 75);
    plan.core.method = CorrelationPlan::Method::Separable;
    plan.core.mask = {memory.data(), 13, 1, 0, 1};
    plan.core.row_mask = {memory.data(), 1, 13, 0, 13};
    expect_compiles(plan_separable(plan, 64 * KiB), 75);
  }
}

TEST_F(KernelFamilies, FftsInOneKernelAndInThreeCompile) {
  for (const CorrelationPlan& plan :
       {correlation(DType::F64, 15, 15), correlation(DType::F32, 255, 255)}) {
    for (const int architecture : architectures()) {
      const FftChoice choice = choose_fft_tiling(plan, shared_limit_of(architecture));
      const FftTiling& tiling = choice.tiling;
      EXPECT_EQ(tiling.is_whole(), plan.mask.rows == 15);
      std::set<std::string> keys;
      for (const Launch& launch : plan_fft(plan, choice, 100, any_memory)) {
        if (keys.insert(launch.key.bytes()).second) {
          expect_compiles(launch, architecture);
        }
      }
      EXPECT_EQ(keys.size(), tiling.is_whole() ? 4 : 8);
    }
  }
}

TEST(FftTilings, FitEachGenerationsSharedMemoryForTheLargestMaskToo) {
  for (const int limit : {64 * 1024, 99 * 1024, 163 * 1024, 227 * 1024}) {
    for (const DType type : {DType::F32, DType::F64}) {
      for (const int64_t side : {int64_t{9}, CorrelationPlan::largest_fft_mask}) {
        const CorrelationPlan plan = correlation(type, side, side);
        const std::vector<FftChoice> choices = fft_choices(plan, limit);
        EXPECT_FALSE(choices.empty());
        for (const FftChoice& choice : choices) {
          const int row_table = 2 * choice.tiling.height() * 8;
          for (const Launch& launch : plan_fft(plan, choice, 100, any_memory)) {
            EXPECT_LE(launch.shared_bytes + row_table, limit);
          }
        }
      }
    }
  }
}

TEST_F(Kernels, ASecondCompileComesFromTheDiskForTheSameArchitectureOnly) {
  const std::string source = "extern \"C\" __global__ void skerry_kernel() {}";
  EXPECT_EQ(test::compiles([&] { compiler_->image(source, 90); }), 1);
  EXPECT_EQ(test::compiles([&] { compiler_->image(source, 90); }), 0);
  EXPECT_EQ(test::compiles([&] { compiler_->image(source, 80); }), 1);
}

TEST(KernelKeys, DependOnTypesButNotOnScalarsOrExtents) {
  const auto key = [](DType type, int64_t extent, uint64_t scalar) {
    MapPlan plan = map_of(sum_of_three(type, {extent}, {1}));
    plan.expression.scalars[0] = scalar;
    return plan_launch(plan).key.bytes();
  };
  EXPECT_EQ(key(DType::F64, 100, 1), key(DType::F64, 777, 2));
  EXPECT_NE(key(DType::F64, 100, 1), key(DType::I64, 100, 1));
}

}  // namespace
}  // namespace skr::cuda
