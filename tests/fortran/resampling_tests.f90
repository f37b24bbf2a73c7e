module resampling_tests
  use, intrinsic :: iso_fortran_env, only: real64
  use checks, only: expect, pattern, refused, run, same
  use skerry
  implicit none(type, external)
  private
  public :: test_resampling

contains

  subroutine test_resampling()
    call run("a resize works on the first dimensions unless told", resizes)
    call run("a rotation is anticlockwise with dimension 1 pointing down", rotations)
    call run("warps and samples count positions from 1", positions)
    call run("bad resamplings are named", refusals)
  end subroutine test_resampling

  subroutine resizes()
    type(skr_array) :: x
    real(real64) :: native(6, 4)
    native = pattern(6, 4)
    x = native
    call same(skr_resize_image(x, [3], antialias=.false., interpolation="linear"), &
              (native(1::2, :) + native(2::2, :))/2, skr_real64, 1d-13)
    call same(skr_resize_image(x, [8, 6], [2, 1], interpolation="nearest"), &
              native(:, [1, 1, 2, 2, 3, 3, 4, 4]))
    call skr_deallocate(x)
    x = [0, 10]
    call same(skr_resize_image(x, [4], interpolation="linear"), [0d0, 3d0, 8d0, 10d0], skr_int32)
    call same(skr_resize_image(x, [4], interpolation="linear", boundary="fill", fill=2, &
                               type=skr_real32), [0.5d0, 2.5d0, 7.5d0, 8d0], skr_real32)
  end subroutine resizes

  subroutine rotations()
    type(skr_array) :: x
    real(real64) :: native(6, 4)
    native = pattern(6, 4)
    x = native
    call same(skr_rotate(x, 90), transpose(native(:, 4:1:-1)), skr_real64, 1d-12)
    call expect(all(shape(skr_rotate(x, 30.0, reshape=.false.)) == [6, 4]), "it keeps its shape")
  end subroutine rotations

  subroutine positions()
    type(skr_array) :: x, points
    real(real64) :: native(6, 4)
    integer :: i, j
    native = pattern(6, 4)
    x = native
    call same(skr_affine_transform(x, reshape([2d0, 0d0, 1d0, 1d0], [2, 2]), [-1d0, 1d0], [2, 3]), &
              reshape([((native(2*i + j - 1, j + 1), i=1, 2), j=1, 3)], [2, 3]), skr_real64, 1d-12)
    points = reshape([1d0, 5.5d0, 0.5d0, 1d0, 4d0, 2d0], [3, 2])
    call same(skr_map_coordinates(x, points, interpolation="linear", fill=-7), &
              [native(1, 1), sum(native(5:6, 4))/2, -7d0], skr_real64, 1d-13)
  end subroutine positions

  subroutine refusals()
    type(skr_array) :: x
    x = pattern(6, 4)
    call refused(skr_rotate(x, 5, [1, 3]), skr_error_index, "no dimension 3")
    call refused(skr_rotate(x, 5, [2, 2]), skr_error_argument, "dimension 2 twice")
    call refused(skr_rotate(x, 5, interpolation="sinc"), skr_error_argument, "'sinc'")
    call refused(skr_resize_image(x, [2, 2], [1]), skr_error_shape, "needs 2 dims")
    call refused(skr_affine_transform(x, pattern(2, 3)), skr_error_shape, "2 columns")
    call refused(skr_map_coordinates(x, x), skr_error_argument, "not 4")
  end subroutine refusals
end module resampling_tests
