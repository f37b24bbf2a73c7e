# CMake knows one Fortran compiler to a build tree, and Skerry builds with two, so these are custom
# commands. SKERRY_FORTRAN_COMPILERS lists those found, of "gfortran" and "flang".

find_program(SKERRY_GFORTRAN gfortran DOC "gfortran, version 12 or later")
find_program(SKERRY_FLANG flang-22 DOC "flang, version 22")

set(found "")
if(SKERRY_GFORTRAN)
  execute_process(COMMAND ${SKERRY_GFORTRAN} -dumpversion OUTPUT_VARIABLE version
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(SKERRY_GFORTRAN AND version VERSION_GREATER_EQUAL 12)
  list(APPEND found gfortran)
else()
  message(STATUS "Skipping the Fortran module for gfortran: it needs gfortran 12 or later")
endif()
if(SKERRY_FLANG)
  list(APPEND found flang)
else()
  message(STATUS "Skipping the Fortran module for flang: it needs flang-22")
endif()
set(SKERRY_FORTRAN_COMPILERS "${found}" CACHE INTERNAL "")
