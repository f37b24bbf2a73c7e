// The part of the CUDA driver API, NVRTC, cuBLAS and cuFFT that Skerry uses, declared here so that
// building needs no toolkit. A test checks each entry and constant against the real headers.
#pragma once

#include <cstddef>
#include <type_traits>

#include "base/dtype.hpp"

struct cublasContext;
struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUmod_st;
struct CUstream_st;
struct _nvrtcProgram;  // NOLINT(bugprone-reserved-identifier): NVIDIA's name

namespace skr::cuda {

using Result = int;
using Address = unsigned long long;

// X(member, symbol, parameters). Each returns a Result.
// clang-format off
#define SKR_DRIVER_FUNCTIONS(X)                                                                    \
  X(init, cuInit, (unsigned))                                                                      \
  X(version, cuDriverGetVersion, (int*))                                                           \
  X(error_name, cuGetErrorName, (Result, const char**))                                            \
  X(error_text, cuGetErrorString, (Result, const char**))                                          \
  X(device_count, cuDeviceGetCount, (int*))                                                        \
  X(device_get, cuDeviceGet, (int*, int))                                                          \
  X(device_name, cuDeviceGetName, (char*, int, int))                                               \
  X(device_attribute, cuDeviceGetAttribute, (int*, int, int))                                      \
  X(device_memory, cuDeviceTotalMem_v2, (size_t*, int))                                            \
  X(context_retain, cuDevicePrimaryCtxRetain, (CUctx_st**, int))                                   \
  X(context_current, cuCtxGetCurrent, (CUctx_st**))                                                \
  X(context_push, cuCtxPushCurrent_v2, (CUctx_st*))                                                \
  X(context_pop, cuCtxPopCurrent_v2, (CUctx_st**))                                                 \
  X(context_id, cuCtxGetId, (CUctx_st*, unsigned long long*))                                      \
  X(context_synchronize, cuCtxSynchronize, ())                                                     \
  X(memory_info, cuMemGetInfo_v2, (size_t*, size_t*))                                              \
  X(allocate, cuMemAlloc_v2, (Address*, size_t))                                                   \
  X(allocate_managed, cuMemAllocManaged, (Address*, size_t, unsigned))                             \
  X(allocate_pinned, cuMemHostAlloc, (void**, size_t, unsigned))                                   \
  X(free, cuMemFree_v2, (Address))                                                                 \
  X(free_pinned, cuMemFreeHost, (void*))                                                           \
  X(pointer_attributes, cuPointerGetAttributes, (unsigned, int*, void**, Address))                 \
  X(copy, cuMemcpyAsync, (Address, Address, size_t, CUstream_st*))                                 \
  X(store_words, cuMemsetD32Async, (Address, unsigned, size_t, CUstream_st*))                      \
  X(stream_create, cuStreamCreate, (CUstream_st**, unsigned))                                      \
  X(stream_destroy, cuStreamDestroy_v2, (CUstream_st*))                                            \
  X(stream_id, cuStreamGetId, (CUstream_st*, unsigned long long*))                                 \
  X(stream_context, cuStreamGetCtx, (CUstream_st*, CUctx_st**))                                    \
  X(stream_query, cuStreamQuery, (CUstream_st*))                                                   \
  X(stream_synchronize, cuStreamSynchronize, (CUstream_st*))                                       \
  X(stream_wait, cuStreamWaitEvent, (CUstream_st*, CUevent_st*, unsigned))                         \
  X(event_create, cuEventCreate, (CUevent_st**, unsigned))                                         \
  X(event_destroy, cuEventDestroy_v2, (CUevent_st*))                                               \
  X(event_record, cuEventRecord, (CUevent_st*, CUstream_st*))                                      \
  X(event_query, cuEventQuery, (CUevent_st*))                                                      \
  X(event_synchronize, cuEventSynchronize, (CUevent_st*))                                          \
  X(event_elapsed, cuEventElapsedTime, (float*, CUevent_st*, CUevent_st*))                         \
  X(module_load, cuModuleLoadData, (CUmod_st**, const void*))                                      \
  X(module_load_logged, cuModuleLoadDataEx, (CUmod_st**, const void*, unsigned, int*, void**))     \
  X(module_unload, cuModuleUnload, (CUmod_st*))                                                    \
  X(module_variable, cuModuleGetGlobal_v2, (Address*, size_t*, CUmod_st*, const char*))            \
  X(module_function, cuModuleGetFunction, (CUfunc_st**, CUmod_st*, const char*))                   \
  X(function_get, cuFuncGetAttribute, (int*, int, CUfunc_st*))                                     \
  X(function_set, cuFuncSetAttribute, (CUfunc_st*, int, int))                                      \
  X(function_occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor,                               \
    (int*, CUfunc_st*, int, size_t))                                                               \
  X(launch_cooperative, cuLaunchCooperativeKernel, (CUfunc_st*, unsigned, unsigned, unsigned,      \
    unsigned, unsigned, unsigned, unsigned, CUstream_st*, void**))                                 \
  X(launch, cuLaunchKernel, (CUfunc_st*, unsigned, unsigned, unsigned, unsigned, unsigned,         \
                             unsigned, unsigned, CUstream_st*, void**, void**))

// Null before driver 12.4, or for the last one 12.5.
#define SKR_NEWER_DRIVER_FUNCTIONS(X)                                                              \
  X(module_function_count, cuModuleGetFunctionCount, (unsigned*, CUmod_st*))                       \
  X(module_functions, cuModuleEnumerateFunctions, (CUfunc_st**, unsigned, CUmod_st*))              \
  X(function_name, cuFuncGetName, (const char**, CUfunc_st*))                                      \
  X(function_parameter, cuFuncGetParamInfo, (CUfunc_st*, size_t, size_t*, size_t*))                \
  X(context_record, cuCtxRecordEvent, (CUctx_st*, CUevent_st*))

#define SKR_NVRTC_FUNCTIONS(X)                                                                     \
  X(version, nvrtcVersion, (int*, int*))                                                           \
  X(architecture_count, nvrtcGetNumSupportedArchs, (int*))                                         \
  X(architectures, nvrtcGetSupportedArchs, (int*))                                                 \
  X(create, nvrtcCreateProgram, (_nvrtcProgram**, const char*, const char*, int,                   \
                                 const char* const*, const char* const*))                          \
  X(destroy, nvrtcDestroyProgram, (_nvrtcProgram**))                                               \
  X(compile, nvrtcCompileProgram, (_nvrtcProgram*, int, const char* const*))                       \
  X(add_name, nvrtcAddNameExpression, (_nvrtcProgram*, const char*))                               \
  X(mangled_name, nvrtcGetLoweredName, (_nvrtcProgram*, const char*, const char**))                \
  X(ptx_size, nvrtcGetPTXSize, (_nvrtcProgram*, size_t*))                                          \
  X(ptx, nvrtcGetPTX, (_nvrtcProgram*, char*))                                                     \
  X(log_size, nvrtcGetProgramLogSize, (_nvrtcProgram*, size_t*))                                   \
  X(log, nvrtcGetProgramLog, (_nvrtcProgram*, char*))                                              \
  X(cubin_size, nvrtcGetCUBINSize, (_nvrtcProgram*, size_t*))                                      \
  X(cubin, nvrtcGetCUBIN, (_nvrtcProgram*, char*))

#define SKR_GEMM_PARAMETERS(T)                                                                     \
  (cublasContext*, int, int, int, int, int, const T*, const T*, int, long long, const T*, int,     \
   long long, const T*, std::add_pointer_t<T>, int, long long, int)
#define SKR_ONE_GEMM_PARAMETERS(T)                                                                 \
  (cublasContext*, int, int, int, int, int, const T*, const T*, int, const T*, int, const T*,      \
   std::add_pointer_t<T>, int)
#define SKR_CUBLAS_FUNCTIONS(X)                                                                    \
  X(create, cublasCreate_v2, (cublasContext**))                                                    \
  X(set_stream, cublasSetStream_v2, (cublasContext*, CUstream_st*))                                \
  X(set_workspace, cublasSetWorkspace_v2, (cublasContext*, void*, size_t))                         \
  X(set_math_mode, cublasSetMathMode, (cublasContext*, int))                                       \
  X(multiply_one_f32, cublasSgemm_v2, SKR_ONE_GEMM_PARAMETERS(float))                              \
  X(multiply_one_f64, cublasDgemm_v2, SKR_ONE_GEMM_PARAMETERS(double))                             \
  X(multiply_one_cf32, cublasCgemm_v2, SKR_ONE_GEMM_PARAMETERS(Complex<float>))                    \
  X(multiply_one_cf64, cublasZgemm_v2, SKR_ONE_GEMM_PARAMETERS(Complex<double>))                   \
  X(multiply_cf32, cublasCgemmStridedBatched, SKR_GEMM_PARAMETERS(Complex<float>))                 \
  X(multiply_cf64, cublasZgemmStridedBatched, SKR_GEMM_PARAMETERS(Complex<double>))                \
  X(multiply_f32, cublasSgemmStridedBatched, SKR_GEMM_PARAMETERS(float))                           \
  X(multiply_f64, cublasDgemmStridedBatched, SKR_GEMM_PARAMETERS(double))

#define SKR_CUFFT_FUNCTIONS(X)                                                                     \
  X(create, cufftCreate, (int*))                                                                   \
  X(destroy, cufftDestroy, (int))                                                                  \
  X(set_auto_allocation, cufftSetAutoAllocation, (int, int))                                       \
  X(make_plan, cufftMakePlanMany64, (int, int, long long*, long long*, long long, long long,       \
                                     long long*, long long, long long, int, long long, size_t*))   \
  X(set_stream, cufftSetStream, (int, CUstream_st*))                                               \
  X(set_work_area, cufftSetWorkArea, (int, void*))                                                 \
  X(execute, cufftXtExec, (int, void*, void*, int))

// X(name, NVIDIA's name, value)
#define SKR_DRIVER_CONSTANTS(X)                                                                    \
  X(success, CUDA_SUCCESS, 0)                                                                      \
  X(invalid_value, CUDA_ERROR_INVALID_VALUE, 1)                                                    \
  X(out_of_memory, CUDA_ERROR_OUT_OF_MEMORY, 2)                                                    \
  X(deinitialized, CUDA_ERROR_DEINITIALIZED, 4)                                                    \
  X(uncorrectable_memory, CUDA_ERROR_ECC_UNCORRECTABLE, 214)                                       \
  X(contained_fault, CUDA_ERROR_CONTAINED, 226)                                                    \
  X(not_found, CUDA_ERROR_NOT_FOUND, 500)                                                          \
  X(not_ready, CUDA_ERROR_NOT_READY, 600)                                                          \
  X(illegal_address, CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                              \
  X(launch_timeout, CUDA_ERROR_LAUNCH_TIMEOUT, 702)                                                \
  X(failed_assertion, CUDA_ERROR_ASSERT, 710)                                                      \
  X(first_hardware_fault, CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                                    \
  X(last_hardware_fault, CUDA_ERROR_LAUNCH_FAILED, 719)                                            \
  X(tensor_memory_leak, CUDA_ERROR_TENSOR_MEMORY_LEAK, 721)                                        \
  X(client_terminated, CUDA_ERROR_MPS_CLIENT_TERMINATED, 810)                                      \
  X(external_fault, CUDA_ERROR_EXTERNAL_DEVICE, 911)                                               \
  X(multiprocessor_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                            \
  X(capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                            \
  X(capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                            \
  X(concurrent_managed, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 89)                         \
  X(shared_limit, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                       \
  X(most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                      \
  X(static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                                         \
  X(constant_bytes, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, 2)                                         \
  X(local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                            \
  X(registers, CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                                      \
  X(max_dynamic_shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                        \
  X(error_log, CU_JIT_ERROR_LOG_BUFFER, 5)                                                         \
  X(error_log_bytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                        \
  X(pointer_memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                      \
  X(pointer_is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                        \
  X(memory_type_host, CU_MEMORYTYPE_HOST, 1)                                                       \
  X(attach_global, CU_MEM_ATTACH_GLOBAL, 1)                                                        \
  X(pinned_portable, CU_MEMHOSTALLOC_PORTABLE, 1)                                                  \
  X(stream_non_blocking, CU_STREAM_NON_BLOCKING, 1)                                                \
  X(event_untimed, CU_EVENT_DISABLE_TIMING, 2)                                                     \
  X(fft_allocation_failed, CUFFT_ALLOC_FAILED, 2)                                                  \
  X(fft_invalid_size, CUFFT_INVALID_SIZE, 8)                                                       \
  X(fft_not_supported, CUFFT_NOT_SUPPORTED, 16)                                                    \
  X(fft_forward, CUFFT_FORWARD, -1)                                                                \
  X(fft_inverse, CUFFT_INVERSE, 1)                                                                 \
  X(fft_c2c, CUFFT_C2C, 0x29)                                                                      \
  X(fft_r2c, CUFFT_R2C, 0x2a)                                                                      \
  X(fft_c2r, CUFFT_C2R, 0x2c)                                                                      \
  X(fft_z2z, CUFFT_Z2Z, 0x69)                                                                      \
  X(fft_d2z, CUFFT_D2Z, 0x6a)                                                                      \
  X(fft_z2d, CUFFT_Z2D, 0x6c)                                                                      \
  X(pedantic_math, CUBLAS_PEDANTIC_MATH, 2)
// clang-format on

namespace constants {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define SKR_ROW(name, official, value) constexpr int name = value;
SKR_DRIVER_CONSTANTS(SKR_ROW)
#undef SKR_ROW
}  // namespace constants

// NOLINTBEGIN(bugprone-macro-parentheses): a declarator
#define SKR_ROW(member, symbol, parameters) Result(*member) parameters = nullptr;
// NOLINTEND(bugprone-macro-parentheses)
struct DriverApi {
  SKR_DRIVER_FUNCTIONS(SKR_ROW)
  SKR_NEWER_DRIVER_FUNCTIONS(SKR_ROW)
};
struct NvrtcApi {
  SKR_NVRTC_FUNCTIONS(SKR_ROW)
};
struct CufftApi {
  SKR_CUFFT_FUNCTIONS(SKR_ROW)
};
struct CublasApi {
  SKR_CUBLAS_FUNCTIONS(SKR_ROW)
};
#undef SKR_ROW

}  // namespace skr::cuda
