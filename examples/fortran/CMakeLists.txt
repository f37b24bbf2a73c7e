foreach(compiler IN LISTS SKERRY_FORTRAN_COMPILERS)
  foreach(example heat shallow_water)
    skerry_fortran_program(${compiler}_${example}_example ${compiler} SOURCES ${example}.f90
                           FLAGS -O2)
  endforeach()
endforeach()
