!> A hump of water spreads over a periodic, rotating sea. Leapfrog steps need three time levels.
program shallow_water
  use, intrinsic :: iso_fortran_env, only: real64
  use skerry
  implicit none(type, external)

  type :: state
    type(skr_array) :: h, u, v
  end type state

  integer, parameter :: n = 1000, steps = 100
  real(real64), parameter :: g = 9.81_real64, f = 1e-4_real64, dx = 1000, dt = 10
  type(state) :: t(3)  ! the past, the present and the future
  type(skr_array) :: x
  real(real64) :: volume
  integer :: step

  x = (skr_sequence(1, n) - n/2)*dx
  t(1)%h = 100 + exp(-(spread(x, 2, n)**2 + spread(x, 1, n)**2)/(20*dx)**2)
  t(1)%u = 0*t(1)%h
  t(1)%v = 0*t(1)%h
  volume = sum(t(1)%h)

  t(2) = advanced(t(1), t(1), dt)
  do step = 2, steps
    t(3) = advanced(t(1), t(2), 2*dt)
    t = t([2, 3, 1])
  end do

  if (abs(sum(t(2)%h)/volume - 1) > 1e-10_real64) error stop "water was lost"
  print "(a, f0.9, a)", "the highest wave is ", dble(maxval(t(2)%h)) - 100, " m"

contains

  function slope(a, dim)
    type(skr_array), intent(in) :: a
    integer, intent(in) :: dim
    type(skr_array) :: slope
    slope = (cshift(a, 1, dim) - cshift(a, -1, dim))*(0.5_real64/dx)
  end function slope

  function advanced(old, now, span) result(new)
    type(state), intent(in) :: old, now
    real(real64), intent(in) :: span
    type(state) :: new
    new%h = old%h - span*(slope(now%h*now%u, 1) + slope(now%h*now%v, 2))
    new%u = old%u - span*(now%u*slope(now%u, 1) + now%v*slope(now%u, 2) + &
                          g*slope(now%h, 1) - f*now%v)
    new%v = old%v - span*(now%u*slope(now%v, 1) + now%v*slope(now%v, 2) + &
                          g*slope(now%h, 2) + f*now%u)
  end function advanced
end program shallow_water
