add_executable(mpi_heat_example heat.cpp)
target_link_libraries(mpi_heat_example PRIVATE skerry_mpi)

# `use mpi_f08` needs the MPI's own wrapper of gfortran, which is beside that of the C compiler.
string(REGEX REPLACE "mpicc([^/]*)$" "mpifort\\1" wrapper "${MPI_C_COMPILER}")
if(TARGET skerry_mpi_gfortran AND wrapper MATCHES mpifort AND EXISTS ${wrapper})
  set(SKERRY_GFORTRAN ${CMAKE_COMMAND} -E env OMPI_FC=${SKERRY_GFORTRAN} MPICH_FC=${SKERRY_GFORTRAN}
                      ${wrapper})
  skerry_fortran_program(mpi_heat_fortran_example gfortran SOURCES heat.f90
                         FLAGS -O2 -I${PROJECT_BINARY_DIR}/fortran/mpi/gfortran
                         LIBRARIES skerry_mpi_gfortran skerry_mpi)
else()
  message(STATUS "Skipping the Fortran example for MPI: it needs gfortran and mpifort")
endif()
