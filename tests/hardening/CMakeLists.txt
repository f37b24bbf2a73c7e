add_library(hardening_support OBJECT caller.cpp child.cpp workloads.cpp ../support/checks.cpp)
target_include_directories(hardening_support PUBLIC ..)
target_link_libraries(hardening_support PUBLIC skerry skerry_test_process GTest::gtest ${CMAKE_DL_LIBS})
# The time goes in the library.
target_compile_options(hardening_support PUBLIC -Og)

set(sources call_sequence_test.cpp mixed_load_test.cpp process_test.cpp random_arguments.cpp
            random_calls.cpp random_linalg_calls.cpp random_program.cpp tuning_test.cpp)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
skerry_join_folders(sources)
add_library(hardening_cases OBJECT ${sources})
target_include_directories(hardening_cases PRIVATE .)
target_link_libraries(hardening_cases PUBLIC hardening_support)
skerry_precompile(hardening_cases)

# On whichever device SKERRY_DEVICE names.
add_executable(hardening_tests)
target_link_libraries(hardening_tests PRIVATE hardening_cases hardening_support)
add_test(NAME hardening_tests COMMAND hardening_tests --gtest_brief=1)
skerry_sanitize(hardening_tests)
set_tests_properties(hardening_tests PROPERTIES ENVIRONMENT SKERRY_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)

# The rest stays out of bin/ and lib/, where a real driver must be the only one.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(stand_in_cuda SHARED stand_in/driver.cpp stand_in/objects.cpp)
target_include_directories(stand_in_cuda PUBLIC .. PRIVATE ${PROJECT_SOURCE_DIR}/src
                           ${PROJECT_SOURCE_DIR}/include)
set_target_properties(stand_in_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
foreach(library nvrtc cublas cufft cusolver)
  add_library(stand_in_${library} SHARED stand_in/${library}.cpp)
  target_link_libraries(stand_in_${library} PUBLIC stand_in_cuda)
  set_target_properties(stand_in_${library} PROPERTIES OUTPUT_NAME ${library} SOVERSION 13)
endforeach()
set_target_properties(stand_in_cufft stand_in_cusolver PROPERTIES SOVERSION 12)

function(stand_in_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE hardening_support stand_in_nvrtc stand_in_cublas stand_in_cufft
                        stand_in_cusolver)
  target_link_options(${name} PRIVATE LINKER:--no-as-needed)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  skerry_sanitize(${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
                       "SKERRY_DEVICE=cuda;SKERRY_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endfunction()

# The same cases through the CUDA back end.
stand_in_program(stand_in_checks waiting_test.cpp)
target_link_libraries(stand_in_checks PRIVATE hardening_cases)

# A GPU cuts a loop at other places than the CPU does, and so holds other data between the cuts.
add_test(NAME stand_in_retention
         COMMAND api_tests --gtest_filter=Retention.ARowKeptFromEachStepOfAStencilCostsARow)
set_tests_properties(
  stand_in_retention
  PROPERTIES ENVIRONMENT "SKERRY_DEVICE=cuda;SKERRY_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache"
             ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR}
             FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests")

# Other machines, in processes of their own.
foreach(program user transforms determinants)
  add_executable(${program} stand_in/${program}.c)
  target_link_libraries(${program} PRIVATE skerry)
endforeach()
add_executable(card_checks card_test.cpp)
target_include_directories(card_checks PRIVATE ..)
target_compile_definitions(card_checks PRIVATE SKERRY_STAND_IN="${CMAKE_CURRENT_BINARY_DIR}"
                                               SKERRY_TOOL="$<TARGET_FILE:skerry_tool>")
target_link_libraries(card_checks PRIVATE skerry_test_main)
add_dependencies(card_checks user transforms determinants skerry_tool stand_in_nvrtc stand_in_cublas
                 stand_in_cufft stand_in_cusolver)
add_test(NAME card_checks COMMAND card_checks --gtest_brief=1)

# ThreadSanitizer needs its own operator new and mmap, and these cases run on one thread anyway.
if(NOT SKERRY_SANITIZE MATCHES thread)
  stand_in_program(fault_checks fault_test.cpp faults.cpp)
  target_link_libraries(fault_checks PRIVATE GTest::gtest_main)
  set_source_files_properties(faults.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()
