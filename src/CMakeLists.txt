include(../cmake/Dependencies.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB kernels CONFIGURE_DEPENDS backends/cuda/*/*.cuh plan/portable/*.hpp
     ${PROJECT_SOURCE_DIR}/include/skerry/span.hpp)
foreach(kernel IN LISTS kernels)
  get_filename_component(name ${kernel} NAME_WE)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.inc)
  add_custom_command(
    OUTPUT ${header}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${kernel} -DOUTPUT=${header} -DNAME=${name}
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${kernel} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  list(APPEND sources ${header})
endforeach()

file(GLOB_RECURSE cpu_sources backends/cpu/*.cpp)
set(vector_sources "")
foreach(source IN LISTS cpu_sources)
  file(STRINGS ${source} vector_includes REGEX "^#include <(hwy/|sleef)")
  if(vector_includes)
    list(APPEND vector_sources ${source})
  endif()
endforeach()
skerry_join_folders(sources ${vector_sources})

# The tests of the inner layers link these objects directly.
add_library(skerry_core OBJECT ${sources})
target_include_directories(skerry_core PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}
                           PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(skerry_core SYSTEM PRIVATE ${SLEEF_HEADERS})
target_compile_definitions(skerry_core PRIVATE SKERRY_VERSION="${PROJECT_VERSION}")
# A fused expression must round exactly as its operations do one at a time.
target_compile_options(skerry_core PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
# Loops that must vectorise join booleans with & and |, and not every operation has a vector form.
target_compile_options(skerry_core PUBLIC
  "$<$<CXX_COMPILER_ID:Clang>:-Wno-bitwise-instead-of-logical;-Wno-pass-failed>")
# GCC would clear each small record with `rep stos`, whose start costs a tiny pass 4% of its time.
target_compile_options(skerry_core PRIVATE $<$<CXX_COMPILER_ID:GNU>:-mstringop-strategy=libcall>)
set_target_properties(skerry_core PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(skerry_core PUBLIC fmt::fmt hwy::hwy Threads::Threads
                      ${SLEEF_LIBRARY} ${CMAKE_DL_LIBS})

# Most files would spend two thirds of their time on these. The layers below `plan` mustn't see
# them, and vector code chooses which instruction set each header is compiled for.
skerry_precompile_headers(skerry_core algorithm cmath functional map mutex unordered_map vector
                          fmt/format.h memory/buffer.hpp plan/backend.hpp)
set(lower_layers ${sources})
list(FILTER lower_layers INCLUDE REGEX "/(base|device|memory)(/[a-z_]+|_all)\\.cpp$")
set_property(SOURCE ${lower_layers} ${vector_sources} PROPERTY SKIP_PRECOMPILE_HEADERS ON)

# Instrumenting the loops for every target would double the time, and show nothing more.
if(SKERRY_SANITIZE)
  target_compile_definitions(skerry_core PUBLIC SKERRY_ONE_SIMD_TARGET)
  list(FILTER sources INCLUDE REGEX "backends.cpu")
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O1)
endif()

set_property(SOURCE backends/cpu/map/chain_loops.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-jump-tables)
# As a memcpy, lanes would be stored in halves, which stalls the loads that follow.
set_property(SOURCE backends/cpu/reduce/accumulator_loops.cpp APPEND PROPERTY COMPILE_OPTIONS
             $<$<CXX_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)
set_property(SOURCE backends/cpu/math/sleef_avx2.cpp APPEND PROPERTY COMPILE_OPTIONS -mavx2)
set_property(SOURCE backends/cpu/math/sleef_avx512.cpp APPEND PROPERTY COMPILE_OPTIONS -mavx512f)

# The allocator's fast path crosses several files.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_optimize_across_files LANGUAGES CXX)
if(can_optimize_across_files AND CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release)
  set_source_files_properties(api/memory.cpp memory/arena.cpp memory/heap.cpp memory/registry.cpp
                              memory/slabs.cpp PROPERTIES COMPILE_OPTIONS -flto=auto)
endif()

add_library(skerry SHARED)
add_library(Skerry::skerry ALIAS skerry)
target_link_libraries(skerry PRIVATE skerry_core)
target_include_directories(skerry PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# Worker threads and thread-local destructors run its code until exit, so it is never unloaded.
target_link_options(skerry PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:--no-undefined LINKER:-z,nodelete)
set_target_properties(skerry PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# It keeps the folders of libraries that aren't the system's. If the installer had to change its
# path, CMake would leave an empty entry, which makes the loader search the working directory.
set_target_properties(skerry PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS skerry EXPORT Skerry INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/skerry TYPE INCLUDE)
