program tests
  use assignment_tests, only: test_assignment
  use bounds_tests, only: test_bounds
  use checks, only: finish
  use complex_tests, only: test_complex
  use convolution_tests, only: test_convolution
  use copy_tests, only: test_copies
  use creation_tests, only: test_creation
  use elemental_tests, only: test_elementals
  use fourier_tests, only: test_fourier
  use kernel_tests, only: test_kernels
  use lifetime_tests, only: test_lifetimes
  use linalg_tests, only: test_linalg
  use morphology_tests, only: test_morphology
  use npy_tests, only: test_npy
  use picking_tests, only: test_picking
  use program_tests, only: go_wrong, test_programs
  use record_tests, only: test_records
  use reduction_tests, only: test_reductions
  use region_tests, only: test_regions
  use resampling_tests, only: test_resampling
  use scalar_tests, only: test_scalars
  use shape_tests, only: test_shapes
  use statement_tests, only: test_statements
  use statistics_tests, only: test_statistics
  use stream_tests, only: test_streams
  implicit none(type, external)
  character(20) :: argument

  call get_command_argument(1, argument)
  if (argument == "--go-wrong") then
    call get_command_argument(2, argument)
    call go_wrong(argument)
    stop
  end if
  call test_assignment()
  call test_elementals()
  call test_complex()
  call test_shapes()
  call test_reductions()
  call test_statistics()
  call test_regions()
  call test_convolution()
  call test_morphology()
  call test_fourier()
  call test_linalg()
  call test_resampling()
  call test_lifetimes()
  call test_bounds()
  call test_copies()
  call test_records()
  call test_scalars()
  call test_picking()
  call test_creation()
  call test_statements()
  call test_streams()
  call test_kernels()
  call test_npy()
  call test_programs()
  call finish()
end program tests
