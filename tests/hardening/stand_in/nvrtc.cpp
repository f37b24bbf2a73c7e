#include <cstring>

#include "hardening/stand_in/stand_in.hpp"

using namespace stand_in;

namespace {

constexpr char ptx[] = ".entry look_up(.param .u64 look_up_out, .param .u32 look_up_count) {}";
constexpr char log_text[] = "the stand-in was told to fail";

int give_size(size_t* size, const char* text) {
  return Call()([&] { *size = std::strlen(text) + 1; });
}

int give_text(char* target, const char* text) {
  return Call()([&] { std::memcpy(target, text, std::strlen(text) + 1); });
}

}  // namespace

extern "C" {

int nvrtcVersion(int* major, int* minor) {
  *major = 13;
  *minor = 999;  // the version is in the cache's key, so no real kernel is ever taken for these
  return Call().status();
}
int nvrtcGetNumSupportedArchs(int* count) {
  return Call()([&] { *count = 1; });
}
int nvrtcGetSupportedArchs(int* architectures) {
  return Call()([&] { *architectures = 90; });
}
int nvrtcCreateProgram(void** program, const char*, const char*, int, void*, void*) {
  return Call()([&] { *program = make(Kind::Program); });
}
int nvrtcDestroyProgram(void** program) {
  const Call call;
  end(*program, Kind::Program);
  return call.status();
}
int nvrtcCompileProgram(void* program, int, void*) {
  return Call()([&] { require_live(program, Kind::Program); });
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
