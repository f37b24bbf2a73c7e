module shape_tests
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use checks, only: failed_with, pattern, refused, run, same
  use skerry
  implicit none(type, external)
  private
  public :: test_shapes

contains

  subroutine test_shapes()
    call run("sections count from 1 and include their ends", sections)
    call run("a section can be assigned", section_assignment)
    call run("bad subscripts are named as Fortran has them", bad_subscripts)
    call run("transpose, reshape, spread and pack", rearranging)
    call run("cshift and eoshift", shifting)
  end subroutine test_shapes

  subroutine sections()
    type(skr_array) :: a
    real(real64) :: x(4, 5, 3)
    x = reshape(pattern(12, 5), shape(x))
    a = x
    call same(section(a, 2, 3, 1), x(2, 3, 1))
    call same(section(a, [2, 3], 5_int64), x(2:3, 5, :))
    call same(section(a, d3=2), x(:, :, 2))
    call same(section(a, [4, 1, -2], [1, 6, 2], [3, 3]), x(4:1:-2, 1:5:2, 3:3))
    call same(section(a, [9, 8]), x(2:1, :, :))
    call same(section(a, [2_int64, huge(0_int64), huge(0_int64)]), x(2:2, :, :))
    call same(section(a + 1, 1, 1), x(1, 1, :) + 1)
  end subroutine sections

  subroutine section_assignment()
    type(skr_array) :: a
    real(real64) :: x(5, 4)
    x = pattern(5, 4)
    a = x
    call skr_assign_section(a, 0.5, d2=1)
    x(:, 1) = 0.5
    call skr_assign_section(a, [1, 2], 3, [4, 2, -2])
    x(3, 4:2:-2) = [1, 2]
    call skr_assign_section(a, section(a, [1, 4]) + section(a, [2, 5]), [2, 5])
    x(2:5, :) = x(1:4, :) + x(2:5, :)
    call skr_assign_section(a, section(a, [5, 1, -1]))
    x = x(5:1:-1, :)
    call same(a, x, skr_real64)
  end subroutine section_assignment

  subroutine bad_subscripts()
    type(skr_array) :: a, none
    character(200) :: message
    integer :: stat
    a = pattern(5, 4)
    call refused(section(a, 0), skr_error_index, "subscript 0 of dimension 1 is outside 1:5")
    call refused(section(a, -1), skr_error_index, "subscript -1 of dimension 1")
    call refused(section(a, 1, [2, 5]), skr_error_index, "subscript 5 of dimension 2")
    call refused(section(a, [1, 2, 0]), skr_error_argument, "dimension 1 has stride 0")
    call refused(section(a, [1]), skr_error_argument, "isn't [first, last]")
    call refused(section(a, 1.0), skr_error_type, "a subscript takes integers, not real(4)")
    call refused(section(a, 1, 1, 1), skr_error_index, "there is no dimension 3 in rank 2")
    call skr_assign_section(a, [1, 2], 1, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_shape, "can't assign shape (2) to shape (4)")
    call skr_assign_section(a, 1, 6, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_index, "subscript 6")
    call skr_assign_section(none, 1, 1, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_argument, "isn't allocated")
    call same(a, pattern(5, 4))
  end subroutine bad_subscripts

  subroutine rearranging()
    type(skr_array) :: a
    real(real64) :: x(4, 6)
    integer :: d
    x = pattern(4, 6)
    a = x
    call same(transpose(a), transpose(x))
    call same(reshape(a, [2, 4, 3]), reshape(x, [2, 4, 3]))
    call same(reshape(section(a, [1, 3]), [9, 2]), reshape(x(1:3, :), [9, 2]))
    do d = 1, 3
      call same(spread(a, d, 2), spread(x, d, 2))
    end do
    call same(spread(sum(a), 1, 3), spread(sum(x), 1, 3))
    call same(pack(a, a > 0), pack(x, x > 0))
    call same(pack(a, skr_array(.true.)), pack(x, .true.))
    call refused(transpose(section(a, 1)), skr_error_shape, "transpose takes rank 2, not shape (6)")
    call refused(reshape(a, [5, 7]), skr_error_shape, "(5,7)")
    call refused(reshape(a, [-1, 2]), skr_error_shape, "(-1,2) is no shape")
    call refused(spread(a, 4, 2), skr_error_index, "no dimension 4")
  end subroutine rearranging

  subroutine shifting()
    type(skr_array) :: a
    real(real64) :: x(4, 3)
    integer :: d, shift
    x = pattern(4, 3)
    a = x
    do d = 1, 2
      do shift = -5, 5
        call same(cshift(a, shift, d), cshift(x, shift, d))
        call same(eoshift(a, shift, dim=d), eoshift(x, shift, dim=d))
      end do
    end do
    call same(cshift(a, 1), cshift(x, 1))
    call same(eoshift(a, -1, skr_array(9)), eoshift(x, -1, 9.0_real64), skr_real64)
    call same(cshift(section(a, [1, 0]), 1), x(1:0, :))
    call refused(cshift(a, 1, 3), skr_error_index, "cshift: there is no dimension 3")
    call refused(eoshift(a, 1, dim=0), skr_error_index, "eoshift: there is no dimension 0")
  end subroutine shifting
end module shape_tests
