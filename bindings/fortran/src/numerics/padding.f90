!> Extends an array beyond its edges, by the boundaries of convolution.
module skerry_padding
  use, intrinsic :: iso_fortran_env, only: int64
  use skerry_arrays, only: forward, give_computed, handle_of, rank_of, shape_of, skr_array, type_of
  use skerry_c, only: boundary_fill, c_pad
  use skerry_choices, only: boundaries, choice
  use skerry_natives, only: read_integers
  use skerry_operands, only: axis_of, require_rank
  use skerry_outcomes, only: check, fail, ok, outcome, skr_error_argument, skr_error_shape
  use skerry_scalars, only: any_value
  use skerry_text, only: text
  use skerry_transfers, only: reversed
  use skerry_types, only: require_convertible
  implicit none(type, external)
  private
  public :: pad

contains

  !> One width for each dimension, from a list of them, or from a scalar for all or only for `dim`.
  subroutine read_widths(o, given, dim, widths)
    type(outcome), intent(inout) :: o
    type(*), intent(in) :: given(..)
    integer, optional, intent(in) :: dim
    integer(int64), intent(out) :: widths(:)
    integer(int64), allocatable :: values(:)
    integer(int64) :: axis
    widths = 0
    call read_integers(o, "pad", given, values)
    if (present(dim)) axis = axis_of(o, "pad", size(widths), dim)
    if (.not. ok(o)) return
    if (any(values < 0)) then
      call fail(o, skr_error_argument, "pad: the width "//text(minval(values))//" is negative")
    else if (rank(given) == 0 .and. present(dim)) then
      widths(dim) = values(1)
    else if (rank(given) == 0) then
      widths = values(1)
    else if (present(dim)) then
      call fail(o, skr_error_argument, "pad: with dim, a width is a scalar, not "//text(values))
    else if (size(values) == size(widths)) then
      widths = values
    else
      call fail(o, skr_error_shape, "pad: the widths "//text(values)//" don't fit rank "// &
                text(size(widths)))
    end if
  end subroutine read_widths

  !> The library would name the dimension by its own axis.
  subroutine require_edges(o, extents, growing)
    type(outcome), intent(inout) :: o
    integer(int64), intent(in) :: extents(:)
    logical, intent(in) :: growing(:)
    integer :: d
    do d = 1, size(extents)
      if (extents(d) > 0 .or. .not. growing(d)) cycle
      call fail(o, skr_error_shape, "pad: dimension "//text(d)//" of shape "//text(extents)// &
                " is empty, so only a fill can pad it")
    end do
  end subroutine require_edges

  !> `after` is `before` unless it is given.
  function pad(array, before, after, dim, boundary, fill) result(r)
    type(skr_array), intent(in) :: array
    type(*), intent(in) :: before(..)
    type(*), optional, intent(in) :: after(..)
    integer, optional, intent(in) :: dim
    character(*), optional, intent(in) :: boundary
    class(*), optional, intent(in) :: fill
    type(skr_array) :: r
    type(skr_array) :: value
    type(outcome) :: o
    integer(int64) :: first(rank_of(array)), last(rank_of(array)), handle, filler, made
    integer :: rule
    handle = handle_of(o, array)
    call read_widths(o, before, dim, first)
    last = first
    if (present(after)) call read_widths(o, after, dim, last)
    rule = boundary_fill
    if (present(boundary)) rule = choice(o, "boundary", boundary, boundaries)
    if (rule /= boundary_fill) call require_edges(o, shape_of(array), first > 0 .or. last > 0)
    filler = 0
    if (present(fill)) then
      call forward(value, any_value("fill", fill))
      filler = handle_of(o, value)
      call require_rank(o, "fill", value, 0)
      call require_convertible(o, type_of(value), type_of(array))
    end if
    made = 0
    if (ok(o)) then
      call check(o, c_pad(handle, size(first), reversed(first), reversed(last), rule, filler, made))
    end if
    call give_computed(o, r, made)
  end function pad
end module skerry_padding
