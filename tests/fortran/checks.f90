!> Runs and counts the tests. Expected values come from the compiler's own intrinsics or from loops.
module checks
  use, intrinsic :: ieee_arithmetic, only: ieee_is_nan
  use, intrinsic :: iso_fortran_env, only: compiler_version, int64, real64
  use skerry, only: merge, shape, skr_allocate, skr_array, skr_assign, skr_device, skr_get_stats, &
                    skr_logical, skr_real64, skr_stats, skr_type, reshape, size
  implicit none(type, external)
  private
  public :: run, skip, finish, expect, same, same_complex, truths, refused, failed_with
  public :: has_gpu, is_gfortran, leaks_nothing, live_bytes, pattern

  integer :: passed = 0, failed = 0, skipped = 0, checks_made = 0, faults = 0
  logical :: skipping = .false.
  character(:), allocatable :: current

  abstract interface
    subroutine test()
      implicit none(type, external)
    end subroutine test
  end interface

contains

  !> A command-line argument picks the tests whose names contain it.
  subroutine run(name, body)
    character(*), intent(in) :: name
    procedure(test) :: body
    character(100) :: wanted
    call get_command_argument(1, wanted)
    if (index(name, trim(wanted)) == 0) return
    current = name
    checks_made = 0
    faults = 0
    skipping = .false.
    call body()
    if (checks_made == 0 .and. .not. skipping) call expect(.false., "it checks nothing")
    if (faults > 0) then
      failed = failed + 1
    else if (skipping) then
      skipped = skipped + 1
    else
      passed = passed + 1
    end if
  end subroutine run

  subroutine skip(reason)
    character(*), intent(in) :: reason
    skipping = .true.
    print "(*(a))", "skipped: ", current, ": ", reason
  end subroutine skip

  subroutine finish()
    print "(3(i0, a))", passed, " passed, ", failed, " failed, ", skipped, " skipped"
    if (failed > 0 .or. passed + skipped == 0) stop 1
  end subroutine finish

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    checks_made = checks_made + 1
    if (condition) return
    faults = faults + 1
    print "(*(a))", "FAILED: ", current, ": check ", number(checks_made), ": ", what
  end subroutine expect

  function number(n) result(string)
    integer, intent(in) :: n
    character(4) :: string
    write (string, "(i0)") n
  end function number

  !> The array has the shape and the values, to within a relative `tolerance`, and perhaps the type.
  subroutine same(got, wanted, dtype, tolerance)
    type(skr_array), intent(in) :: got
    real(real64), intent(in) :: wanted(..)
    integer, optional, intent(in) :: dtype
    real(real64), optional, intent(in) :: tolerance
    real(real64), allocatable :: flat(:), values(:)
    real(real64) :: allowed
    type(skr_array) :: copy
    character(200) :: message
    integer :: stat
    call skr_assign(copy, got, stat, message)
    call expect(stat == 0, trim(message))
    if (stat /= 0) return
    if (present(dtype)) call expect(skr_type(got) == dtype, "type "//number(skr_type(got)))
    if (size(shape(got)) /= rank(wanted)) then
      call expect(.false., "rank "//number(size(shape(got))))
      return
    end if
    call expect(all(shape(got) == shape(wanted)), "shape")
    if (any(shape(got) /= shape(wanted))) return
    select rank (wanted)
    rank (0)
      flat = [wanted]
    rank (1)
      flat = [wanted]
    rank (2)
      flat = [wanted]
    rank (3)
      flat = [wanted]
    rank default
      error stop "same takes ranks up to 3"
    end select
    allocate (values(size(flat)))
    values = reshape(copy, [size(flat)])
    allowed = 0
    if (present(tolerance)) allowed = tolerance
    write (message, "(*(g0, 1x))") "got", values(:min(3, size(flat))), &
      "for", flat(:min(3, size(flat)))
    call expect(all(values == flat .or. abs(values - flat) <= allowed*max(1.0_real64, abs(flat)) &
                    .or. (ieee_is_nan(values) .and. ieee_is_nan(flat))), trim(message))
  end subroutine same

  !> In array element order, the elements are the wanted ones but for rounding.
  subroutine same_complex(got, wanted)
    type(skr_array), intent(in) :: got
    complex(real64), intent(in) :: wanted(:)
    complex(real64) :: values(size(wanted))
    character(200) :: message
    integer :: stat
    call skr_assign(values, reshape(got, [size(wanted)]), stat, message)
    call expect(stat == 0, trim(message))
    if (stat /= 0) return
    call expect(size(got) == size(wanted), "size")
    write (message, "(*(g0, 1x))") "got", values(1), "for", wanted(1)
    call expect(all(abs(values - wanted) <= 1d-13*max(1d0, maxval(abs(wanted)))), trim(message))
  end subroutine same_complex

  subroutine truths(got, wanted)
    type(skr_array), intent(in) :: got
    logical, intent(in) :: wanted(:)
    call expect(skr_type(got) == skr_logical, "a logical result")
    call same(merge(1, 0, got), merge(1.0_real64, 0.0_real64, wanted))
  end subroutine truths

  subroutine failed_with(stat, message, wanted_stat, part)
    integer, intent(in) :: stat, wanted_stat
    character(*), intent(in) :: message, part
    call expect(stat == wanted_stat, "stat "//number(stat)//" for: "//part)
    if (stat /= 0) call expect(index(message, part) > 0, trim(message)//" lacks: "//part)
  end subroutine failed_with

  !> Assigning the expression fails so.
  subroutine refused(expression, wanted_stat, part)
    type(skr_array), intent(in) :: expression
    integer, intent(in) :: wanted_stat
    character(*), intent(in) :: part
    type(skr_array) :: copy
    character(200) :: message
    integer :: stat
    call skr_assign(copy, expression, stat, message)
    call failed_with(stat, message, wanted_stat, part)
  end subroutine refused

  integer(int64) function live_bytes()
    type(skr_stats) :: stats
    stats = skr_get_stats()
    live_bytes = stats%live_bytes
  end function live_bytes

  !> A leaked handle keeps its array's memory alive, even through a lazy expression. A release too
  !> many would spoil the values that `body` checks.
  subroutine leaks_nothing(body)
    procedure(test) :: body
    integer(int64) :: before
    integer :: i
    before = live_bytes()
    do i = 1, 3
      call body()
    end do
    call expect(live_bytes() == before, "live bytes are back where they were")
  end subroutine leaks_nothing

  logical function is_gfortran()
    is_gfortran = index(compiler_version(), "GCC version") == 1
  end function is_gfortran

  logical function has_gpu()
    type(skr_array) :: probe
    call skr_allocate(probe, skr_real64, 1, device="default")
    has_gpu = skr_device(probe) /= "cpu"
  end function has_gpu

  !> Whole numbers from -11 to 11, with no symmetry.
  pure function pattern(rows, columns) result(values)
    integer, intent(in) :: rows, columns
    real(real64) :: values(rows, columns)
    integer(int64) :: i, j
    do concurrent(i=1:rows, j=1:columns)
      values(i, j) = mod(7*i + 5*j*j + 3*i*j, 23_int64) - 11
    end do
  end function pattern
end module checks
