#include <skerry/mpi.h>
#include <stdio.h>

int main(void) {
  const double values[] = {-8, 32};
  const int64_t shape[] = {2};
  skr_mpi_split split;
  skr_array block, sum, largest;
  double found[2];
  MPI_Init(NULL, NULL);
  if (skr_mpi_split_create(MPI_COMM_SELF, 1, shape, NULL, &split) ||
      skr_array_upload(SKR_F64, 1, shape, values, SKR_DEVICE_DEFAULT, &block) ||
      skr_mpi_reduce(split, SKR_REDUCE_SUM, block, SKR_F64, 0, &sum) ||
      skr_mpi_reduce(split, SKR_REDUCE_MAX, block, SKR_F64, 0, &largest) ||
      skr_array_download(sum, &found[0], sizeof *found) ||
      skr_array_download(largest, &found[1], sizeof *found)) {
    fprintf(stderr, "%s%s\n", skr_mpi_last_error(), skr_last_error());
    return 1;
  }
  printf("%g %g\n", found[0], found[1]);
  return MPI_Finalize();
}
