/* Loads libVector by path, as an FFI does, in a process that doesn't have libskerry yet. Prints
 * what a copy to the device and back gives. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  void* library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (library == NULL) {
    fprintf(stderr, "%s\n", argc == 2 ? dlerror() : "Usage: vector_loader LIBRARY");
    return 1;
  }
  void* (*allocate)(int) = (void* (*)(int))dlsym(library, "CudaMalloc");
  void (*copy)(void*, const void*, int, int) =
      (void (*)(void*, const void*, int, int))dlsym(library, "CudaMemcpy");
  const char sent[] = "there and back";
  char received[sizeof sent] = "";
  void* device = allocate(sizeof sent);
  copy(device, sent, sizeof sent, 1);
  copy(received, device, sizeof sent, 2);
  puts(received);
  return 0;
}
