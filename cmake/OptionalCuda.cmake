# The library never needs the CUDA toolkit. The tests, examples and benchmarks that run kernels of
# their own beside it do, and are built only where this sets SKERRY_NVCC.
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_ARCHITECTURES "75-virtual;90-real" CACHE STRING "GPUs that nvcc programs target")
  enable_language(CUDA)
  # CMake 3.25 doesn't know that nvcc has C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  set(SKERRY_NVCC ON)
else()
  message(STATUS "nvcc was not found: skipping the programs that need the CUDA toolkit")
  set(SKERRY_NVCC OFF)
endif()
