module convolution_tests
  use, intrinsic :: iso_fortran_env, only: real64
  use checks, only: pattern, refused, run, same
  use skerry
  implicit none(type, external)
  private
  public :: test_convolution

  real(real64), parameter :: near = 1e-11_real64

contains

  subroutine test_convolution()
    call run("a mask lies as it is indexed, in every mode", modes)
    call run("every boundary, and a batch", boundaries)
    call run("separable masks and filters follow the dimensions", filters)
    call run("masks and filters take any dimensions", any_dimensions)
    call run("a bad convolution is named in Fortran's terms", bad_convolutions)
  end subroutine test_convolution

  !> The index that stands for `i` along `n` elements, or 0 for the fill.
  pure integer function inside(i, n, boundary)
    integer, intent(in) :: i, n
    character(*), intent(in) :: boundary
    inside = i
    if (i >= 1 .and. i <= n) return
    select case (boundary)
    case ("wrap")
      inside = modulo(i - 1, n) + 1
    case ("symmetric")
      inside = merge(1 - i, 2*n + 1 - i, i < 1)
    case ("nearest")
      inside = merge(1, n, i < 1)
    case ("mirror")
      inside = merge(2 - i, 2*n - i, i < 1)
    case default
      inside = 0
    end select
  end function inside

  !> Element (i, j) is the sum of mask(p, q)*image(i + p - 1 - before(1), j + q - 1 - before(2)).
  pure function slid(image, mask, extents, before, boundary, fill) result(out)
    real(real64), intent(in) :: image(:, :), mask(:, :)
    integer, intent(in) :: extents(2), before(2), fill
    character(*), intent(in) :: boundary
    real(real64) :: out(extents(1), extents(2)), padded(0:size(image, 1), 0:size(image, 2))
    integer :: i, j, p, q
    padded = fill
    padded(1:, 1:) = image
    out = 0
    do q = 1, size(mask, 2)
      do p = 1, size(mask, 1)
        do concurrent(i=1:extents(1), j=1:extents(2))
          out(i, j) = out(i, j) + mask(p, q)* &
                      padded(inside(i + p - 1 - before(1), size(image, 1), boundary), &
                             inside(j + q - 1 - before(2), size(image, 2), boundary))
        end do
      end do
    end do
  end function slid

  subroutine modes()
    type(skr_array) :: a
    real(real64) :: x(9, 7), k(4, 3), flipped(4, 3)
    x = pattern(9, 7)
    k = pattern(4, 3)
    flipped = k(4:1:-1, 3:1:-1)
    a = x
    call same(correlate2d(a, k), slid(x, k, [12, 9], [3, 2], "fill", 0))
    call same(correlate2d(a, k, "same"), slid(x, k, [9, 7], [1, 1], "fill", 0))
    call same(correlate2d(a, skr_array(k), "VALID "), slid(x, k, [6, 5], [0, 0], "fill", 0))
    call same(convolve2d(a, k), slid(x, flipped, [12, 9], [3, 2], "fill", 0))
    call same(convolve2d(a, k, "same"), slid(x, flipped, [9, 7], [2, 1], "fill", 0))
    call same(convolve2d(int(a), int(k), "valid"), slid(x, flipped, [6, 5], [0, 0], "fill", 0), &
              skr_int64)
    call same(correlate2d(a, k, method="fft"), slid(x, k, [12, 9], [3, 2], "fill", 0), &
              tolerance=near)
  end subroutine modes

  subroutine boundaries()
    character(*), parameter :: names(*) = [character(9) :: "fill", "wrap", "symmetric", "nearest", &
                                           "mirror"]
    real(real64) :: x(6, 7, 2), wanted(6, 7, 2), k(3, 5)
    integer :: i, layer
    x = reshape(pattern(6, 14), shape(x))
    k = pattern(3, 5)
    do i = 1, size(names)
      do layer = 1, 2
        wanted(:, :, layer) = slid(x(:, :, layer), k, [6, 7], [1, 2], names(i), 4)
      end do
      call same(correlate2d(skr_array(x), k, "same", names(i), fill=4), wanted)
    end do
  end subroutine boundaries

  pure function outer(column, row) result(mask)
    real(real64), intent(in) :: column(:), row(:)
    real(real64) :: mask(size(column), size(row))
    mask = spread(column, 2, size(row))*spread(row, 1, size(column))
  end function outer

  subroutine filters()
    real(real64), parameter :: slope(*) = [-1, 0, 1], smooth(*) = [1, 2, 1], pair(*) = [3, 5]
    type(skr_array) :: a
    real(real64) :: x(9, 7), bell(5), box(3, 5)
    x = pattern(9, 7)
    a = x
    call same(correlate2d_separable(a, skr_array(slope), skr_array(pair), "valid"), &
              slid(x, outer(slope, pair), [7, 6], [0, 0], "fill", 0))
    call same(convolve2d_separable(a, skr_array(slope), skr_array(pair), fill=2.0), &
              slid(x, outer(-slope, pair(2:1:-1)), [11, 8], [2, 1], "fill", 2))
    call same(sobel_filter(a, 1), slid(x, outer(slope, smooth), [9, 7], [1, 1], "symmetric", 0))
    call same(sobel_filter(a, 2, "wrap"), slid(x, outer(smooth, slope), [9, 7], [1, 1], "wrap", 0))
    box = 1/15.0_real64
    call same(box_filter(a, 3, 5), slid(x, box, [9, 7], [1, 2], "symmetric", 0), tolerance=near)
    bell = exp(-[4, 1, 0, 1, 4]/4.5_real64)
    bell = bell/sum(bell)
    call same(gaussian_filter(a, 1.5, radius=2), &
              slid(x, outer(bell, bell), [9, 7], [2, 2], "symmetric", 0), tolerance=near)
  end subroutine filters

  subroutine any_dimensions()
    type(skr_array) :: a, colours
    real(real64) :: x(9, 7), k(4, 3), before(9, 7), after(9, 7)
    x = pattern(9, 7)
    k = pattern(4, 3)
    a = x
    after = x(:, [2, 3, 4, 5, 6, 7, 1])
    before = x(:, [7, 1, 2, 3, 4, 5, 6])
    call same(skr_correlate(a, k, "same"), slid(x, k, [9, 7], [2, 1], "fill", 0))
    call same(skr_correlate(a, transpose(k), dims=[2, 1]), slid(x, k, [12, 9], [3, 2], "fill", 0))
    call same(skr_convolve(a, [1d0, 10d0], "valid"), x(2:, :) + 10*x(:8, :))
    call same(skr_correlate(a, [0d0, 1d0, 2d0], "same", "wrap", dims=[2]), x + 2*after)
    call same(sobel_filter(a, 2, "wrap", dims=[2]), after - before)
    colours = spread(x, 1, 2)
    call same(box_filter(colours, [2, 1], "wrap", dims=[3, 2]), spread(x + before, 1, 2)/2)
    call same(gaussian_filter(a + 1000, [0, 2], type=skr_int8), 0*x + 127, skr_int8)
    call refused(skr_correlate(a, k, dims=[1]), skr_error_argument, "1 dims for a mask of rank 2")
    call refused(box_filter(a, 3, dims=[1, 3]), skr_error_index, "no dimension 3")
  end subroutine any_dimensions

  subroutine bad_convolutions()
    type(skr_array) :: a
    a = pattern(3, 8)
    call refused(correlate2d(a, pattern(4, 2), "valid"), skr_error_shape, &
                 "the mask, of shape (4,2), doesn't fit the image, of shape (3,8)")
    call refused(correlate2d(a, [1.0]), skr_error_shape, "a mask of rank 2, not shape (1)")
    call refused(convolve2d(a, a, "smae"), skr_error_argument, &
                 "'smae' isn't a mode; there are: full, same, valid")
    call refused(convolve2d(a, a, fill="0"), skr_error_type, "fill takes an integer or a real")
    call refused(sobel_filter(a, 3), skr_error_index, "dimension 1 or 2, not 3")
    call refused(gaussian_filter(a, 1, -1), skr_error_argument, "the radius -1 is negative")
  end subroutine bad_convolutions
end module convolution_tests
