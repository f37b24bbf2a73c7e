skerry_cuf_program(cuf_kernel_cases ../checks.cuf elsewhere.cuf launch_cases.cuf cooperation_cases.cuf
                   statement_cases.cuf loop_cases.cuf runtime_cases.cuf library_cases.cuf cases.cuf)
skerry_cuf_program(cuf_stdpar_cases ../checks.cuf standard_fortran.f90 OPTIONS -stdpar)
skerry_cuf_program(cuf_host_only_cases ../checks.cuf host_only.f90 OPTIONS -stdpar)
skerry_cuf_program(cuf_component_cases ../checks.cuf copied_components.f90 OPTIONS -stdpar)
add_library(mock_profiler MODULE profiler.c)
# What is in lib/ is public, and the GPU kit takes bin/ too.
set_target_properties(mock_profiler PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

# Like cuf_tests, it also runs from the GPU kit.
add_executable(cuf_kernel_tests kernel_test.cpp)
target_include_directories(cuf_kernel_tests PRIVATE ../..)
target_compile_options(cuf_kernel_tests PRIVATE -O1)
target_link_libraries(cuf_kernel_tests PRIVATE skerry skerry_test_main)
add_dependencies(cuf_kernel_tests cuf_kernel_cases cuf_stdpar_cases cuf_host_only_cases
                 cuf_component_cases mock_profiler)
add_test(NAME cuf_kernel_tests COMMAND cuf_kernel_tests --gtest_brief=1)
set_tests_properties(cuf_kernel_tests PROPERTIES ENVIRONMENT SKERRY_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)

# Which memory is managed shows only where there seems to be a GPU.
set(stand_in $<TARGET_FILE_DIR:stand_in_nvrtc>)
add_test(NAME cuf_card_checks COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cuf_component_cases stand-in)
set_tests_properties(
  cuf_card_checks PROPERTIES ENVIRONMENT "SKERRY_DEVICE=cuda;SKERRY_CACHE_DIR=${stand_in}/cache"
                             ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:${stand_in})
