! A fused expression and a convolution. It prints "24 32".
program job
  use, intrinsic :: iso_fortran_env, only: real32
  use skerry, only: skr_array, operator(+), sqrt, correlate2d
  implicit none(type, external)
  type(skr_array) :: image
  real(real32) :: ones(2, 2), sums(2, 1)

  ones = 1
  image = reshape([real(real32) :: 2, 8, 18, 32, 50, 72], [3, 2])
  sums = correlate2d(sqrt(image + image), ones, mode="valid")
  print "(i0, 1x, i0)", nint(sums)
end program job
