/* MPI for the Fortran tests, since its own modules suit only one of the compilers. */
#include <mpi.h>
#include <stddef.h>

void world_start(int* comm, int* rank, int* ranks) {
  MPI_Init(NULL, NULL);
  *comm = MPI_Comm_c2f(MPI_COMM_WORLD);
  MPI_Comm_rank(MPI_COMM_WORLD, rank);
  MPI_Comm_size(MPI_COMM_WORLD, ranks);
}

void world_stop(void) { MPI_Finalize(); }
