#include <pthread.h>

#include <cmath>
#include <thread>

#include "support/matrices.hpp"

namespace skerry::linalg {
namespace {

using namespace test;  // NOLINT(google-build-using-namespace)
using skerry::Shape;

FOR_EACH_INEXACT_TYPE(Failures);

using Call = std::function<void(const Array&)>;

Array ones_for(const Array& a) { return zeros({a.shape().back()}, a.dtype()) + 1; }

std::vector<std::pair<std::string, Call>> calls_that_refuse_nan() {
  return {{"solve", [](const Array& a) { solve(a, ones_for(a)); }},
          {"solve_triangular",
           [](const Array& a) { solve_triangular(a, ones_for(a), Triangle::lower); }},
          {"cho_solve", [](const Array& a) { cho_solve(a, ones_for(a)); }},
          {"inv", [](const Array& a) { inv(a); }},
          {"cholesky", [](const Array& a) { cholesky(a); }},
          {"lu", [](const Array& a) { lu(a); }},
          {"qr", [](const Array& a) { qr(a); }},
          {"svd", [](const Array& a) { svd(a); }},
          {"eigh", [](const Array& a) { eigh(a); }},
          {"eig", [](const Array& a) { eig(a); }},
          {"lstsq", [](const Array& a) { lstsq(a, ones_for(a)); }},
          {"pinv", [](const Array& a) { pinv(a); }},
          {"matrix_rank", [](const Array& a) { matrix_rank(a); }},
          {"norm", [](const Array& a) { nuclear_norm(a); }}};
}

/// Good matrices in a batch of 2 by 3, but for [1, 0] and [1, 2].
Array with_two_spoilt(DType type, int64_t n, const std::function<void(Stack&, int64_t)>& spoil) {
  Stack a = positive_definite(type, {2, 3}, n, 4);
  spoil(a, 3);
  spoil(a, 5);
  return a.as(type);
}

TEST_P(Failures, NanAndInfinityAreRefusedWithTheFirstMatrixThatHasThem) {
  for (const int64_t n : {3, 20, 100}) {
    for (const double bad : {NAN, -INFINITY}) {
      const Array a = with_two_spoilt(type, n, [&](Stack& stack, int64_t item) {
        stack.at(item, n - 1, 1) = has_two_parts(type) ? Entry(0, bad) : bad;
      });
      for (const auto& [name, call] : calls_that_refuse_nan()) {
        EXPECT_TRUE(raises([&, &run = call] { run(a); }, SKR_ERROR_LINALG,
                           name + " failed: matrix [1, 0] of the batch holds NaN or infinity"))
            << n;
      }
      EXPECT_EQ(isnan(det(a)).to_vector<bool>(),
                (std::vector{false, false, false, true, false, true}));
      EXPECT_EQ(sum(isnan(slogdet(a).logarithm)).item<int64_t>(), 2);
    }
  }
}

TEST_P(Failures, ASingularMatrixIsNamedButHasADeterminant) {
  for (const int64_t n : {3, 20, 100}) {
    const Array a = with_two_spoilt(type, n, [&](Stack& stack, int64_t item) {
      for (int64_t i = 0; i < n; ++i) {
        stack.at(item, i, 1) = 0;
      }
    });
    for (const auto& [name, call] : calls_that_refuse_nan()) {
      const auto run = [&, &given = call] { given(a); };
      if (name.find("solve") != std::string::npos || name == "inv") {
        EXPECT_TRUE(
            raises(run, SKR_ERROR_LINALG, name + " failed: matrix [1, 0] of the batch is singular"))
            << n;
      } else if (name == "cholesky") {
        EXPECT_TRUE(
            raises(run, SKR_ERROR_LINALG, "matrix [1, 0] of the batch is not positive definite"))
            << n;
      } else if (n < 100) {
        EXPECT_NO_THROW(run()) << name;
      }
    }
    const auto [sign, logarithm] = slogdet(a);
    EXPECT_EQ(stack_of(det(a), 0).values[3], Entry(0));
    EXPECT_EQ(stack_of(sign, 0).values[3], Entry(0));
    EXPECT_EQ(stack_of(logarithm, 0).values[3], Entry(-INFINITY));
  }
}

TEST_P(Failures, AMatrixOfEqualElementsHasNoPivotsAfterItsFirst) {
  for (const Shape& shape : {Shape{5, 5}, {9, 20, 20}, {9, 70, 70}, {150, 150}}) {
    for (const double value : {0, 2}) {
      const Array a = zeros(shape, type) + value;
      EXPECT_FALSE(any(det(a)).item<bool>());
      EXPECT_TRUE(raises([&] { inv(a); }, SKR_ERROR_LINALG, "is singular"));
    }
  }
}

TEST_P(Failures, AnIndefiniteMatrixHasNoCholeskyFactor) {
  for (const int64_t n : {3, 20, 100}) {
    const Array a =
        with_two_spoilt(type, n, [&](Stack& stack, int64_t item) { stack.at(item, n - 1, 0) = 3; });
    const std::string cause = "matrix [1, 0] of the batch is not positive definite";
    EXPECT_TRUE(raises([&] { cholesky(a); }, SKR_ERROR_LINALG, cause));
    EXPECT_TRUE(raises([&] { inv(a, Structure::positive); }, SKR_ERROR_LINALG, cause));
    EXPECT_TRUE(
        raises([&] { eigh(eye(n, n), Triangle::lower, a); }, SKR_ERROR_LINALG, "second " + cause));
  }
}

TEST_P(Failures, NanInARightHandSideStaysInItsColumn) {
  for (const int64_t n : {3, 40}) {
    const Stack a = positive_definite(type, {}, n, 4);
    Stack b = random_stack(type, {}, n, 3);
    b.at(0, 0, 0) = NAN;
    b.at(0, 1, 2) = INFINITY;
    for (const Array& x : {solve(a.as(type), b.as(type)), lstsq(a.as(type), b.as(type)).x}) {
      EXPECT_EQ(any(isfinite(x), 0).to_vector<bool>(), (std::vector{false, true, false}));
      const auto middle = [](const Array& all) {
        return stack_of(all.slice({Slice::all(), 1}), 1);
      };
      EXPECT_TRUE(agree(a * middle(x), middle(b.as(type)), 4 * rounding_for(type, a)));
    }
  }
}

TEST_P(Failures, ValuesThatOverflowAreRefused) {
  const double most = type_of_parts(type) == DType::f32 ? 0x1p127 : 0x1p1023;
  for (const int64_t n : {3, 40}) {
    const Array a = Stack({}, n, n).map([&](int64_t, int64_t, Entry) { return most; }).as(type);
    EXPECT_TRUE(raises([&] { svd(a); }, SKR_ERROR_LINALG, "the matrix has factors that overflow"));
    EXPECT_TRUE(raises([&] { eigh(a); }, SKR_ERROR_LINALG, "overflow"));
  }
}

TEST(LinalgFailures, APivotThatIsOnlyRoundingIsSingular) {
  for (const int64_t n : {3, 20}) {
    const Stack a = identities({}, n).map([](int64_t i, int64_t j, Entry x) {
      return i < 3 && j < 3 ? Entry(static_cast<double>(3 * i + j + 1)) : x;
    });
    EXPECT_TRUE(raises([&] { inv(a.as(DType::f64)); }, SKR_ERROR_LINALG, "the matrix is singular"));
  }
}

TEST(LinalgFailures, TheFirstFaultOfALargeBatchIsTheOneReported) {
  const Array a = random_normal({50'000, 4, 4}, DType::f64, 1);
  a.slice({Slice::counted(31'234, 9000, 2)}).assign(0);
  EXPECT_TRUE(raises([&] { inv(a); }, SKR_ERROR_LINALG, "matrix [31234] of"));
}

TEST(LinalgFailures, SizesPastThe32BitLimitsAreRefusedBeforeAnyMemoryIsTaken) {
  reset_peak_bytes();
  const int64_t before = test::stats().peak_bytes;
  const Array square = zeros({50'000, 50'000}, DType::f32);
  for (const auto& [name, call] : calls_that_refuse_nan()) {
    EXPECT_TRUE(raises([&, &run = call] { run(square); }, SKR_ERROR_LINALG, "32-bit limit"))
        << name;
  }
  const auto refuses = [](const Call& call, const Shape& shape) {
    return raises([&] { call(zeros(shape, DType::f64)); }, SKR_ERROR_LINALG, "too large");
  };
  EXPECT_TRUE(refuses([](const Array& a) { det(a); }, {46'341, 46'341}));
  EXPECT_TRUE(refuses([](const Array& a) { eigh(a); }, {32'767, 32'767}));
  EXPECT_TRUE(refuses([](const Array& a) { svd(a); }, {24'000, 24'000}));
  EXPECT_TRUE(refuses([](const Array& a) { svd(a, Basis::complete); }, {2, 100'000}));
  EXPECT_TRUE(refuses([](const Array& a) { qr(a, Basis::complete); }, {100'000, 2}));
  EXPECT_TRUE(refuses([](const Array& a) { qr(a); }, {int64_t{1} << 31, 1}));
  EXPECT_TRUE(refuses([](const Array& b) { solve(eye(20, 20), b); }, {20, int64_t{1} << 31}));
  EXPECT_LT(test::stats().peak_bytes - before, 1 << 20);
}

TEST(LinalgFailures, ShapesThatDontFitAreNamed) {
  const auto of = [](const Shape& shape) { return zeros(shape, DType::f64); };
  EXPECT_TRUE(raises([&] { det(of({2, 3})); }, SKR_ERROR_SHAPE, "det needs a square matrix"));
  EXPECT_TRUE(raises([&] { inv(of({4})); }, SKR_ERROR_SHAPE, "not shape [4]"));
  EXPECT_TRUE(raises([&] { svd(of({})); }, SKR_ERROR_SHAPE, "svd needs a matrix"));
  EXPECT_TRUE(raises([&] { solve(of({2, 2}), of({3})); }, SKR_ERROR_SHAPE, "rows differ"));
  EXPECT_TRUE(raises([&] { lstsq(of({2, 2}), of({})); }, SKR_ERROR_SHAPE, "rows differ"));
  EXPECT_TRUE(
      raises([&] { solve(of({3, 2, 2}), of({4, 2, 1})); }, SKR_ERROR_SHAPE, "leading axes"));
  EXPECT_TRUE(
      raises([&] { eigh(of({2, 2}), Triangle::lower, of({3, 3})); }, SKR_ERROR_SHAPE, "one size"));
}

TEST(LinalgFailures, ABadArgumentOrAFaultWritesNoOutput) {
  const Array a = zeros({2, 2}, DType::f64);
  skr_array first = 7;
  skr_array second = 7;
  const skr_solve_options options{sizeof options, 4, 0};
  EXPECT_TRUE(failed(skr_inv(a.handle(), &options, &first), SKR_ERROR_ARGUMENT, {"structure"}));
  EXPECT_TRUE(failed(skr_inv(a.handle(), nullptr, &first), SKR_ERROR_LINALG, {"singular"}));
  EXPECT_TRUE(failed(skr_cholesky(a.handle(), 2, &first), SKR_ERROR_ARGUMENT, {"triangle"}));
  EXPECT_TRUE(failed(skr_qr(a.handle(), 3, &first, &second), SKR_ERROR_ARGUMENT, {"QR"}));
  EXPECT_TRUE(failed(skr_pinv(a.handle(), NAN, &first), SKR_ERROR_ARGUMENT, {"NaN"}));
  EXPECT_TRUE(failed(skr_eigh((a + NAN).handle(), 0, 0, &first, &second), SKR_ERROR_LINALG));
  EXPECT_TRUE(failed(skr_det(a.handle(), nullptr), SKR_ERROR_NULL_POINTER));
  EXPECT_TRUE(failed(skr_svd(0, 0, &first, &second, nullptr), SKR_ERROR_HANDLE));
  EXPECT_EQ(first, 7U);
  EXPECT_EQ(second, 7U);
}

TEST(LinalgFailures, AnInterruptStopsABatch) {
  const Array a = random_normal({400, 30, 30}, DType::f64, 2, 0, Device::cpu).eval();
  check(skr_interrupt_set_hook([](void*) { return 1; }, nullptr));
  EXPECT_TRUE(raises([&] { svd(a); }, SKR_ERROR_INTERRUPTED));
  check(skr_interrupt_set_hook(nullptr, nullptr));
}

TEST(LinalgThreads, ASmallStackIsEnough) {
  struct Errand {
    Array a = random_normal({700, 700}, DType::f64, 3, 0, Device::cpu).eval();
    Array inverse;
  } errand;
  pthread_attr_t options;
  pthread_attr_init(&options);
  pthread_attr_setstacksize(&options, 1 << 20);
  pthread_t thread{};
  const auto work = [](void* given) -> void* {
    static_cast<Errand*>(given)->inverse = inv(static_cast<Errand*>(given)->a);
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &options, work, &errand), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&options);
  EXPECT_LT(norm(matmul(errand.a, errand.inverse) - eye(700, 700)).item<double>(), 1e-7);
}

TEST(LinalgThreads, SeveralAtOnceGetTheBitsThatOneDoes) {
  const Array a = random_normal({6, 24, 24}, DType::f64, 4).eval();
  const Array large = random_normal({150, 150}, DType::f64, 5).eval();
  const auto work = [&] {
    return (matmul(inv(a), svd(a).u) + sum(eigh(large).vectors)).to_vector<double>();
  };
  const std::vector<double> alone = work();
  std::array<std::jthread, 4> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] { test::Stream().use([&] { EXPECT_EQ(work(), alone); }); });
  }
}

}  // namespace
}  // namespace skerry::linalg
