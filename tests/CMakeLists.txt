find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(skerry_test_support OBJECT ${sources})
target_include_directories(skerry_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                           ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(skerry_test_support PUBLIC GTest::gtest GTest::gmock)
# Tests are mostly straight-line code, which takes longer to optimise than to run.
target_compile_options(skerry_test_support PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-O1;-ffp-contract=off>")

function(skerry_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE skerry_test_support GTest::gtest_main rapidcheck)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT SKERRY_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

# Through the C ABI, on whichever device SKERRY_DEVICE names.
file(GLOB sources CONFIGURE_DEPENDS api/*.cpp)
skerry_test_program(api_tests ${sources})
target_link_libraries(api_tests PRIVATE skerry)

# The inner layers, where a GPU can be simulated or isn't needed.
file(GLOB sources CONFIGURE_DEPENDS internal/*.cpp)
skerry_test_program(internal_tests ${sources})
target_link_libraries(internal_tests PRIVATE skerry_core)
if(SKERRY_NVCC)
  target_include_directories(internal_tests SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
endif()

# Beside kernels of their own, on a real GPU.
if(SKERRY_NVCC)
  file(GLOB sources CONFIGURE_DEPENDS cuda/*.cu)
  skerry_test_program(cuda_tests ${sources})
  target_link_libraries(cuda_tests PRIVATE skerry)
endif()

add_subdirectory(clients)
