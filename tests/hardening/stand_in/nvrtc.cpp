#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "hardening/stand_in/stand_in.hpp"

using namespace stand_in;

namespace {

constexpr char ptx[] = ".entry look_up(.param .u64 look_up_out, .param .u32 look_up_count) {}";
constexpr char log_text[] = "the stand-in was told to fail";

/// The major and minor version, and then the architectures. Only during a Call.
std::vector<int> facts() {
  Dl_info self{};
  dladdr(ptx, &self);
  std::ifstream file(std::filesystem::path(self.dli_fname).replace_filename("release"));
  // The version is in the cache's key, so no real kernel is ever taken for these.
  return file ? std::vector<int>(std::istream_iterator<int>(file), {}) : std::vector{13, 999, 90};
}

int give_size(size_t* size, const char* text) {
  return Call()([&] { *size = std::strlen(text) + 1; });
}

int give_text(char* target, const char* text) {
  return Call()([&] { std::memcpy(target, text, std::strlen(text) + 1); });
}

}  // namespace

extern "C" {

int nvrtcVersion(int* major, int* minor) {
  return Call()([&] {
    *major = facts()[0];
    *minor = facts()[1];
  });
}
int nvrtcGetNumSupportedArchs(int* count) {
  return Call()([&] { *count = static_cast<int>(facts().size()) - 2; });
}
int nvrtcGetSupportedArchs(int* architectures) {
  return Call()([&] {
    const std::vector<int> all = facts();
    std::copy(all.begin() + 2, all.end(), architectures);
  });
}
int nvrtcCreateProgram(void** program, const char*, const char*, int, void*, void*) {
  return Call()([&] { *program = make(Kind::Program); });
}
int nvrtcDestroyProgram(void** program) {
  const Call call;
  end(*program, Kind::Program);
  return call.status();
}
int nvrtcCompileProgram(void* program, int, const char* const* options) {
  return Call()([&] {
    require_live(program, Kind::Program);
    const std::vector<int> all = facts();
    say(("NVRTC " + std::to_string(all[0]) + "." + std::to_string(all[1]) + " compiles with " +
         options[0])
            .c_str());
  });
}
int nvrtcAddNameExpression(void*, const char*) { return Call().status(); }
int nvrtcGetLoweredName(void*, const char* name, const char** lowered) {
  return Call()([&] { *lowered = name; });
}
int nvrtcGetPTXSize(void*, size_t* size) { return give_size(size, ptx); }
int nvrtcGetPTX(void*, char* text) { return give_text(text, ptx); }
int nvrtcGetProgramLogSize(void*, size_t* size) { return give_size(size, log_text); }
int nvrtcGetProgramLog(void*, char* text) { return give_text(text, log_text); }
int nvrtcGetCUBINSize(void*, size_t* size) { return give_size(size, image); }
int nvrtcGetCUBIN(void*, char* bytes) { return give_text(bytes, image); }

}  // extern "C"
