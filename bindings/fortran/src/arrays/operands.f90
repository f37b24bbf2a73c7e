!> Fortran's rules for the operands of an elementwise operation.
module skerry_operands
  use, intrinsic :: iso_fortran_env, only: int64
  use skerry_arrays, only: give, handle_of, rank_of, shape_of, skr_array, type_of
  use skerry_c, only: c_apply
  use skerry_outcomes, only: check, fail, ok, outcome, skr_error_index, skr_error_shape
  use skerry_text, only: text
  use skerry_types, only: promoted, require_in
  implicit none(type, external)
  private
  public :: operand, require_conforming, require_rank, require_dimension, axis_of, axis_or_first
  public :: apply, unary, binary

contains

  !> The handle of an array whose type must be in `family`.
  integer(int64) function operand(o, name, a, family) result(handle)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    type(skr_array), intent(in) :: a
    integer, intent(in) :: family
    handle = handle_of(o, a)
    call require_in(o, name, type_of(a), family)
  end function operand

  !> They must have one shape, unless either is a scalar: Fortran doesn't broadcast.
  pure subroutine require_conforming(o, name, a, b)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    type(skr_array), intent(in) :: a, b
    if (rank_of(a) == 0 .or. rank_of(b) == 0) return
    if (rank_of(a) == rank_of(b)) then
      if (all(shape_of(a) == shape_of(b))) return
    end if
    call fail(o, skr_error_shape, name//": shapes "//text(shape_of(a))//" and "// &
              text(shape_of(b))//" don't conform")
  end subroutine require_conforming

  pure subroutine require_rank(o, name, a, rank)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    type(skr_array), intent(in) :: a
    integer, intent(in) :: rank
    if (rank_of(a) == rank) return
    call fail(o, skr_error_shape, name//" takes rank "//text(rank)//", not shape "// &
              text(shape_of(a)))
  end subroutine require_rank

  pure subroutine require_dimension(o, name, rank, dim)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    integer, intent(in) :: rank, dim
    if (dim >= 1 .and. dim <= rank) return
    call fail(o, skr_error_index, name//": there is no dimension "//text(dim)//" in rank "// &
              text(rank))
  end subroutine require_dimension

  !> Skerry's axis for dimension `dim` of an array of that rank.
  integer(int64) function axis_of(o, name, rank, dim) result(axis)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    integer, intent(in) :: rank, dim
    axis = int(rank, int64) - dim
    call require_dimension(o, name, rank, dim)
  end function axis_of

  !> The same for an array's dimension `dim`, which is 1 by default.
  integer(int64) function axis_or_first(o, name, array, dim) result(axis)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    type(skr_array), intent(in) :: array
    integer, optional, intent(in) :: dim
    integer :: chosen
    chosen = 1
    if (present(dim)) chosen = dim
    axis = axis_of(o, name, rank_of(array), chosen)
  end function axis_or_first

  subroutine apply(o, r, op, handles, dtype)
    type(outcome), intent(inout) :: o
    type(skr_array), intent(inout) :: r
    integer, intent(in) :: op, dtype
    integer(int64), intent(in) :: handles(:)
    integer(int64) :: made
    made = 0
    if (ok(o)) call check(o, c_apply(op, size(handles), handles, dtype, made))
    call give(o, r, made)
  end subroutine apply

  subroutine unary(r, name, op, family, a)
    type(skr_array), intent(inout) :: r
    character(*), intent(in) :: name
    integer, intent(in) :: op, family
    type(skr_array), intent(in) :: a
    type(outcome) :: o
    integer(int64) :: handle
    handle = operand(o, name, a, family)
    call apply(o, r, op, [handle], type_of(a))
  end subroutine unary

  !> Works in `dtype`, or else in the type that Fortran gives the pair.
  subroutine binary(r, name, op, family, a, b, dtype)
    type(skr_array), intent(inout) :: r
    character(*), intent(in) :: name
    integer, intent(in) :: op, family
    type(skr_array), intent(in) :: a, b
    integer, optional, intent(in) :: dtype
    type(outcome) :: o
    integer(int64) :: handles(2)
    integer :: working
    handles(1) = operand(o, name, a, family)
    handles(2) = operand(o, name, b, family)
    call require_conforming(o, name, a, b)
    working = promoted(type_of(a), type_of(b))
    if (present(dtype)) working = dtype
    call apply(o, r, op, handles, working)
  end subroutine binary
end module skerry_operands
