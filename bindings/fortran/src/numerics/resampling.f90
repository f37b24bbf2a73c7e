!> Resizing, rotating, warping and sampling along the first dimensions, or along `dims`. Positions
!> count from 1, and an element's centre is at its subscripts.
module skerry_resampling
  use, intrinsic :: iso_c_binding, only: c_loc
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use skerry_arrays, only: from_native, give_computed, rank_of, shape_of, skr_array
  use skerry_c, only: boundary_fill, boundary_symmetric, c_affine_transform, c_map_coordinates, &
                      c_resample_options, c_resize, c_rotate, op_subtract
  use skerry_choices, only: boundaries, choice, interpolations
  use skerry_natives, only: read_real
  use skerry_operands, only: axis_of, binary, operand
  use skerry_outcomes, only: check, fail, ok, outcome, skr_error_argument, skr_error_shape
  use skerry_text, only: text
  use skerry_types, only: all_types, ordered, require_in
  implicit none(type, external)
  private
  public :: skr_resize_image, skr_rotate, skr_affine_transform, skr_map_coordinates

  !> What every call is given. Its options point at its axes.
  type :: request
    type(outcome) :: o
    type(c_resample_options) :: options
    integer(int64) :: image = 0, made = 0, axes(3) = 0, extents(3) = 0
    integer :: boundary = boundary_fill
    real(real64) :: fill = 0
  end type request

contains

  subroutine begin(q, name, image, count, dims, interpolation, boundary, fill, type)
    type(request), target, intent(inout) :: q
    character(*), intent(in) :: name
    type(skr_array), intent(in) :: image
    integer, intent(in) :: count
    integer, optional, intent(in) :: dims(:), type
    character(*), optional, intent(in) :: interpolation, boundary
    class(*), optional, intent(in) :: fill
    integer(int64) :: given(rank_of(image))
    integer :: i, chosen(3)
    q%image = operand(q%o, name, image, all_types)
    given = shape_of(image)
    chosen = [1, 2, 3]
    if (count < 1 .or. count > 3) then
      call fail(q%o, skr_error_argument, name//" works on 1, 2 or 3 dimensions, not "//text(count))
    else if (present(dims)) then
      call require_count(q, name, "dims", size(dims), count)
      if (ok(q%o)) chosen(:count) = dims
    end if
    do i = 1, merge(count, 0, ok(q%o))
      q%axes(i) = axis_of(q%o, name, rank_of(image), chosen(i))
      if (any(chosen(:i - 1) == chosen(i))) then
        call fail(q%o, skr_error_argument, name//" has dimension "//text(chosen(i))//" twice")
      end if
      if (ok(q%o)) q%extents(i) = given(chosen(i))
    end do
    q%options%axes = c_loc(q%axes)
    if (present(interpolation)) then
      q%options%interpolation = choice(q%o, "kind of interpolation", interpolation, interpolations)
    end if
    if (present(boundary)) q%boundary = choice(q%o, "boundary", boundary, boundaries)
    if (present(fill)) q%fill = read_real(q%o, "fill", fill)
    if (present(type)) then
      call require_in(q%o, name//"'s type", type, all_types)
      q%options%has_dtype = 1
      q%options%dtype = type
    end if
  end subroutine begin

  subroutine require_count(q, name, what, given, wanted)
    type(request), intent(inout) :: q
    character(*), intent(in) :: name, what
    integer, intent(in) :: given, wanted
    if (given == wanted) return
    call fail(q%o, skr_error_shape, name//" needs "//text(wanted)//" "//what//", not "//text(given))
  end subroutine require_count

  !> 1 unless the option is given as false.
  pure integer function unless_refused(option)
    logical, optional, intent(in) :: option
    unless_refused = 1
    if (present(option)) unless_refused = merge(1, 0, option)
  end function unless_refused

  function skr_resize_image(image, extents, dims, antialias, interpolation, boundary, fill, type) &
    result(r)
    type(skr_array), intent(in) :: image
    integer, intent(in) :: extents(:)
    integer, optional, intent(in) :: dims(:), type
    logical, optional, intent(in) :: antialias
    character(*), optional, intent(in) :: interpolation, boundary
    class(*), optional, intent(in) :: fill
    type(skr_array) :: r
    type(request), target :: q
    q%boundary = boundary_symmetric
    call begin(q, "skr_resize_image", image, size(extents), dims, interpolation, boundary, fill, &
               type)
    if (ok(q%o)) then
      call check(q%o, c_resize(q%image, size(extents), int(extents, int64), &
                               unless_refused(antialias), q%boundary, q%fill, q%options, q%made))
    end if
    call give_computed(q%o, r, q%made)
  end function skr_resize_image

  !> Anticlockwise, if the earlier dimension points down and the later to the right.
  function skr_rotate(image, degrees, dims, reshape, interpolation, boundary, fill, type) result(r)
    type(skr_array), intent(in) :: image
    class(*), intent(in) :: degrees
    integer, optional, intent(in) :: dims(:), type
    logical, optional, intent(in) :: reshape
    character(*), optional, intent(in) :: interpolation, boundary
    class(*), optional, intent(in) :: fill
    type(skr_array) :: r
    type(request), target :: q
    real(real64) :: angle
    call begin(q, "skr_rotate", image, 2, dims, interpolation, boundary, fill, type)
    ! The library sees the dimensions in the other order.
    angle = -read_real(q%o, "an angle", degrees)
    if (ok(q%o)) then
      call check(q%o, c_rotate(q%image, angle, unless_refused(reshape), q%boundary, q%fill, &
                               q%options, q%made))
    end if
    call give_computed(q%o, r, q%made)
  end function skr_rotate

  !> The result at subscripts p is the image at matmul(matrix, p) + offset.
  function skr_affine_transform(image, matrix, offset, extents, dims, interpolation, boundary, &
                                fill, type) result(r)
    type(skr_array), intent(in) :: image
    real(real64), intent(in) :: matrix(:, :)
    real(real64), optional, intent(in) :: offset(:)
    integer, optional, intent(in) :: extents(:), dims(:), type
    character(*), optional, intent(in) :: interpolation, boundary
    class(*), optional, intent(in) :: fill
    type(skr_array) :: r
    character(*), parameter :: name = "skr_affine_transform"
    type(request), target :: q
    real(real64) :: from_zero(size(matrix, 1))
    integer :: n
    n = size(matrix, 1)
    call begin(q, name, image, n, dims, interpolation, boundary, fill, type)
    call require_count(q, name, "columns in its matrix", size(matrix, 2), n)
    from_zero = sum(matrix, 2) - 1
    if (present(offset)) then
      call require_count(q, name, "offsets", size(offset), n)
      if (ok(q%o)) from_zero = from_zero + offset
    end if
    if (present(extents)) then
      call require_count(q, name, "extents", size(extents), n)
      if (ok(q%o)) q%extents(:n) = extents
    end if
    if (ok(q%o)) then
      call check(q%o, c_affine_transform(q%image, n, [transpose(matrix)], from_zero, q%extents, &
                                         q%boundary, q%fill, q%options, q%made))
    end if
    call give_computed(q%o, r, q%made)
  end function skr_affine_transform

  !> The last dimension of `coordinates` has a place for each of the image's that is sampled.
  function skr_map_coordinates(image, coordinates, dims, interpolation, boundary, fill, type) &
    result(r)
    type(skr_array), intent(in) :: image, coordinates
    integer, optional, intent(in) :: dims(:), type
    character(*), optional, intent(in) :: interpolation, boundary
    class(*), optional, intent(in) :: fill
    type(skr_array) :: r
    character(*), parameter :: name = "skr_map_coordinates"
    type(request), target :: q
    type(skr_array) :: from_zero
    integer(int64) :: given(0:rank_of(coordinates)), points
    points = operand(q%o, name, coordinates, ordered)
    given = [0_int64, shape_of(coordinates)]
    call begin(q, name, image, int(min(given(ubound(given, 1)), int(huge(0), int64))), dims, &
               interpolation, boundary, fill, type)
    if (ok(q%o)) then
      call binary(from_zero, name, op_subtract, ordered, coordinates, from_native(1))
      points = operand(q%o, name, from_zero, ordered)
    end if
    if (ok(q%o)) then
      call check(q%o, c_map_coordinates(q%image, points, q%boundary, q%fill, q%options, q%made))
    end if
    call give_computed(q%o, r, q%made)
  end function skr_map_coordinates
end module skerry_resampling
