# CMake knows one Fortran compiler to a build tree, and Skerry builds with two, so these are custom
# commands. SKERRY_FORTRAN_COMPILERS lists those found, of "gfortran" and "flang", and
# SKERRY_BINDING_H_<compiler> is the path of each one's ISO_Fortran_binding.h.

find_program(SKERRY_GFORTRAN gfortran DOC "gfortran, version 12 or later")
find_program(SKERRY_FLANG flang-22 DOC "flang, version 22")
find_program(SKERRY_FYPP fypp DOC "fypp, which expands the Fortran module's templates")

set(found "")
if(SKERRY_GFORTRAN)
  execute_process(COMMAND ${SKERRY_GFORTRAN} -dumpversion OUTPUT_VARIABLE SKERRY_GFORTRAN_VERSION
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(SKERRY_GFORTRAN AND SKERRY_GFORTRAN_VERSION VERSION_GREATER_EQUAL 12)
  list(APPEND found gfortran)
  execute_process(COMMAND ${SKERRY_GFORTRAN} -print-file-name=include/ISO_Fortran_binding.h
                  OUTPUT_VARIABLE SKERRY_BINDING_H_gfortran OUTPUT_STRIP_TRAILING_WHITESPACE)
else()
  message(STATUS "Skipping the Fortran module for gfortran: it needs gfortran 12 or later")
endif()
if(SKERRY_FLANG)
  list(APPEND found flang)
  file(REAL_PATH ${SKERRY_FLANG} program)
  get_filename_component(SKERRY_BINDING_H_flang ${program}/../../include/flang/ISO_Fortran_binding.h
                         ABSOLUTE)
else()
  message(STATUS "Skipping the Fortran module for flang: it needs flang-22")
endif()
if(found AND NOT SKERRY_FYPP)
  message(STATUS "Skipping the Fortran module: it needs fypp")
  set(found "")
endif()
set(SKERRY_FORTRAN_COMPILERS "${found}" CACHE INTERNAL "")
