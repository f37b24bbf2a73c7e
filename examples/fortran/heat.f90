!> Solves the heat equation on a plate, with each half of it on a stream of its own, and checks the
!> answer against plain loops.
program heat
  use, intrinsic :: iso_fortran_env, only: real64
  use skerry
  implicit none(type, external)

  integer, parameter :: n = 512, half = n/2, steps = 200
  real(real64), parameter :: rate = 0.2_real64
  real(real64), parameter :: stencil(3, 3) = reshape([0, 0, 0, 0, 1, 0, 0, 0, 0] + &
                                                     rate*[0, 1, 0, 1, -4, 1, 0, 1, 0], [3, 3])
  real(real64), allocatable :: plate(:, :), solved(:, :)
  real(real64) :: error

  allocate (plate(n, n), source=0.0_real64)
  plate(1, :) = 100  ! a hot edge
  plate(100:200, half - 20:half + 5) = 50  ! and a warm patch, across the two halves
  solved = plate
  call solve_on_two_streams(solved)
  call solve_with_loops(plate)

  error = maxval(abs(solved - plate))
  if (.not. all(abs(solved - plate) < 1e-10_real64)) error stop "the two solutions differ"
  print "(a, f0.4, a, es7.1)", "mean temperature ", sum(solved)/n**2, "; the loops agree to ", error

contains

  subroutine solve_on_two_streams(u)
    real(real64), intent(inout) :: u(:, :)
    type(skr_stream) :: streams(2)
    type(skr_array) :: parts(2), mask
    integer :: step, side

    ! Each part has a copy of the other's nearest column.
    parts(1) = u(:, :half + 1)
    parts(2) = u(:, half:)
    mask = stencil
    call skr_create_stream(streams(1))
    call skr_create_stream(streams(2))

    do step = 1, steps
      do side = 1, 2
        call skr_use_stream(streams(side))
        call skr_assign_section(parts(side), correlate2d(parts(side), mask, mode="valid"), &
                                [2, n - 1], [2, half])
      end do
      ! A stream that reads the other's part waits for it by itself.
      call skr_use_stream(streams(1))
      call skr_assign_section(parts(1), section(parts(2), d2=2), d2=half + 1)
      call skr_use_stream(streams(2))
      call skr_assign_section(parts(2), section(parts(1), d2=half), d2=1)
    end do

    call skr_use_stream()
    u(:, :half + 1) = parts(1)
    u(:, half:) = parts(2)
    call skr_release(streams(1))
    call skr_release(streams(2))
  end subroutine solve_on_two_streams

  subroutine solve_with_loops(u)
    real(real64), intent(inout) :: u(:, :)
    real(real64), allocatable :: old(:, :)
    integer :: step, i, j
    do step = 1, steps
      old = u
      do j = 2, n - 1
        do i = 2, n - 1
          u(i, j) = old(i, j) + rate*(old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + &
                                      old(i, j + 1) - 4*old(i, j))
        end do
      end do
    end do
  end subroutine solve_with_loops
end program heat
