if(NOT TARGET skerry_cuf)
  return()
endif()

skerry_cuf_program(cuf_cases checks.cuf allocation_cases.cuf transfer_cases.cuf
                   host_access_cases.cuf module_variables.cuf state_cases.cuf cases.cuf)
add_subdirectory(kernels)

execute_process(COMMAND ${SKERRY_FLANG} -print-resource-dir OUTPUT_VARIABLE resources
                OUTPUT_STRIP_TRAILING_WHITESPACE)
file(GLOB flang_runtime ${resources}/lib/${CMAKE_SYSTEM_PROCESSOR}-*/libflang_rt.runtime.a)

# It needs no compiler and finds every file relative to itself, so it also runs from the GPU kit.
add_executable(cuf_tests entry_point_test.cpp program_test.cpp)
target_include_directories(cuf_tests PRIVATE ..)
target_compile_options(cuf_tests PRIVATE -O1)
target_link_libraries(cuf_tests PRIVATE skerry_cuf skerry ${flang_runtime} skerry_test_main)
target_link_options(cuf_tests PRIVATE LINKER:--gc-sections)
add_dependencies(cuf_tests cuf_cases)
if(TARGET cuf_convolve_example)
  target_compile_definitions(cuf_tests PRIVATE SKERRY_CUF_EXAMPLE)
  add_dependencies(cuf_tests cuf_convolve_example)
endif()
add_test(NAME cuf_tests COMMAND cuf_tests --gtest_brief=1)
set_tests_properties(cuf_tests PROPERTIES ENVIRONMENT SKERRY_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)

# The same, where the host would fault on touching device memory even without a GPU.
add_library(sealed_memory MODULE sealed_memory.c)
target_include_directories(sealed_memory PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(sealed_memory PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(sealed_memory PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME cuf_tests_sealed COMMAND cuf_tests --gtest_brief=1)
set_tests_properties(cuf_tests_sealed PROPERTIES
                     ENVIRONMENT "SKERRY_DEVICE=cpu;LD_PRELOAD=$<TARGET_FILE:sealed_memory>")

# These need the compiler, which the kit doesn't carry.
add_executable(cuf_checks driver_test.cpp refusal_test.cpp)
target_include_directories(cuf_checks PRIVATE ..)
target_compile_options(cuf_checks PRIVATE -O1)
target_compile_definitions(
  cuf_checks
  PRIVATE SKERRY_BUILD="${PROJECT_BINARY_DIR}" SKERRY_CMAKE="${CMAKE_COMMAND}" SKERRY_FLANG="${SKERRY_FLANG}"
          SKERRY_BIN_DIR="${CMAKE_INSTALL_FULL_BINDIR}")
target_link_libraries(cuf_checks PRIVATE skerry_test_main)
add_dependencies(cuf_checks skerry_cuf skerry_cuf_installed skerry_cuf_compiler skerry_cuf_device
                 skerry_cuf_modules)
set_target_properties(cuf_checks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME cuf_checks COMMAND cuf_checks --gtest_brief=1)
