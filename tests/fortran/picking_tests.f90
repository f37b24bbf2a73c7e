!> Finding elements, and reading or writing those that a mask or a list picks.
module picking_tests
  use, intrinsic :: ieee_arithmetic, only: ieee_quiet_nan, ieee_value
  use, intrinsic :: iso_c_binding, only: c_loc
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use checks, only: expect, failed_with, leaks_nothing, pattern, refused, run, same
  use skerry
  implicit none(type, external)
  private
  public :: test_picking

  real(real64) :: x(6, 5)

contains

  subroutine test_picking()
    x = pattern(6, 5)
    call run("maxloc and minloc take a mask, and search from the back", locations)
    call run("maxloc passes over NaN and finds the least integer", awkward_locations)
    call run("findloc finds numbers and logicals", finds_leak_nothing)
    call run("unpack undoes pack", unpacking_leaks_nothing)
    call run("a masked assignment is a where statement", masked_assignment)
    call run("vector subscripts read and write", vector_subscripts)
    call run("a bad vector subscript is named, and nothing is written", bad_subscripts)
    call run("sorts and scans run along a dimension", sorts_and_scans)
  end subroutine test_picking

  subroutine locations()
    type(skr_array) :: a
    integer :: d
    a = x
    call expect(all(maxloc(a, a < 3) == maxloc(x, x < 3)), "a mask")
    call expect(all(minloc(a, mask=a > 0, back=.true.) == &
                    shape(x) + 1 - minloc(x(6:1:-1, 5:1:-1), x(6:1:-1, 5:1:-1) > 0)), "back")
    call expect(all(maxloc(a, a > 99) == 0), "nothing")
    call expect(all(minloc(a, skr_array(.true.)) == minloc(x)), "a scalar mask")
    do d = 1, 2
      call same(maxloc(a, d, a < -7), dble(maxloc(x, d, x < -7)))
      call same(minloc(abs(a), d, back=.true.), dble(minloc(abs(x), d, back=.true.)))
    end do
    call refused(maxloc(a, 1, transpose(a) > 0), skr_error_shape, "maxloc: shapes (6,5) and (5,6)")
  end subroutine locations

  subroutine awkward_locations()
    type(skr_array) :: a, mask
    real(real64) :: nan
    nan = ieee_value(nan, ieee_quiet_nan)
    mask = [.false., .true., .true.]
    a = [5, -huge(0), -huge(0)]
    call expect(all(maxloc(a - 1, mask) == 2), "the least integer")
    a = [5d0, nan, 1d0]
    call expect(all(maxloc(a, mask) == 3), "NaN")
    a = [5d0, nan, nan]
    call expect(all(maxloc(a, mask) == 2), "only NaN")
    call expect(all(maxloc(section(a, [1, 0]), section(mask, [1, 0])) == 0), "no elements")
  end subroutine awkward_locations

  subroutine finds_leak_nothing()
    call leaks_nothing(finds)
  end subroutine finds_leak_nothing

  subroutine finds()
    type(skr_array) :: a
    real(real64) :: v
    a = x
    v = x(4, 3)
    call expect(all(findloc(a, v) == findloc(x, v)), "the first")
    call expect(all(findloc(a, int(v), back=.true.) == findloc(x, v, back=.true.)), "the last")
    call expect(all(findloc(a, 0.5) == 0), "none")
    call expect(all(findloc(a, maxval(a)) == maxloc(x)), "a reduction's result")
    call expect(all(findloc(a > 0, .true., a < 5) == findloc(x > 0, .true., x < 5)), "logicals")
    call same(findloc(abs(a), abs(v), 2), dble(findloc(abs(x), abs(v), 2)))
    call refused(findloc(a, a, 1), skr_error_shape, "the value of findloc takes rank 0")
    call refused(findloc(a, .true., 1), skr_error_type, "can't convert logical")
  end subroutine finds

  subroutine unpacking_leaks_nothing()
    call leaks_nothing(unpacking)
  end subroutine unpacking_leaks_nothing

  subroutine unpacking()
    type(skr_array) :: a, flat
    a = x
    flat = reshape(a, [size(a)])
    call same(unpack(pack(a, a > 0), a > 0, 0), merge(x, 0d0, x > 0), skr_real64)
    call same(unpack(flat, a < 2, -a), unpack([x], x < 2, -x))
    call same(unpack(flat, a > 99, a), x)
    call refused(unpack(section(flat, [1, 2]), a > 0, 0), skr_error_shape, "vector has only 2")
    call refused(unpack(a, a > 0, 0), skr_error_shape, "unpack takes rank 1")
    call refused(unpack(flat, a > 0, flat), skr_error_shape, "shape (30) to shape (6,5)")
  end subroutine unpacking

  subroutine masked_assignment()
    real(real64), target :: mine(6, 5)
    real(real64) :: y(6, 5)
    type(skr_array) :: a, whole
    character(100) :: message
    integer :: stat
    mine = x
    call skr_wrap(a, c_loc(mine), skr_real64, shape(x), device="cpu")
    call skr_assign_where(a, sqrt(a), a > 0)
    call skr_assign_where(a, 2*x, a < -5)
    call skr_assign_where(a, 0, a < -15)
    y = x
    where (y > 0) y = sqrt(y)
    where (y < -5) y = 2*x
    where (y < -15) y = 0
    call expect(all(mine == y), "a wrapped array")
    whole = [1, 2, 3]
    call skr_assign_where(whole, 7.9, whole > 1)
    call same(whole, [1d0, 7d0, 7d0], skr_int32)
    call skr_assign_where(whole, 0, a > 0, stat, message)
    call failed_with(stat, message, skr_error_shape, "shape (6,5) to shape (3)")
    call same(whole, [1d0, 7d0, 7d0])
  end subroutine masked_assignment

  subroutine vector_subscripts()
    type(skr_array) :: a, v
    real(real64) :: y(6, 5)
    a = x
    call same(skr_gather(a, [1, 3, 5, 3], 1), x([1, 3, 5, 3], :))
    call same(skr_gather(a, skr_array([5_int64, 1_int64]), 2), x(:, [5, 1]))
    call same(skr_gather(a, [7, 30]), [x(1, 2), x(6, 5)])
    y = x
    call skr_scatter(a, [4, 2], x(:, 1:2), 2)
    y(:, [4, 2]) = x(:, 1:2)
    call skr_scatter(a, skr_array([6, 1]), 0, 1)
    y([6, 1], :) = 0
    call same(a, y)
    call skr_allocate(v, skr_int32, 3, lbound=0)
    call skr_scatter(v, [2, 0], [5.5, 7.5])
    call skr_scatter_add(v, [0, 0, 1], 1)
    call same(v, [9d0, 1d0, 5d0], skr_int32)
    call skr_scatter(v, [2, 1, 0], v)
    call same(v, [5d0, 1d0, 9d0])
  end subroutine vector_subscripts

  subroutine bad_subscripts()
    type(skr_array) :: a
    character(100) :: message
    integer :: stat
    a = x
    call refused(skr_gather(a, [1, 0], 1), skr_error_index, "subscript 0 is outside 1:6")
    call refused(skr_gather(a, a), skr_error_type, "a subscript takes integers")
    call refused(skr_gather(a, [1], 3), skr_error_index, "no dimension 3")
    call skr_scatter(a, [1, 6], 0, 2, stat, message)
    call failed_with(stat, message, skr_error_index, "skr_scatter: subscript 6 is outside 1:5")
    call skr_scatter(a, [1, 2], [1, 2, 3], stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_shape, "shape (3) to shape (2)")
    call same(a, x)
  end subroutine bad_subscripts

  subroutine sorts_and_scans()
    type(skr_array) :: a
    a = reshape([3, 1, 2, 1, 9, 0], [3, 2])
    call same(skr_sort(a), reshape([1d0, 2d0, 3d0, 0d0, 1d0, 9d0], [3, 2]), skr_int32)
    call same(skr_argsort(a, 2), reshape([2d0, 1d0, 2d0, 1d0, 2d0, 1d0], [3, 2]))
    call same(skr_cumsum(a), reshape([3d0, 4d0, 6d0, 1d0, 10d0, 10d0], [3, 2]), skr_int32)
    call same(skr_cumprod(a, 2), reshape([3d0, 1d0, 2d0, 3d0, 9d0, 0d0], [3, 2]))
    call refused(skr_sort(a, 3), skr_error_index, "skr_sort: there is no dimension 3")
  end subroutine sorts_and_scans
end module picking_tests
