module shape_tests
  use, intrinsic :: iso_fortran_env, only: int64, int8, real64
  use checks, only: expect, failed_with, pattern, refused, run, same, truths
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
    call run("roll is cshift the other way", rolling)
    call run("pad extends each dimension by each boundary", padding)
    call run("pad converts its fill", fills)
    call run("pad names what is wrong", bad_padding)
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

  subroutine rolling()
    type(skr_array) :: a
    real(real64) :: x(4, 3, 5)
    integer :: d, shift, least
    x = reshape(pattern(12, 5), shape(x))
    a = x
    least = -huge(0)
    least = least - 1
    do d = 1, 3
      do shift = -6, 6
        call same(roll(a, shift, d), cshift(x, -shift, d))
      end do
      call same(roll(a, huge(0), d), cshift(x, -mod(huge(0), size(x, d)), d))
      call same(cshift(a, least, d), cshift(x, mod(least, size(x, d)), d))
    end do
    call same(roll(skr_array([1, 2, 3]), 1), [3.0_real64, 1.0_real64, 2.0_real64], skr_int32)
    call same(roll(section(a, [4, 1, -1], 2), 1), cshift(x(4:1:-1, 2, :), -1))
    call same(roll(section(a, [1, 0]), 1), x(1:0, :, :))
    call refused(roll(a, 1, 4), skr_error_index, "roll: there is no dimension 4 in rank 3")
  end subroutine rolling

  !> `rows` and `columns` are the subscripts that a (3, 2) array's padding should show.
  subroutine pads_as(boundary, rows, columns)
    character(*), intent(in) :: boundary
    integer, intent(in) :: rows(:), columns(:)
    real(real64) :: x(3, 2)
    x = reshape([1, 2, 3, 4, 5, 6], shape(x))
    call same(pad(skr_array(x), [4, 0], [1, 3], boundary=boundary), x(rows, columns))
    call same(pad(transpose(skr_array(x)), 4, 1, 2, boundary), transpose(x(rows, :)))
  end subroutine pads_as

  subroutine padding()
    type(skr_array) :: a
    real(real64) :: framed(7, 6)
    call pads_as("wrap", [3, 1, 2, 3, 1, 2, 3, 1], [1, 2, 1, 2, 1])
    call pads_as("symmetric", [3, 3, 2, 1, 1, 2, 3, 3], [1, 2, 2, 1, 1])
    call pads_as("nearest", [1, 1, 1, 1, 1, 2, 3, 3], [1, 2, 2, 2, 2])
    call pads_as("Mirror", [1, 2, 3, 2, 1, 2, 3, 2], [1, 2, 1, 2, 1])
    a = pattern(3, 2)
    framed = 0
    framed(3:5, 3:4) = pattern(3, 2)
    call same(pad(a, 2), framed, skr_real64)
    call same(pad(a, 0), framed(3:5, 3:4))
    call same(pad(a, [1_int64, 2_int64]), framed(2:6, :))
    call same(pad(a, 2, [0, 1]), framed(:5, :5))
    call same(pad(a, 1, dim=2, boundary="fill"), framed(3:5, 2:5))
    call same(pad(section(a, [1, 0]), 1, dim=1), framed(:2, :2))
    call same(pad(skr_array(sum(a)), 3), sum(framed))
  end subroutine padding

  subroutine fills()
    integer(int64) :: exact(2)
    call same(pad(skr_array([1.0]), 1, 0, fill=7), [7.0_real64, 1.0_real64], skr_real32)
    call same(pad(skr_array([1_int8]), 0, 1, fill=-2.5), [1.0_real64, -2.0_real64], skr_int8)
    call truths(pad(skr_array([.false.]), 1, fill=.true.), [.true., .false., .true.])
    call truths(pad(skr_array([.true.]), 1), [.false., .true., .false.])
    exact = pad(skr_array([1_int64]), 0, 1, fill=huge(0_int64) - 1)
    call expect(exact(2) == huge(0_int64) - 1, "a fill that no real holds")
  end subroutine fills

  subroutine bad_padding()
    type(skr_array) :: a, none
    a = pattern(3, 2)
    call refused(pad(a, 1, [0, -2]), skr_error_argument, "the width -2 is negative")
    call refused(pad(a, [1, 2, 3]), skr_error_shape, "the widths (1,2,3) don't fit rank 2")
    call refused(pad(a, 1.0), skr_error_type, "pad takes integers, not real(4)")
    call refused(pad(a, 1, dim=3), skr_error_index, "pad: there is no dimension 3")
    call refused(pad(a, [1, 1], dim=1), skr_error_argument, "with dim, a width is a scalar")
    call refused(pad(a, 1, boundary="edge"), skr_error_argument, "'edge' isn't a boundary")
    call refused(pad(a, 1, fill=.true.), skr_error_type, "can't convert logical to real(8)")
    call refused(pad(a, 1, fill="0"), skr_error_type, "fill takes an skr_array, a number")
    call refused(pad(a, 2_int64**40), skr_error_shape, "overflow")
    call refused(pad(section(a, [1, 0]), 1, boundary="wrap"), skr_error_shape, &
                 "dimension 1 of shape (0,2) is empty")
    call refused(pad(none, 1), skr_error_argument, "isn't allocated")
  end subroutine bad_padding
end module shape_tests
