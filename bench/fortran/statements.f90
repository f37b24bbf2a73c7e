!> Times statements of `use skerry` in turn with the same calls from C, and then skr_allocate.
program bench
  use, intrinsic :: iso_c_binding, only: c_double, c_int32_t
  use, intrinsic :: iso_fortran_env, only: compiler_version, int64, real64
  use skerry
  implicit none(type, external)

  interface
    subroutine twin_set(side, values, mask_side, weights) bind(c)
      import :: c_double, c_int32_t
      implicit none(type, external)
      integer(c_int32_t), value, intent(in) :: side, mask_side
      real(c_double), intent(in) :: values(side, side), weights(mask_side, mask_side)
    end subroutine twin_set

    subroutine twin_expression() bind(c)
      implicit none(type, external)
    end subroutine twin_expression

    subroutine twin_correlation() bind(c)
      implicit none(type, external)
    end subroutine twin_correlation

    subroutine twin_step() bind(c)
      implicit none(type, external)
    end subroutine twin_step

    real(c_double) function twin_total() bind(c)
      import :: c_double
      implicit none(type, external)
    end function twin_total
  end interface

  character, parameter :: tab = achar(9)
  integer, parameter :: expression = 1, correlation = 2, diffusion = 3
  character(8) :: compiler
  type(skr_array) :: a, b, mask, c, flow
  integer :: large

  compiler = merge("gfortran", "flang   ", index(compiler_version(), "GCC") > 0)
  call skr_allocate(a, skr_real64, 1, device="default")
  large = merge(2048, 8192, skr_device(a) == "cpu")
  call skr_deallocate(a)
  call compare(expression, 8, 0, repeats=1000)
  call compare(expression, large, 0, repeats=4)
  call compare(correlation, large, 3, repeats=4)
  call compare(correlation, large, 15, repeats=4)
  call compare(diffusion, large, 0, repeats=4)
  call time_allocation()

contains

  real(real64) function now()
    integer(int64) :: ticks, rate
    call skr_synchronize()
    call system_clock(ticks, rate)
    now = real(ticks, real64)/rate
  end function now

  subroutine report(table, name, contestant, figure)
    character(*), intent(in) :: table, name, contestant
    real(real64), intent(in) :: figure
    print "(6a, es10.4)", table, tab, trim(name), tab, trim(contestant), tab, figure
  end subroutine report

  !> The best of 25 rounds. A correlation's mask has `taps` a side.
  subroutine compare(work, side, taps, repeats)
    integer, intent(in) :: work, side, taps, repeats
    real(real64), allocatable :: values(:, :), weights(:, :)
    real(real64) :: best(2), start, total
    character(60) :: name
    integer :: round, language, i
    allocate (values(side, side), weights(taps, taps))
    call random_number(values)
    call random_number(weights)
    values = values + 1
    a = values
    b = values
    c = values
    mask = weights
    call twin_set(side, values, taps, weights)
    best = huge(best)
    do round = 1, 25
      do language = 1, 2
        start = now()
        do i = 1, repeats
          if (language == 1) call run_in_fortran(work)
          if (language == 2) call run_in_c(work)
        end do
        best(language) = min(best(language), (now() - start)/repeats)
      end do
    end do
    total = sum(c)
    if (total /= twin_total()) error stop "Fortran and C disagree"
    select case (work)
    case (expression)
      write (name, "(i0, a, i0, a)") side, "x", side, " f64, six operations"
    case (correlation)
      write (name, "(3(i0, a), i0)") side, "x", side, " f64 by ", taps, "x", taps
    case default
      write (name, "(i0, a, i0, a)") side, "x", side, " f64, a step of diffusion"
    end select
    call report("from Fortran and from C (us)", name, compiler, 1e6*best(1))
    call report("from Fortran and from C (us)", name, "C beside "//compiler, 1e6*best(2))
  end subroutine compare

  !> A plain assignment that nothing reads would never be computed. So one statement has `stat`, a
  !> correlation is enqueued by its call, and each step of diffusion reads the last.
  subroutine run_in_fortran(work)
    integer, intent(in) :: work
    character(200) :: message
    integer :: stat
    select case (work)
    case (expression)
      call skr_assign(c, sqrt(a*a + b*b) - b/a, stat, message)
      if (stat /= 0) error stop message
    case (correlation)
      c = correlate2d(a, mask, mode="same")
    case default
      flow = cshift(c, 1, 1) + cshift(c, -1, 1) + cshift(c, 1, 2) + cshift(c, -1, 2) - 4*c
      c = c + flow/8
    end select
  end subroutine run_in_fortran

  subroutine run_in_c(work)
    integer, intent(in) :: work
    select case (work)
    case (expression)
      call twin_expression()
    case (correlation)
      call twin_correlation()
    case default
      call twin_step()
    end select
  end subroutine run_in_c

  subroutine time_allocation()
    integer, parameter :: counts(*) = [10, 1000, 100000], repeats = 2000
    type(skr_array), allocatable :: live(:)
    type(skr_array) :: one
    real(real64) :: best, start
    character(20) :: name
    integer :: step, round, i
    allocate (live(maxval(counts)))
    do step = 1, size(counts)
      do i = 1, counts(step)
        if (.not. allocated(live(i))) call skr_allocate(live(i), skr_real64, 32)
      end do
      best = huge(best)
      do round = 1, 7
        start = now()
        do i = 1, repeats
          call skr_allocate(one, skr_real64, 32)
          call skr_deallocate(one)
        end do
        best = min(best, (now() - start)/repeats)
      end do
      write (name, "(i0, a)") counts(step), " live"
      call report("skr_allocate, which zeroes, and skr_deallocate (ns)", name, compiler, 1e9*best)
    end do
  end subroutine time_allocation
end program bench
