// How a kernel starts, and what a thread knows of its place.
#include "target.hpp"

using namespace skr::cuf;
using namespace skr::cuf::device;

#ifdef __NVPTX__

extern "C" [[gnu::aligned(16)]] __attribute__((address_space(3))) char skr_dynamic_shared[];

SKR_DEVICE void skr_device_run(const void* parameters) {
  skr_device_enter(static_cast<const Context*>(parameters), parameters);
}

SKR_DEVICE char* skr_device_dynamic_shared() { return (char*)skr_dynamic_shared; }

static Word dynamic_shared_bytes() {
  unsigned bytes = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}

// A flat loop's stride is beyond its end, where the optimizer can see it, so no loop is left.
constexpr Word beyond = Word{1} << 62;

SKR_DEVICE Word skr_device_loop_first(int axis, bool is_flat) {
  const auto place = Word(Bits(unsigned(block_index(axis))) * unsigned(block_threads(axis)) +
                          unsigned(thread_index(axis)));
  return is_flat ? place + (services().done[axis] & (beyond / 2 - 1)) : place;
}
SKR_DEVICE Word skr_device_loop_stride(int axis, bool is_flat) {
  return is_flat ? beyond : Word(Bits(unsigned(grid_blocks(axis))) * unsigned(block_threads(axis)));
}
SKR_DEVICE Word skr_device_loop_end(int /*axis*/, Word trips) { return trips & (beyond - 1); }

// Telling the compiler that it is global memory spares each access a test of its address.
SKR_DEVICE void* skr_device_variable(Word offset) {
  return (void*)*reinterpret_cast<__attribute__((address_space(1))) void* const*>(parameters() +
                                                                                  offset);
}

#else

SKR_DEVICE void skr_device_run_thread(const char* __restrict parameters, const Block* block,
                                      int thread) {
  const int row = thread / int(block->threads[0]);
  const Context context{parameters,
                        *block,
                        {thread % int(block->threads[0]), row % int(block->threads[1]),
                         row / int(block->threads[1])}};
  skr_device_enter(&context, parameters);
}

SKR_DEVICE void skr_device_run_block(const char* __restrict parameters, const Block* block,
                                     int /*thread*/) {
  Context context{parameters, *block, {}};
  const int width = int(context.block.threads[0]);
  __builtin_assume(width > 0 && width <= 1024);
  for (int z = 0; z < context.block.threads[2]; ++z) {
    for (int y = 0; y < context.block.threads[1]; ++y) {
      for (int x = 0; x < width; ++x) {
        context.thread[0] = x;
        context.thread[1] = y;
        context.thread[2] = z;
        skr_device_enter(&context, parameters);
      }
    }
  }
}

SKR_DEVICE char* skr_device_static_shared(Word offset) {
  return skr_device_context()->block.shared + offset;
}
SKR_DEVICE char* skr_device_dynamic_shared() { return skr_device_context()->block.dynamic_shared; }
static Word dynamic_shared_bytes() { return skr_device_context()->block.dynamic_shared_bytes; }

SKR_DEVICE Word skr_device_loop_first(int axis, bool /*is_flat*/) {
  return skr_device_context()->block.first[axis];
}
SKR_DEVICE Word skr_device_loop_stride(int /*axis*/, bool /*is_flat*/) { return 1; }
SKR_DEVICE Word skr_device_loop_end(int axis, Word /*trips*/) {
  return skr_device_context()->block.end[axis];
}

SKR_DEVICE void* skr_device_variable(Word offset) {
  return *reinterpret_cast<void* const*>(parameters() + offset);
}

#endif

SKR_DEVICE const void* skr_device_parameter(Word offset) { return parameters() + offset; }
SKR_DEVICE bool skr_device_is_present() { return true; }

// A pure procedure is compiled for both sides, and on this one has a variable's address already.
SKR_DEVICE void* skr_cuf_find_variable(void* variable, const char* /*file*/, int /*line*/) {
  return variable;
}
SKR_DEVICE void skr_cuf_wait() {}

// On the CPU these are the runtime's own, since what a loop allocates there may go to a GPU later.
#ifdef __NVPTX__
SKR_DEVICE void skr_cuf_prefer_managed(void* /*descriptor*/) {}
SKR_DEVICE void skr_cuf_begin_managing() {}
SKR_DEVICE void skr_cuf_end_managing() {}
SKR_DEVICE void* skr_cuf_allocate_managed(Word bytes, const char* /*file*/, int /*line*/) {
  return malloc(bytes | 1);
}
#endif

/// The first offset from `end` on that suits elements of that size.
SKR_DEVICE Word skr_device_align(Word end, Word element_bytes) {
  const Word alignment = (element_bytes | 16) & -(element_bytes | 16);
  return (end + alignment - 1) & -alignment;
}

SKR_DEVICE void skr_device_require_shared(Word bytes, const char* file, int line) {
  if (bytes > dynamic_shared_bytes()) {
    skr_device_fail(
        "the automatic shared arrays need more bytes than the launch's third value gives", file,
        line);
  }
}

#define SKR_GET(name, value)                         \
  SKR_DEVICE void skr_device_get_##name(int* axes) { \
    for (int axis = 0; axis < 3; ++axis) {           \
      axes[axis] = value;                            \
    }                                                \
  }
SKR_GET(threadidx, thread_index(axis) + 1)
SKR_GET(blockidx, block_index(axis) + 1)
SKR_GET(blockdim, block_threads(axis))
SKR_GET(griddim, grid_blocks(axis))

SKR_DEVICE Word skr_device_clock() {
#ifdef __NVPTX__
  return __nvvm_read_ptx_sreg_clock64();
#else
  return Word(__builtin_readcyclecounter());
#endif
}
