/* Gives a kernel one float through a __device__ pointer. Building it needs no CUDA toolkit. */
#include <skerry/skerry.h>
#include <stdio.h>

static const char source[] =
    "__device__ float* my_float_ptr;\n"
    "__global__ void show() { printf(\"my_float_ptr: %f\\n\", *my_float_ptr); }\n";

int main(void) {
  const float five = 5;
  const skr_launch_options one_thread = {.size = sizeof one_thread, .grid = {1}, .block = {1}};
  skr_module module;
  skr_kernel show;
  if (skr_module_compile(source, NULL, &module) ||
      skr_symbol_allocate(module, "my_float_ptr", SKR_F32, 1, (int64_t[]){1}, &five, NULL) ||
      skr_kernel_find(module, "show", &show) || skr_kernel_launch(show, &one_thread, 0, NULL) ||
      skr_synchronize() || skr_kernel_release(show) || skr_module_release(module)) {
    fprintf(stderr, "%s\n", skr_last_error());
    return 1;
  }
  return 0;
}
