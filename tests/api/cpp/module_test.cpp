#include "support/cpp_checks.hpp"
#include "support/kernels.hpp"

namespace skerry {
namespace {

using test::raises;
using Floats = std::vector<float>;

constexpr const char* source = R"(
#include <skerry/span.hpp>
__device__ skerry::Span<float> table;
__constant__ int offset;
template <class T>
__global__ void scale(const T* in, skerry::Span<T> out, T factor, int count) {
  const int i = blockIdx.y * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[i] * factor + BIAS;
}
__global__ void raise_table() {
  for (float& value : table) value += offset;
}
)";

class CppModules : public test::KernelTest {
 protected:
  static Module compiled() { return Module::compile(source, {{"-DBIAS=1"}, {}, {"scale<float>"}}); }
};

TEST_F(CppModules, LaunchWithArraysAndValuesOnAnyStream) {
  const Kernel scale = compiled().kernel("scale<float>");
  EXPECT_EQ(scale.parameters().at(1).bytes, 16);
  const ReadOnly in{upload(Floats{1, 2, 3})};
  const Array out = zeros({3}, DType::f32, Device::cuda);
  scale.launch({{1, 2}, 2}, in, out, 10.0F, 3);
  EXPECT_EQ(out.to_vector<float>(), (Floats{11, 21, 31}));

  const Stream stream = Stream::create(Device::cuda);
  scale.launch({1, 4, 0, &stream}, in, out, 2.0F, 2);
  scale.launch({{1, 0}, 4}, in, out, 100.0F, 3);
  EXPECT_EQ(out.to_vector<float>(), (Floats{3, 5, 31}));
}

TEST_F(CppModules, RefuseArgumentsOfTheWrongKindSizeOrCount) {
  const Kernel scale = compiled().kernel("scale<float>");
  const Array x = upload(Floats{1}, Device::cuda);
  EXPECT_TRUE(
      raises([&] { scale.launch({1, 1}, x, x, 2, 1); }, SKR_ERROR_ARGUMENT, "2 is a float"));
  EXPECT_TRUE(raises([&] { scale.launch({1, 1}, x, x, 2.0F, 1.0F); }, SKR_ERROR_ARGUMENT,
                     "3 isn't a float"));
  EXPECT_TRUE(raises([&] { scale.launch({1, 1}, x, x, 2.0, 1); }, SKR_ERROR_ARGUMENT));
  EXPECT_TRUE(raises([&] { scale.launch({1, 1}); }, SKR_ERROR_ARGUMENT));
  EXPECT_EQ(x.item<float>(), 1);
}

TEST_F(CppModules, BindSymbolsAndCopyVariables) {
  Module module = compiled();
  const Kernel raise_table = module.kernel("raise_table");
  module.write("offset", 5);
  EXPECT_EQ(module.read<int>("offset"), 5);
  EXPECT_EQ(module.variable_bytes("offset"), 4);
  EXPECT_TRUE(raises([&] { module.write("offset", 5.0); }, SKR_ERROR_ARGUMENT));

  module.allocate("table", Floats{1, 2});
  const Array resized = module.resize("table", 3);
  raise_table.launch({1, 1});
  EXPECT_EQ(resized.to_vector<float>(), (Floats{6, 7, 5}));
  EXPECT_EQ(module.allocate("table", {2}, DType::f32).to_vector<float>(), (Floats{0, 0}));
  module.bind("table", resized);
  raise_table.launch({1, 1});
  EXPECT_EQ(module.bound("table").value_or(Array()).to_vector<float>(), (Floats{11, 12, 10}));
  module.bind("table", ReadOnly{upload(Floats{4})});
  EXPECT_EQ(module.bound("table").value_or(Array()).item<float>(), 4);
  module.unbind("table");
  EXPECT_FALSE(module.bound("table"));
}

TEST_F(CppModules, NameWhatTheyCannotCompileOrLoad) {
  CompileOptions options;
  options.file_name = "mine.cu";
  EXPECT_TRUE(
      raises([&] { Module::compile("\nnonsense", options); }, SKR_ERROR_COMPILE, "mine.cu(2)"));
  EXPECT_TRUE(raises([] { Module::load("nonsense", 8); }, SKR_ERROR_ARGUMENT));
}

TEST_F(CppModules, ACustomFunctionTakesNumbers) {
  const Array x = upload(Floats{-4, 2});
  const Array y = apply_custom("x, slope", "x > 0 ? x : slope * x", {x, 0.25F}, DType::f32);
  EXPECT_EQ(y.to_vector<float>(), (Floats{-1, 2}));
}

TEST(CppModulesWithoutAGpu, SayThatTheyNeedOne) {
  if (test::has_gpu()) {
    GTEST_SKIP() << "needs a machine without a GPU";
  }
  EXPECT_TRUE(raises([] { Module::compile(source); }, SKR_ERROR_NO_DEVICE, "GPU"));
  EXPECT_TRUE(raises([] { apply_custom("x", "x", {1}, DType::f32); }, SKR_ERROR_NO_DEVICE, "GPU"));
}

}  // namespace
}  // namespace skerry
