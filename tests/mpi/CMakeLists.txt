find_package(MPI 3 COMPONENTS C REQUIRED QUIET)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mpi_tests ${sources})
target_include_directories(mpi_tests PRIVATE ..)
target_link_libraries(mpi_tests PRIVATE skerry_mpi skerry_test_process GTest::gmock)
target_compile_options(mpi_tests PRIVATE -O0)
skerry_precompile_headers(mpi_tests gmock/gmock.h skerry/mpi.hpp)

function(skerry_mpi_test name)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
                                ${name} ${ARGN})
  set_tests_properties(
    ${name} PROPERTIES TIMEOUT 600 PROCESSORS 2 ENVIRONMENT
                       "MPIEXEC=${MPIEXEC_EXECUTABLE};SKERRY_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache")
endfunction()

skerry_mpi_test(mpi_tests)

# Four cards for six ranks, from the stand-in driver.
add_test(NAME mpi_card_checks COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run
                                      ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} mpi_tests 6)
add_dependencies(mpi_tests stand_in_nvrtc)
set(stand_in $<TARGET_FILE_DIR:stand_in_nvrtc>)
set_property(TEST mpi_card_checks PROPERTY ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE} SKERRY_DEVICE=auto
             SKERRY_CACHE_DIR=${stand_in}/cache "STAND_IN_GPUS=90 90 90 90" GTEST_FILTER=Gpus.*)
set_tests_properties(mpi_card_checks PROPERTIES FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests"
                     ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:${stand_in})

if(TARGET mpi_heat_example)
  skerry_mpi_test(mpi_heat_example)
endif()
if(TARGET mpi_heat_fortran_example_program)
  skerry_mpi_test(mpi_heat_fortran_example 1 4)
endif()

add_library(mpi_world STATIC EXCLUDE_FROM_ALL world.c)
target_link_libraries(mpi_world PRIVATE skerry_mpi)
list(TRANSFORM MPI_C_LIBRARIES REPLACE "(.*)/[^/]*$" "-Wl,-rpath,\\1" OUTPUT_VARIABLE paths)
set(SKERRY_FORTRAN_LINK_FLAGS ${MPI_C_LIBRARIES} ${paths})
foreach(compiler gfortran flang)
  if(TARGET skerry_mpi_${compiler})
    skerry_fortran_program(mpi_${compiler}_tests ${compiler}
                           SOURCES ../fortran/checks.f90 fortran_tests.f90
                           FLAGS -O1 -I${PROJECT_BINARY_DIR}/fortran/mpi/${compiler}
                           LIBRARIES mpi_world skerry_mpi_${compiler} skerry_mpi)
    skerry_mpi_test(mpi_${compiler}_tests 1 6)
  endif()
endforeach()
