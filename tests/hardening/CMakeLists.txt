add_library(hardening_support OBJECT caller.cpp workloads.cpp ../clients/process.cpp ../support/checks.cpp)
target_include_directories(hardening_support PUBLIC ..)
target_link_libraries(hardening_support PUBLIC skerry GTest::gtest ${CMAKE_DL_LIBS})
target_compile_options(hardening_support PUBLIC -O0)

# On whichever device SKERRY_DEVICE names.
add_executable(hardening_tests call_sequence_test.cpp mixed_load_test.cpp random_arguments.cpp
                               random_calls.cpp random_program.cpp)
target_link_libraries(hardening_tests PRIVATE hardening_support)
add_test(NAME hardening_tests COMMAND hardening_tests --gtest_brief=1)
set_tests_properties(hardening_tests PROPERTIES ENVIRONMENT SKERRY_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
