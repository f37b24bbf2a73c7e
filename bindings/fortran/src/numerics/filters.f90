!> The Gaussian, box and Sobel filters, over dimensions 1 and 2 unless `dims` names others.
module skerry_filters
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use skerry_arrays, only: give_computed, rank_of, shape_of, skr_array
  use skerry_c, only: boundary_symmetric, c_box_filter_axes, c_gaussian_filter_axes, &
                      c_sobel_filter_axes
  use skerry_choices, only: boundaries, choice
  use skerry_natives, only: read_real
  use skerry_operands, only: axis_of, operand
  use skerry_outcomes, only: check, fail, ok, outcome, skr_error_argument, skr_error_index, &
                             skr_error_shape
  use skerry_text, only: text
  use skerry_types, only: no_type, numbers, require_in
  implicit none(type, external)
  private
  public :: gaussian_filter, box_filter, sobel_filter, filtering, begin_filter, count_of

  interface gaussian_filter
    module procedure gaussian_of_one, gaussian_of_each
  end interface gaussian_filter

  interface box_filter
    module procedure box_of_two, box_of_each
  end interface box_filter

  !> What all three pass on.
  type :: filtering
    integer(int64) :: pixels = 0
    integer(int64), allocatable :: axes(:)
    integer :: boundary = boundary_symmetric
    real(real64) :: fill = 0
    integer :: dtype = no_type
  end type filtering

contains

  !> Without `dims`, it is over the first `count` dimensions.
  subroutine begin_filter(o, f, name, image, count, boundary, fill, dims, type)
    type(outcome), intent(inout) :: o
    type(filtering), intent(out) :: f
    character(*), intent(in) :: name
    type(skr_array), intent(in) :: image
    integer, intent(in) :: count
    character(*), optional, intent(in) :: boundary
    class(*), optional, intent(in) :: fill
    integer, optional, intent(in) :: dims(:), type
    integer :: i
    f%pixels = operand(o, name, image, numbers)
    if (present(boundary)) f%boundary = choice(o, "boundary", boundary, boundaries)
    if (present(fill)) f%fill = read_real(o, "fill", fill)
    if (present(type)) then
      call require_in(o, name//"'s type", type, numbers)
      f%dtype = type
    end if
    allocate (f%axes(count))
    if (.not. present(dims)) then
      if (rank_of(image) < count) then
        call fail(o, skr_error_shape, name//" needs an image of rank "//text(count)// &
                  " or more, not shape "//text(shape_of(image)))
      end if
      f%axes(:) = [(-i, i=1, count)]
    else if (size(dims) == count) then
      do i = 1, count
        f%axes(i) = axis_of(o, name, rank_of(image), dims(i))
      end do
    else
      call fail(o, skr_error_argument, name//" has "//text(count)//" sizes for "// &
                text(size(dims))//" dimensions")
    end if
  end subroutine begin_filter

  pure integer function count_of(dims)
    integer, optional, intent(in) :: dims(:)
    count_of = 2
    if (present(dims)) count_of = size(dims)
  end function count_of

  subroutine blur(o, r, image, sigmas, radius, boundary, fill, dims, type)
    type(outcome), intent(inout) :: o
    type(skr_array), intent(inout) :: r
    type(skr_array), intent(in) :: image
    real(real64), intent(in) :: sigmas(:)
    integer, optional, intent(in) :: radius, dims(:), type
    character(*), optional, intent(in) :: boundary
    class(*), optional, intent(in) :: fill
    type(filtering) :: f
    integer(int64) :: radii(size(sigmas)), made
    call begin_filter(o, f, "gaussian_filter", image, size(sigmas), boundary, fill, dims, type)
    radii = -1
    if (present(radius)) then
      if (radius < 0) call fail(o, skr_error_argument, "the radius "//text(radius)//" is negative")
      radii = radius
    end if
    made = 0
    if (ok(o)) call check(o, c_gaussian_filter_axes(f%pixels, size(f%axes), f%axes, sigmas, radii, &
                                                    f%boundary, f%fill, f%dtype, made))
    call give_computed(o, r, made)
  end subroutine blur

  function gaussian_of_one(image, sigma, radius, boundary, fill, dims, type) result(r)
    type(skr_array), intent(in) :: image
    class(*), intent(in) :: sigma
    integer, optional, intent(in) :: radius, dims(:), type
    character(*), optional, intent(in) :: boundary
    class(*), optional, intent(in) :: fill
    type(skr_array) :: r
    type(outcome) :: o
    real(real64) :: width
    width = read_real(o, "sigma", sigma)
    call blur(o, r, image, spread(width, 1, count_of(dims)), radius, boundary, fill, dims, type)
  end function gaussian_of_one

  function gaussian_of_each(image, sigma, radius, boundary, fill, dims, type) result(r)
    type(skr_array), intent(in) :: image
    class(*), intent(in) :: sigma(:)
    integer, optional, intent(in) :: radius, dims(:), type
    character(*), optional, intent(in) :: boundary
    class(*), optional, intent(in) :: fill
    type(skr_array) :: r
    type(outcome) :: o
    real(real64) :: widths(size(sigma))
    integer :: i
    do i = 1, size(sigma)
      widths(i) = read_real(o, "sigma", sigma(i))
    end do
    call blur(o, r, image, widths, radius, boundary, fill, dims, type)
  end function gaussian_of_each

  subroutine average(r, image, sides, boundary, fill, dims, type)
    type(skr_array), intent(inout) :: r
    type(skr_array), intent(in) :: image
    integer, intent(in) :: sides(:)
    character(*), optional, intent(in) :: boundary
    class(*), optional, intent(in) :: fill
    integer, optional, intent(in) :: dims(:), type
    type(outcome) :: o
    type(filtering) :: f
    integer(int64) :: made
    call begin_filter(o, f, "box_filter", image, size(sides), boundary, fill, dims, type)
    made = 0
    if (ok(o)) call check(o, c_box_filter_axes(f%pixels, size(f%axes), f%axes, int(sides, int64), &
                                               f%boundary, f%fill, f%dtype, made))
    call give_computed(o, r, made)
  end subroutine average

  function box_of_two(image, rows, columns, boundary, fill, dims, type) result(r)
    type(skr_array), intent(in) :: image
    integer, intent(in) :: rows
    integer, optional, intent(in) :: columns, dims(:), type
    character(*), optional, intent(in) :: boundary
    class(*), optional, intent(in) :: fill
    type(skr_array) :: r
    if (present(columns)) then
      call average(r, image, [rows, columns], boundary, fill, dims, type)
    else
      call average(r, image, spread(rows, 1, count_of(dims)), boundary, fill, dims, type)
    end if
  end function box_of_two

  function box_of_each(image, sides, boundary, fill, dims, type) result(r)
    type(skr_array), intent(in) :: image
    integer, intent(in) :: sides(:)
    character(*), optional, intent(in) :: boundary
    class(*), optional, intent(in) :: fill
    integer, optional, intent(in) :: dims(:), type
    type(skr_array) :: r
    call average(r, image, sides, boundary, fill, dims, type)
  end function box_of_each

  function sobel_filter(image, dim, boundary, fill, dims, type) result(r)
    type(skr_array), intent(in) :: image
    integer, intent(in) :: dim
    character(*), optional, intent(in) :: boundary
    class(*), optional, intent(in) :: fill
    integer, optional, intent(in) :: dims(:), type
    type(skr_array) :: r
    type(outcome) :: o
    type(filtering) :: f
    integer(int64) :: made
    call begin_filter(o, f, "sobel_filter", image, count_of(dims), boundary, fill, dims, type)
    if (.not. present(dims)) then
      if (dim /= 1 .and. dim /= 2) then
        call fail(o, skr_error_index, "sobel_filter takes dimension 1 or 2, not "//text(dim))
      end if
    else if (all(dims /= dim)) then
      call fail(o, skr_error_index, "sobel_filter takes one of its dims, not "//text(dim))
    end if
    made = 0
    if (ok(o)) call check(o, c_sobel_filter_axes(f%pixels, size(f%axes), f%axes, -int(dim, int64), &
                                                 f%boundary, f%fill, f%dtype, made))
    call give_computed(o, r, made)
  end function sobel_filter
end module skerry_filters
