!> GPU arrays for Fortran. This is the only module that programs may use; docs/fortran.md describes
!> it.
module skerry
  use skerry_allocation, only: skr_allocate, skr_deallocate, skr_wrap
  use skerry_arrays, only: move_alloc
  use skerry_conversions, only: ceiling, cmplx, dble, floor, int, nint, real
  use skerry_convolution, only: convolve2d, convolve2d_separable, correlate2d, &
                                correlate2d_separable, skr_convolve, skr_correlate
  use skerry_creation, only: random_number, skr_eye, skr_linspace, skr_sequence
  use skerry_elementals, only: abs, acos, acosh, aimag, aint, anint, asin, asinh, atan, atan2, &
                               atanh, conjg, cos, cosh, dim, erf, erfc, exp, hypot, iand, ieor, &
                               ior, isnan, log, log10, max, merge, min, mod, modulo, not, shifta, &
                               shiftl, sign, sin, sinh, skr_angle, skr_cbrt, skr_exp10, skr_exp2, &
                               skr_expm1, skr_isfinite, skr_isinf, skr_log1p, skr_log2, skr_rint, &
                               skr_signbit, sqrt, tan, tanh
  use skerry_factorizations, only: skr_eig, skr_eigh, skr_lstsq, skr_lu, skr_qr, skr_slogdet, &
                                   skr_svd
  use skerry_filters, only: box_filter, gaussian_filter, sobel_filter
  use skerry_fourier, only: skr_fft, skr_fft2, skr_fftfreq, skr_fftn, skr_fftshift, skr_ifft, &
                            skr_ifft2, skr_ifftn, skr_ifftshift, skr_irfft, skr_irfft2, &
                            skr_irfftn, skr_rfft, skr_rfft2, skr_rfftfreq, skr_rfftn, skr_windows
  use skerry_inquiries, only: allocated, lbound, shape, size, skr_device, skr_size, skr_type, &
                              ubound
  use skerry_launches, only: skr_find_kernel, skr_kernel, skr_launch, skr_read_only, skr_release
  use skerry_locations, only: findloc, maxloc, minloc
  use skerry_masks, only: skr_assign_where, unpack
  use skerry_modules, only: skr_bind, skr_compile, skr_load, skr_module, skr_read_variable, &
                            skr_release, skr_resize, skr_unbind, skr_write_variable
  use skerry_morphology, only: skr_closing, skr_dilate, skr_erode, skr_maximum_filter, &
                               skr_median_filter, skr_minimum_filter, skr_opening, &
                               skr_percentile_filter
  use skerry_npy, only: skr_load_npy, skr_save_npy
  use skerry_operators, only: operator(+), operator(-), operator(*), operator(/), operator(**), &
                              operator(==), operator(/=), operator(<), operator(<=), operator(>), &
                              operator(>=), operator(.and.), operator(.or.), operator(.not.), &
                              operator(.eqv.), operator(.neqv.)
  use skerry_outcomes, only: skr_error_argument, skr_error_compile, skr_error_device, &
                             skr_error_device_lost, skr_error_file, skr_error_handle, &
                             skr_error_index, skr_error_internal, skr_error_linalg, &
                             skr_error_no_device, skr_error_not_supported, skr_error_null_pointer, &
                             skr_error_out_of_memory, skr_error_shape, skr_error_type, &
                             skr_error_unknown_pointer
  use skerry_padding, only: pad
  use skerry_ranks, only: skr_argsort, skr_median, skr_percentile, skr_searchsorted, skr_sort, &
                          skr_unique
  use skerry_rearrangements, only: cshift, eoshift, pack, reshape, roll, skr_concatenate, &
                                   skr_diagonal, spread, transpose
  use skerry_reductions, only: all, any, count, dot_product, matmul, maxval, minval, norm2, &
                               product, skr_mean, skr_stddev, skr_variance, sum
  use skerry_regions, only: skr_distance_transform, skr_fill_holes, skr_label, skr_label_area, &
                            skr_label_bounds, skr_label_centroid, skr_label_maxval, &
                            skr_label_mean, skr_label_minval, skr_label_sum
  use skerry_repetitions, only: skr_cummax, skr_cummin, skr_cumprod, skr_cumsum, skr_diff, &
                                skr_repeat, skr_tile
  use skerry_resampling, only: skr_affine_transform, skr_map_coordinates, skr_resize_image, &
                               skr_rotate
  use skerry_runtime, only: skr_finish_tuning, skr_get_stats, skr_set, skr_stats
  use skerry_scalars, only: skr_array, skr_assign
  use skerry_sections, only: section, skr_assign_section
  use skerry_solvers, only: skr_cho_solve, skr_cholesky, skr_det, skr_inv, skr_matrix_rank, &
                            skr_norm, skr_pinv, skr_solve, skr_solve_triangular
  use skerry_streams, only: skr_create_stream, skr_native_stream, skr_release, skr_set_stream, &
                            skr_stream, skr_synchronize, skr_use_stream, skr_wrap_stream
  use skerry_subscripts, only: skr_gather, skr_scatter, skr_scatter_add
  use skerry_tallies, only: skr_bincount, skr_histogram, skr_histogram_by_edges
  use skerry_types, only: skr_complex32, skr_complex64, skr_int16, skr_int32, skr_int64, skr_int8, &
                          skr_logical, skr_real32, skr_real64
  implicit none(type, external)
  public
end module skerry
