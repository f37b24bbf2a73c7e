/* The calls that take a communicator, with Fortran's handle for it. */
#include "skerry/mpi.h"

/* Outside MPI's lifetime a conversion may abort, where the library would report the mistake. */
static MPI_Comm converted(int32_t handle) {
  int has_begun = 0, has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  return has_begun && !has_ended ? MPI_Comm_f2c(handle) : MPI_COMM_NULL;
}

skr_status skerry_fortran_mpi_init(int32_t comm) { return skr_mpi_init(converted(comm)); }

skr_status skerry_fortran_mpi_split(int32_t comm, int32_t rank, const int64_t* shape,
                                    const int64_t* parts, const int64_t* halos,
                                    const int32_t* periodic, skr_mpi_split* split) {
  const skr_mpi_split_options options = {sizeof options, parts, halos, periodic, 1, 0};
  return skr_mpi_split_create(converted(comm), rank, shape, &options, split);
}

skr_status skerry_fortran_mpi_npy_shape(int32_t comm, const char* path, int32_t* rank,
                                        int64_t* shape) {
  return skr_mpi_npy_shape(converted(comm), path, rank, shape);
}
