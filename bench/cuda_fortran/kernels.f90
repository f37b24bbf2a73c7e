! The loops of kernels.cuf, under OpenMP.
program openmp_kernels
  use, intrinsic :: iso_fortran_env, only: int64, real64
  implicit none(type, external)

  character(*), parameter :: tab = achar(9)
  character(*), parameter :: works(4) = [character(7) :: "triad", "stencil", "dot", "jacobi"]
  integer, parameter :: m = 2048, n = m*m, repeats = 20
  real(real64), allocatable :: a(:), b(:), c(:), u(:, :), v(:, :)
  real(real64) :: s, best
  integer(int64) :: start, finish, rate
  integer :: work, round, repeat, i, j

  allocate (a(n), b(n), c(n), u(m, m), v(m, m))
  call random_number(b)
  call random_number(c)
  call random_number(u)
  do work = 1, size(works)
    best = huge(best)
    do round = 1, 9
      call system_clock(start, rate)
      do repeat = 1, repeats
        s = 3
        if (works(work) == "triad") then
          !$omp parallel do
          do i = 1, n
            a(i) = b(i) + s*c(i)
          end do
        else if (works(work) == "stencil") then
          !$omp parallel do
          do j = 2, m - 1
            do i = 2, m - 1
              v(i, j) = u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4*u(i, j)
            end do
          end do
        else if (works(work) == "jacobi") then
          !$omp parallel do reduction(max:s)
          do j = 2, m - 1
            do i = 2, m - 1
              v(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))/4
              s = max(s, abs(v(i, j) - u(i, j)))
            end do
          end do
        else
          !$omp parallel do reduction(+:s)
          do i = 1, n
            s = s + b(i)*c(i)
          end do
        end if
      end do
      call system_clock(finish)
      best = min(best, 1e6_real64*(finish - start)/rate/repeats)
    end do
    print "(*(g0))", "CUDA Fortran, us", tab, trim(works(work)), tab, "OpenMP", tab, real(best)
  end do
  if (s + a(n) + v(2, 2) < -10) error stop "the loops gave nonsense"
end program openmp_kernels
