#include "ops/io/npy.hpp"

#include "api/objects.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

skr_status skr_npy_load(const char* path, skr_device device, skr_array* array) {
  return returning_array(array,
                         [&] { return load_npy(runtime(), &required(path, "path"), device); });
}

skr_status skr_npy_save(const char* path, skr_array array) {
  return guarded([&] { save_npy(&required(path, "path"), Arrays::get(array)); });
}
