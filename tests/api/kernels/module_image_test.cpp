// Loading PTX, cubins and fatbins.
#include "support/kernels.hpp"

#ifdef SKERRY_TEST_IMAGES
#define EMBED(name, file)                                                                          \
  asm(".pushsection .rodata\n" #name "_begin: .incbin \"" SKERRY_TEST_IMAGES "/" file "\"\n" #name \
      "_end:\n.popsection");                                                                       \
  extern "C" __attribute__((visibility("hidden"))) const char name##_begin[], name##_end[]
EMBED(cubin_75, "fill.75.cubin");
EMBED(cubin_80, "fill.80.cubin");
EMBED(cubin_90, "fill.90.cubin");
EMBED(fatbin, "fill.fatbin");
#endif

namespace test {
namespace {

using Images = KernelTest;

constexpr std::string_view ptx = R"(
.version 7.0
.target sm_70
.address_size 64
.visible .global .align 4 .u32 offset = 100;

// .entry commented(.param .u32 out)
.visible .entry scale(
  .param .u64 out,
  .param .f32 factor
) {
  .reg .b64 %address;
  .reg .b32 %whole, %base;
  .reg .f32 %real;
  ld.param.u64 %address, [out];
  ld.param.f32 %real, [factor];
  ld.global.u32 %base, [offset];
  cvt.rzi.s32.f32 %whole, %real;
  mul.lo.s32 %whole, %whole, %base;
  st.u32 [%address], %whole;
  ret;
})";

skr_parameter_kind kind_of(const Kernel& kernel, int32_t index) {
  skr_parameter_info info{sizeof info, 0, 0};
  ok(skr_kernel_parameter(kernel, index, &info));
  return info.kind;
}

testing::AssertionResult is_refused(std::string_view image) {
  return throws([&] { Module::load(image); }, SKR_ERROR_ARGUMENT);
}

void expect_ptx_to_run(std::string_view image) {
  const Kernel scale = Module::load(image).kernel("scale");
  EXPECT_EQ(kind_of(scale, 0), SKR_PARAMETER_INTEGER);
  EXPECT_EQ(kind_of(scale, 1), SKR_PARAMETER_FLOAT);
  const Value result = ints({0});
  scale.launch(threads(1), {out(result), by_value(3.0F)});
  EXPECT_EQ(result.read<int32_t>(), Ints{300});
}

TEST_F(Images, PtxLoadsWithOrWithoutItsNul) {
  expect_ptx_to_run(ptx);
  expect_ptx_to_run(std::string(ptx) + '\0');
}

TEST_F(Images, DamagedPtxAndGarbageAreRefusedAndHarmNothing) {
  EXPECT_TRUE(is_refused(ptx.substr(0, ptx.size() - 20)));
  EXPECT_TRUE(is_refused("this is not a module"));
  EXPECT_TRUE(is_refused("\177ELF"));
  EXPECT_TRUE(is_refused("\177ELF" + std::string(200, '\xff')));
  EXPECT_TRUE(is_refused("\x50\xed\x55\xba" + std::string(200, '\xff')));
  EXPECT_TRUE(is_refused(std::string(200, '\0')));
  skr_module module = 0;
  for (const int64_t bytes : {0, -1}) {
    EXPECT_TRUE(failed(skr_module_load(ptx.begin(), bytes, SKR_DEVICE_DEFAULT, &module),
                       SKR_ERROR_ARGUMENT));
  }
  EXPECT_TRUE(
      failed(skr_module_load(nullptr, 8, SKR_DEVICE_DEFAULT, &module), SKR_ERROR_NULL_POINTER));
  expect_ptx_to_run(ptx);
}

#ifdef SKERRY_TEST_IMAGES

const std::string_view cubins[] = {
    {cubin_75_begin, cubin_75_end}, {cubin_80_begin, cubin_80_end}, {cubin_90_begin, cubin_90_end}};
const std::string_view fatbin{fatbin_begin, fatbin_end};

void expect_fill_to_run(const Module& module) {
  const Kernel fill = module.kernel("image::fill");
  EXPECT_EQ(kind_of(fill, 1), SKR_PARAMETER_UNKNOWN);
  const int32_t offset = 10;
  ok(skr_variable_write(module, "image::offset", &offset, sizeof offset));
  const Value result = ints({0, 0, 0});
  EXPECT_TRUE(failed(fill.try_launch(threads(3), {out(result)}), SKR_ERROR_ARGUMENT));
  EXPECT_TRUE(
      failed(fill.try_launch(threads(3), {out(result), by_value(2.0)}), SKR_ERROR_ARGUMENT));
  fill.launch(threads(3), {out(result), by_value(2.0F)});
  EXPECT_EQ(result.read<int32_t>(), (Ints{10, 12, 14}));
}

TEST_F(Images, AFatbinRuns) { expect_fill_to_run(Module::load(fatbin)); }

TEST_F(Images, OnlyTheCubinForThisGpuRuns) {
  int loaded = 0;
  for (const std::string_view cubin : cubins) {
    if (!is_refused(cubin)) {
      expect_fill_to_run(Module::load(cubin));
      ++loaded;
    }
  }
  if (loaded == 0) {
    GTEST_SKIP() << "needs a GPU of compute capability 7.5, 8.x or 9.0";
  }
  EXPECT_EQ(loaded, 1);
}

// The rest of the image still follows in memory, so a loader that ignored the size would succeed.
TEST_F(Images, ATruncatedOneIsRefused) {
  for (const std::string_view image : {cubins[0], cubins[1], cubins[2], fatbin}) {
    const int64_t size = std::ssize(image);
    for (const int64_t bytes : {int64_t{3}, int64_t{15}, int64_t{64}, size / 2, size - 16}) {
      skr_module module = 0;
      EXPECT_TRUE(failed(skr_module_load(image.begin(), bytes, SKR_DEVICE_DEFAULT, &module),
                         SKR_ERROR_ARGUMENT))
          << bytes << " of " << size << " bytes";
    }
  }
}

#else

TEST_F(Images, CubinsAndFatbinsRun) { GTEST_SKIP() << "needs nvcc at build time"; }

#endif

}  // namespace
}  // namespace test
