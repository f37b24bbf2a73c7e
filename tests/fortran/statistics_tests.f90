module statistics_tests
  use, intrinsic :: ieee_arithmetic, only: ieee_quiet_nan, ieee_value
  use, intrinsic :: iso_fortran_env, only: int64, int8, real64
  use checks, only: failed_with, pattern, refused, run, same
  use skerry
  implicit none(type, external)
  private
  public :: test_statistics

contains

  subroutine test_statistics()
    call run("medians and percentiles", ranks)
    call run("distinct values and searches count from 1", positions)
    call run("bincounts and histograms", bins)
    call run("scatter-add", additions)
    call run("a bad scatter-add is named and writes nothing", bad_additions)
    call run("tiles, repeats, differences and running extremes", along_dimensions)
    call run("bad statistics are named", bad_statistics)
  end subroutine test_statistics

  subroutine ranks()
    type(skr_array) :: a
    real(real64) :: nan
    nan = ieee_value(nan, ieee_quiet_nan)
    a = reshape([7, 1, 4, 2, 9, 3], [3, 2])
    call same(skr_median(a), 3.5d0, skr_real64)
    call same(skr_median(real(a), 1), [4d0, 3d0], skr_real32)
    call same(skr_percentile(a, 25, dim=2), [3.25d0, 3d0, 3.25d0])
    call same(skr_percentile(a, [0.0, 75.0], 1), reshape([1d0, 2d0, 5.5d0, 6d0], [2, 2]))
    a = [1d0, nan, 4d0]
    call same(skr_median(a), nan)
    call same(skr_median(a, skip_nan=.true.), 2.5d0)
    call same(skr_percentile(a, 100d0, skip_nan=.true.), 4d0)
  end subroutine ranks

  subroutine positions()
    type(skr_array) :: a, values, counts, inverse, first
    a = reshape([3, 1, 3, -2, 1, 3], [2, 3])
    call skr_unique(a, values, counts, inverse, first)
    call same(values, [-2d0, 1d0, 3d0], skr_int32)
    call same(counts, [1d0, 2d0, 3d0], skr_int64)
    call same(inverse, dble(reshape([3, 2, 3, 1, 2, 3], [2, 3])))
    call same(first, [4d0, 2d0, 1d0])
    call skr_unique(-a, values, first=first)
    call same(first, [1d0, 2d0, 4d0])
    call same(skr_searchsorted(values, skr_array([-9.0, -1.0, 2.5])), [1d0, 2d0, 4d0])
    call same(skr_searchsorted(values, skr_array(-1), "right"), 3d0)
  end subroutine positions

  subroutine bins()
    type(skr_array) :: a, totals, edges
    a = reshape([1, 2, 2, 0, 0, 1], [3, 2])
    call same(skr_bincount(a, least_bins=4), dble(reshape([0, 1, 2, 0, 2, 1, 0, 0], [4, 2])), &
              skr_int64)
    call same(skr_bincount(a, a*0.25), reshape([0d0, 0.25d0, 1d0, 0d0, 0.25d0, 0d0], [3, 2]), &
              skr_real32)
    call skr_histogram(a, 2, totals, edges)
    call same(totals, [2d0, 4d0], skr_int64)
    call same(edges, [0d0, 1d0, 2d0])
    call skr_histogram(a, 2, totals, range=[1, 5], weights=a*1.5d0)
    call same(totals, [9d0, 0d0], skr_real64)
    call same(skr_histogram_by_edges(a, skr_array([0.5, 1.5, 2.0])), [2d0, 2d0])
  end subroutine bins

  subroutine additions()
    integer, parameter :: picks(*) = [3, 1, 3, 3]
    type(skr_array) :: a, before
    real(real64) :: x(5, 3), terms(5, 4)
    integer :: i
    x = pattern(5, 3)
    terms = pattern(5, 4)
    a = x
    before = a
    call skr_scatter_add(a, skr_array(picks), skr_array(terms), dim=2)
    call skr_scatter_add(a, skr_array(int([7, 7], int8)), skr_array(0.5))
    call same(before, x)
    do i = 1, size(picks)
      x(:, picks(i)) = x(:, picks(i)) + terms(:, i)
    end do
    x(2, 2) = x(2, 2) + 1
    call same(a, x)
  end subroutine additions

  subroutine bad_additions()
    type(skr_array) :: a
    character(200) :: message
    integer :: stat
    a = pattern(2, 3)
    call skr_scatter_add(a, skr_array([1, 0]), skr_array(1), stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_index, "subscript 0 is outside 1:6")
    call skr_scatter_add(a, skr_array([4, 1]), skr_array(1), 2, stat, message)
    call failed_with(stat, message, skr_error_index, "subscript 4 is outside 1:3")
    call skr_scatter_add(a, skr_array([1, 1]), skr_array([1, 2]), 2, stat, message)
    call failed_with(stat, message, skr_error_shape, "(2,2)")
    call same(a, pattern(2, 3))
  end subroutine bad_additions

  subroutine along_dimensions()
    type(skr_array) :: a
    real(real64) :: x(3, 4), running(3, 4)
    integer :: i
    x = pattern(3, 4)
    a = x
    call same(skr_tile(a, 2), x([1, 2, 3, 1, 2, 3], :))
    call same(skr_tile(a, [1, 1, 2]), spread(x, 3, 2))
    call same(skr_repeat(a, 2), x([1, 1, 2, 2, 3, 3], :))
    call same(skr_repeat(a, 1_int64, 2), x)
    call same(skr_repeat(a, skr_array([2, 0, 1, 0]), dim=2), x(:, [1, 1, 3]))
    call same(skr_diff(a), x(2:, :) - x(:2, :))
    call same(skr_diff(a, 2, dim=2), x(:, 3:) - 2*x(:, 2:3) + x(:, :2))
    do i = 1, 4
      running(:, i) = maxval(x(:, :i), 2)
    end do
    call same(skr_cummax(a, 2), running)
    call same(skr_cummin(-transpose(a)), -transpose(running))
  end subroutine along_dimensions

  subroutine bad_statistics()
    type(skr_array) :: a, kept, missing
    character(200) :: message
    integer :: stat
    a = pattern(2, 3)
    call refused(skr_median(a, 3), skr_error_index, "dimension 3")
    call refused(skr_percentile(a, 101), skr_error_argument, "101")
    call refused(skr_percentile(a, .true.), skr_error_type, "logical")
    call refused(skr_bincount(a), skr_error_type, "real(8)")
    call refused(skr_bincount(int(a), transpose(a)), skr_error_shape, "(3,2)")
    call refused(skr_searchsorted(a, a), skr_error_shape, "(2,3)")
    call refused(skr_searchsorted(skr_array([1]), a, "up"), skr_error_argument, "'up'")
    call refused(skr_repeat(a, -2), skr_error_argument, "-2")
    call refused(skr_diff(a > 0), skr_error_type, "logical")
    kept = 5
    call skr_histogram(a, 2, kept, range=[1, 2, 3], stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_shape, "(3)")
    call skr_unique(missing, kept, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_argument, "allocated")
    call same(kept, 5d0)
  end subroutine bad_statistics
end module statistics_tests
