!> Arrays that are split over MPI ranks, for use beside `skerry`. See docs/mpi.md.
module skerry_mpi
  use skerry_mpi_filters, only: skr_mpi_box_filter, skr_mpi_convolve, skr_mpi_correlate, &
                                skr_mpi_filter, skr_mpi_gaussian_filter, skr_mpi_sobel_filter
  use skerry_mpi_moves, only: skr_mpi_begin_exchange, skr_mpi_end_exchange, skr_mpi_exchange, &
                              skr_mpi_gather, skr_mpi_load_npy, skr_mpi_npy_shape, &
                              skr_mpi_save_npy, skr_mpi_scatter, skr_mpi_ticket
  use skerry_mpi_reductions, only: skr_mpi_all, skr_mpi_any, skr_mpi_count, skr_mpi_maxval, &
                                   skr_mpi_mean, skr_mpi_minval, skr_mpi_product, skr_mpi_sum
  use skerry_mpi_splits, only: skr_mpi_agree, skr_mpi_allocate, skr_mpi_create_split, &
                               skr_mpi_fail, skr_mpi_init, skr_mpi_own, skr_mpi_release, &
                               skr_mpi_split
  implicit none(type, external)
  public
end module skerry_mpi
