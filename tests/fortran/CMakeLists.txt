file(GLOB suites CONFIGURE_DEPENDS *_tests.f90)
foreach(compiler IN LISTS SKERRY_FORTRAN_COMPILERS)
  # Optimised, since that is when a compiler takes liberties with temporaries.
  skerry_fortran_program(${compiler}_tests ${compiler} SOURCES checks.f90 ${suites} main.f90
                         FLAGS -O2)
  skerry_fortran_program(${compiler}_gaps ${compiler} SOURCES compiler_gaps.f90)
  add_test(NAME ${compiler}_tests COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${compiler}_tests)
  set_tests_properties(${compiler}_tests
                       PROPERTIES ENVIRONMENT SKERRY_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endforeach()
