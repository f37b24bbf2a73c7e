// The part of a user's module that needs NVRTC but no GPU.
#include "backends/cuda/modules/module_image.hpp"

#include <fstream>

#include "internal/kernels_fixture.hpp"

namespace skr::cuda {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class ModuleImages : public Kernels {
 protected:
  ModuleImage compile(const ModuleSource& source) const {
    return ModuleImage::compile(*compiler_, source, 90);
  }
  int64_t compiles_of(const ModuleSource& source) const {
    return test::compiles([&] { compile(source); });
  }
  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((cache_ / name).parent_path());
    std::ofstream(cache_ / name) << text;
  }
};

TEST_F(ModuleImages, MayIncludeTheHeadersThatComeWithNvrtc) {
  const ModuleSource source{
      "#include <cuda_fp16.h>\n#include <cuda/std/cstdint>\n"
      "extern \"C\" __global__ void widen(float* out, const __half* in, cuda::std::int32_t i) {\n"
      "  out[i] = __half2float(in[i]);\n}\n",
      "widen.cu",
      {},
      {},
      {}};
  EXPECT_TRUE(compile(source).kinds.contains("widen"));
}

TEST_F(ModuleImages, KeepTheirNamesAndParameterKindsThroughTheCache) {
  const ModuleSource source{
      "#include <skerry/span.hpp>\n"
      "template <class T> __global__ void scale(skerry::Span<T> a, T by, int i) { a[i] *= by; }\n"
      "extern \"C\" __global__ void idle() {}\n",
      "scale.cu",
      {},
      {},
      {"scale<float>"}};
  const ModuleImage first = compile(source);
  EXPECT_EQ(first.kinds.at(first.mangled.at("scale<float>")), "021");
  EXPECT_EQ(first.kinds.at("idle"), "");
  ModuleImage second;
  EXPECT_EQ(test::compiles([&] { second = compile(source); }), 0);
  EXPECT_EQ(std::tie(second.bytes, second.mangled, second.kinds),
            std::tie(first.bytes, first.mangled, first.kinds));
}

TEST_F(ModuleImages, AreCompiledAgainWhenAHeaderChangesOrComesToHideAnother) {
  write("far/outer.h", "#include \"parts/inner.h\"\n");
  write("far/parts/inner.h", "#define N 1\n");
  const ModuleSource source{"  #  include <outer.h>\n__device__ int n = N;\n",
                            "n.cu",
                            {"-I" + (cache_ / "near").string()},
                            {cache_ / "far"},
                            {}};
  EXPECT_EQ(compiles_of(source), 1);
  EXPECT_EQ(compiles_of(source), 0);
  write("far/parts/inner.h", "#define N 2\n");
  EXPECT_EQ(compiles_of(source), 1);
  write("near/outer.h", "#define N 3\n");
  EXPECT_EQ(compiles_of(source), 1);
  EXPECT_EQ(compiles_of(source), 0);
}

TEST_F(ModuleImages, AreNotCachedWhenAMacroNamesAHeader) {
  write("n.h", "#define N 1\n");
  const ModuleSource source{
      "#include FILE\n__device__ int n = N;\n", "n.cu", {"-DFILE=<n.h>"}, {cache_}, {}};
  EXPECT_EQ(compiles_of(source), 1);
  EXPECT_EQ(compiles_of(source), 1);
}

TEST_F(ModuleImages, ReadTextSavedOnWindows) {
  const std::string mark = "\xef\xbb\xbf";
  write("n.h", "#define N 1\r\n");
  const ModuleSource source{
      mark + "#include <n.h>\r\n__device__ int n = N;\r\n", "n.cu", {}, {cache_}, {}};
  EXPECT_EQ(compiles_of(source), 1);
  write("n.h", "#define N 2\r\n");
  EXPECT_EQ(compiles_of(source), 1);
  const std::string ptx = ".version 8.0\r\n.entry f(\r\n.param .f32 x\r\n)\r\n{}\r\n";
  const ModuleImage image = ModuleImage::check(mark + ptx);
  EXPECT_EQ(image.bytes, ptx);
  EXPECT_EQ(image.kinds.at("f"), "2");
}

TEST_F(ModuleImages, NameAByteOrderMarkInAHeaderAsTheCause) {
  write("marked.h", "\xef\xbb\xbf#define N 1\n");
  EXPECT_THAT([&] { compile({"#include <marked.h>\n", "n.cu", {}, {cache_}, {}}); },
              ThrowsMessage<Error>(AllOf(HasSubstr("byte order mark"), HasSubstr("marked.h(1)"))));
}

TEST_F(ModuleImages, GiveTheUsersLineInAnError) {
  EXPECT_THAT([&] { compile({"\n\n__global__ void f() { nothing(); }", "mine.cu", {}, {}, {}}); },
              ThrowsMessage<Error>(HasSubstr("mine.cu(3)")));
}

TEST_F(ModuleImages, RefuseEveryTruncationOfACubin) {
  const std::string cubin =
      compile(
          {"__device__ int big[100000]; __global__ void f() { big[1] = 1; }", "f.cu", {}, {}, {}})
          .bytes;
  EXPECT_EQ(ModuleImage::check(cubin).bytes, cubin);
  for (size_t bytes = 0; bytes < cubin.size(); ++bytes) {
    ASSERT_THAT([&] { ModuleImage::check(cubin.substr(0, bytes)); },
                ThrowsMessage<Error>(HasSubstr("damaged")))
        << bytes << " of " << cubin.size();
  }
}

}  // namespace
}  // namespace skr::cuda
