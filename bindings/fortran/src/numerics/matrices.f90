!> Hands matrices to the C ABI's linear algebra and takes its results. Fortran's matrices are the
!> first two dimensions, which Skerry sees transposed, so each goes through a view that turns it.
module skerry_matrices
  use, intrinsic :: iso_c_binding, only: c_loc, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: int64
  use skerry_arrays, only: assign_result, give, give_computed, handle_of, rank_of, skr_array, &
                           type_of
  use skerry_c, only: c_array_share, c_array_transpose, triangle_lower, triangle_upper
  use skerry_holders, only: copy_of, release
  use skerry_operands, only: operand
  use skerry_outcomes, only: check, ok, outcome
  use skerry_types, only: numbers
  implicit none(type, external)
  private
  public :: matrix, give_matrix, triangle_of, result_handles, output, assign_output

  !> The handles that a call with several results gives.
  type :: result_handles
    integer(int64) :: made(4) = 0
  end type result_handles

contains

  !> A new handle with the last two axes exchanged, if there are two; 0 on failure.
  integer(int64) function turned(o, handle, rank) result(view)
    type(outcome), intent(inout) :: o
    integer(int64), intent(in) :: handle
    integer, intent(in) :: rank
    integer(int64), target :: axes(rank)
    integer :: i
    view = 0
    if (.not. ok(o)) return
    if (rank < 2) then
      call check(o, c_array_share(handle, view))
    else
      axes = [(i, i=0, rank - 3), rank - 1, rank - 2]
      call check(o, c_array_transpose(handle, rank, c_loc(axes), view))
    end if
  end function turned

  !> The handle of `array` as Skerry's matrices, which lasts as long as `view`.
  integer(int64) function matrix(o, name, array, view) result(handle)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    type(skr_array), intent(in) :: array
    type(skr_array), intent(inout) :: view
    handle = operand(o, name, array, numbers)
    handle = turned(o, handle, rank_of(array))
    call give(o, view, handle)
  end function matrix

  !> Makes `r` the expression for a result, whose handle it takes over. With `is_matrix` false, its
  !> own part is a vector or a scalar, which needs no turning.
  subroutine give_matrix(o, r, made, is_matrix)
    type(outcome), intent(inout) :: o
    type(skr_array), intent(inout) :: r
    integer(int64), intent(in) :: made
    logical, intent(in) :: is_matrix
    type(skr_array) :: found
    integer(int64) :: view, copy
    if (.not. is_matrix) then
      call give_computed(o, r, made)
      return
    end if
    call give(o, found, made)
    view = handle_of(o, found)
    view = turned(o, view, rank_of(found))
    copy = copy_of(o, view, type_of(found))
    call release(view)
    call give(o, r, copy)
  end subroutine give_matrix

  !> The upper one unless `lower` is true.
  pure integer function triangle_of(lower) result(triangle)
    logical, optional, intent(in) :: lower
    triangle = triangle_upper
    if (present(lower)) triangle = merge(triangle_lower, triangle_upper, lower)
  end function triangle_of

  !> Where a call should put result number `which`, or null if no `variable` wants it.
  type(c_ptr) function output(list, which, variable)
    type(result_handles), target, intent(in) :: list
    integer, intent(in) :: which
    type(skr_array), optional, intent(in) :: variable
    output = c_null_ptr
    if (present(variable)) output = c_loc(list%made(which))
  end function output

  subroutine assign_output(o, list, which, variable, is_matrix)
    type(outcome), intent(inout) :: o
    type(result_handles), intent(in) :: list
    integer, intent(in) :: which
    type(skr_array), optional, intent(inout) :: variable
    logical, intent(in) :: is_matrix
    type(skr_array) :: found
    if (.not. present(variable)) return
    call give_matrix(o, found, list%made(which), is_matrix)
    call assign_result(o, variable, found)
  end subroutine assign_output
end module skerry_matrices
