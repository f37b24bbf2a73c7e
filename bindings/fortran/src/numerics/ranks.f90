!> What follows from the order of an array's elements. Positions count from 1.
module skerry_ranks
  use, intrinsic :: iso_c_binding, only: c_loc, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use skerry_arrays, only: assign_result, forward, from_native, give, give_computed, handle_of, &
                           rank_of, shape_of, skr_array, type_of
  use skerry_c, only: c_median, c_percentile, c_rank_options, c_search_sorted, c_sort, &
                      c_sort_indices, c_unique, nan_skipped, side_left
  use skerry_choices, only: choice, sides
  use skerry_operands, only: axis_of, axis_or_first, operand, require_rank
  use skerry_operators, only: operator(+)
  use skerry_outcomes, only: check, fail, ok, outcome, report, skr_error_shape
  use skerry_rearrangements, only: reshape
  use skerry_text, only: text
  use skerry_types, only: is_in, ordered, reals, skr_real64
  implicit none(type, external)
  private
  public :: skr_sort, skr_argsort, skr_median, skr_percentile, skr_unique, skr_searchsorted

contains

  function skr_sort(array, dim) result(r)
    type(skr_array), intent(in) :: array
    integer, optional, intent(in) :: dim
    type(skr_array) :: r
    type(outcome) :: o
    integer(int64) :: handle, axis, made
    handle = operand(o, "skr_sort", array, ordered)
    axis = axis_or_first(o, "skr_sort", array, dim)
    made = 0
    if (ok(o)) call check(o, c_sort(handle, axis, made))
    call give_computed(o, r, made)
  end function skr_sort

  function skr_argsort(array, dim) result(r)
    type(skr_array), intent(in) :: array
    integer, optional, intent(in) :: dim
    type(skr_array) :: r
    type(skr_array) :: found
    type(outcome) :: o
    integer(int64) :: handle, axis, made
    handle = operand(o, "skr_argsort", array, ordered)
    axis = axis_or_first(o, "skr_argsort", array, dim)
    made = 0
    if (ok(o)) call check(o, c_sort_indices(handle, axis, made))
    call give(o, found, made)
    call forward(r, found + 1)
  end function skr_argsort

  !> The options point to `axis`.
  subroutine read_options(o, name, array, dim, skip_nan, axis, options)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    type(skr_array), intent(in) :: array
    integer, optional, intent(in) :: dim
    logical, optional, intent(in) :: skip_nan
    integer(int64), target, intent(out) :: axis
    type(c_rank_options), intent(out) :: options
    axis = 0
    if (present(dim)) then
      axis = axis_of(o, name, rank_of(array), dim)
      options%axes = c_loc(axis)
      options%axis_count = 1
    end if
    if (.not. present(skip_nan)) return
    if (skip_nan) options%nan = nan_skipped
  end subroutine read_options

  pure integer function real_type(array)
    type(skr_array), intent(in) :: array
    real_type = merge(type_of(array), skr_real64, is_in(type_of(array), reals))
  end function real_type

  function skr_median(array, dim, skip_nan) result(r)
    type(skr_array), intent(in) :: array
    integer, optional, intent(in) :: dim
    logical, optional, intent(in) :: skip_nan
    type(skr_array) :: r
    type(outcome) :: o
    type(c_rank_options) :: options
    integer(int64), target :: axis
    integer(int64) :: handle, made
    handle = operand(o, "skr_median", array, ordered)
    call read_options(o, "skr_median", array, dim, skip_nan, axis, options)
    made = 0
    if (ok(o)) call check(o, c_median(handle, real_type(array), options, made))
    call give_computed(o, r, made)
  end function skr_median

  !> A list of percents adds a last dimension.
  function skr_percentile(array, percent, dim, skip_nan) result(r)
    type(skr_array), intent(in) :: array
    type(*), target, intent(in) :: percent(..)
    integer, optional, intent(in) :: dim
    logical, optional, intent(in) :: skip_nan
    type(skr_array) :: r
    type(skr_array) :: given, found
    type(outcome) :: o
    type(c_rank_options) :: options
    real(real64), allocatable :: percents(:)
    integer(int64), allocatable :: extents(:)
    integer(int64), target :: axis
    integer(int64) :: handle, made
    call forward(given, from_native(percent))
    handle = operand(o, "skr_percentile", array, ordered)
    made = operand(o, "a percentile", given, ordered)
    if (rank(percent) > 1) then
      call fail(o, skr_error_shape, "skr_percentile takes a list, not shape "// &
                text(shape_of(given)))
    end if
    call read_options(o, "skr_percentile", array, dim, skip_nan, axis, options)
    made = 0
    if (ok(o)) then
      allocate (percents(product(shape_of(given))))
      percents = reshape(given, [size(percents)])
      call check(o, c_percentile(handle, size(percents), percents, real_type(array), options, made))
    end if
    if (rank(percent) == 0 .and. ok(o)) then
      call give(o, found, made)
      extents = shape_of(found)
      call forward(r, reshape(found, extents(:size(extents) - 1)))
    else
      call give_computed(o, r, made)
    end if
  end function skr_percentile

  subroutine skr_unique(array, values, counts, inverse, first, stat, errmsg)
    type(skr_array), intent(in) :: array
    type(skr_array), intent(inout) :: values
    type(skr_array), optional, intent(inout) :: counts, inverse, first
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(skr_array) :: found(4)
    type(outcome) :: o
    type(c_ptr) :: outputs(4)
    integer(int64), target :: made(4)
    integer(int64) :: handle
    logical :: wanted(4)
    integer :: i
    handle = handle_of(o, array)
    wanted = [.true., present(counts), present(inverse), present(first)]
    made = 0
    outputs = c_null_ptr
    do i = 1, size(made)
      if (wanted(i)) outputs(i) = c_loc(made(i))
    end do
    if (ok(o)) call check(o, c_unique(handle, outputs(1), outputs(2), outputs(3), outputs(4)))
    do i = 1, size(made)
      if (wanted(i)) call give_computed(o, found(i), made(i))
    end do
    call assign_result(o, values, found(1))
    if (present(counts)) call assign_result(o, counts, found(2))
    if (present(inverse)) call assign_result(o, inverse, found(3) + 1)
    if (present(first)) call assign_result(o, first, found(4) + 1)
    call report(o, stat, errmsg)
  end subroutine skr_unique

  function skr_searchsorted(sorted, values, side) result(r)
    type(skr_array), intent(in) :: sorted, values
    character(*), optional, intent(in) :: side
    type(skr_array) :: r
    type(skr_array) :: found
    type(outcome) :: o
    integer(int64) :: row, handle, made
    integer :: chosen
    row = operand(o, "skr_searchsorted", sorted, ordered)
    handle = operand(o, "skr_searchsorted", values, ordered)
    call require_rank(o, "skr_searchsorted", sorted, 1)
    chosen = side_left
    if (present(side)) chosen = choice(o, "side", side, sides)
    made = 0
    if (ok(o)) call check(o, c_search_sorted(row, handle, chosen, made))
    call give(o, found, made)
    call forward(r, found + 1)
  end function skr_searchsorted
end module skerry_ranks
