!> Times 24 steps of reaction-diffusion on a torus, by `cshift` and by hand-written loops.
program reaction
  use, intrinsic :: iso_fortran_env, only: compiler_version, int64, real64
  use skerry
  implicit none(type, external)

  integer, parameter :: steps = 24
  character, parameter :: tab = achar(9)
  real(real64), allocatable :: noise(:, :), u(:, :), v(:, :), next_u(:, :), next_v(:, :)
  real(real64) :: best(2), start
  type(skr_array) :: a, b
  type(skr_stats) :: before, after
  integer :: n, round

  n = side()
  allocate (noise(n, n), u(n, n), v(n, n), next_u(n, n), next_v(n, n))
  call random_number(noise)
  best = huge(best)
  do round = 1, 4
    u = 1 - noise/2
    v = noise/4
    a = u
    b = v
    start = now()
    before = skr_get_stats()
    call by_cshift()
    best(1) = min(best(1), now() - start)
    after = skr_get_stats()
    start = now()
    call by_loops()
    best(2) = min(best(2), now() - start)
  end do
  next_u = a
  next_v = b
  if (.not. all(abs(next_u - u) + abs(next_v - v) < 1e-12_real64)) then
    error stop "cshift and the loops disagree"
  end if
  call print_row("Skerry", 1e3*best(1))
  call print_row("Skerry's passes", real(after%kernels - before%kernels, real64))
  call print_row("loops", 1e3*best(2))

contains

  !> 1024, or BENCH_SIDE if that is less.
  integer function side()
    character(12) :: text
    integer :: status
    side = 1024
    call get_environment_variable("BENCH_SIDE", text, status=status)
    if (status == 0) read (text, *) side
    side = min(side, 1024)
  end function side

  !> The time once all work so far is done.
  real(real64) function now()
    integer(int64) :: clock(2)
    call skr_synchronize()
    call system_clock(clock(1), clock(2))
    now = real(clock(1), real64)/clock(2)
  end function now

  subroutine print_row(contestant, figure)
    character(*), intent(in) :: contestant
    real(real64), intent(in) :: figure
    print "(3a, i0, 5a, es10.4)", "reaction-diffusion from Fortran (ms)", tab, "cshift ", n, &
      "^2 f64, ", trim(merge("gfortran", "flang   ", index(compiler_version(), "GCC") > 0)), tab, &
      contestant, tab, figure
  end subroutine print_row

  function laplacian(x) result(y)
    type(skr_array), intent(in) :: x
    type(skr_array) :: y
    y = cshift(x, -1, 1) + cshift(x, 1, 1) + cshift(x, -1, 2) + cshift(x, 1, 2) - 4*x
  end function laplacian

  subroutine by_cshift()
    type(skr_array) :: r
    integer :: step
    do step = 1, steps
      r = a*b*b
      a = a + laplacian(a)*0.16_real64 - r + (1 - a)*0.04_real64
      b = b + laplacian(b)*0.08_real64 + r - b*0.1_real64
    end do
  end subroutine by_cshift

  subroutine by_loops()
    integer :: step
    do step = 1, steps, 2
      call sweep(n, u, v, next_u, next_v)
      call sweep(n, next_u, next_v, u, v)
    end do
  end subroutine by_loops

  !> The two ends of each column are done apart, so that the loop between them vectorises.
  subroutine sweep(m, p, q, new_p, new_q)
    integer, intent(in) :: m
    real(real64), intent(in) :: p(m, m), q(m, m)
    real(real64), intent(out) :: new_p(m, m), new_q(m, m)
    integer :: i, j, left, right, up, down
    do j = 1, m
      left = modulo(j - 2, m) + 1
      right = modulo(j, m) + 1
      do i = 2, m - 1
        call react(p(i, j), p(i - 1, j) + p(i + 1, j) + p(i, left) + p(i, right), new_p(i, j), &
                   q(i, j), q(i - 1, j) + q(i + 1, j) + q(i, left) + q(i, right), new_q(i, j))
      end do
      do i = 1, m, max(m - 1, 1)
        up = modulo(i - 2, m) + 1
        down = modulo(i, m) + 1
        call react(p(i, j), p(up, j) + p(down, j) + p(i, left) + p(i, right), new_p(i, j), &
                   q(i, j), q(up, j) + q(down, j) + q(i, left) + q(i, right), new_q(i, j))
      end do
    end do
  end subroutine sweep

  pure subroutine react(p, around_p, new_p, q, around_q, new_q)
    real(real64), value, intent(in) :: p, around_p, q, around_q
    real(real64), intent(out) :: new_p, new_q
    new_p = p + (around_p - 4*p)*0.16_real64 - p*q*q + (1 - p)*0.04_real64
    new_q = q + (around_q - 4*q)*0.08_real64 + p*q*q - q*0.1_real64
  end subroutine react
end program reaction
