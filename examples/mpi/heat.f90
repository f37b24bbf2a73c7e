!> Solves the heat equation on a plate that is split over MPI ranks, and saves the temperatures. The
!> file is the same for any number of ranks.
!>
!>   mpirun -n 4 build/bin/mpi_heat_fortran_example plate.npy
program heat
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08, only: mpi_comm_rank, mpi_comm_world, mpi_finalize, mpi_init
  use skerry
  use skerry_mpi
  implicit none(type, external)

  integer, parameter :: rows = 1201, columns = 997, steps = 400, halo = 8
  type(skr_mpi_split) :: split
  type(skr_array) :: u, i, j
  character(4096) :: path
  real(real64) :: mean
  integer :: done, me

  if (command_argument_count() /= 1) error stop "usage: mpi_heat_fortran_example OUT.npy"
  call get_command_argument(1, path)
  call mpi_init()
  call mpi_comm_rank(mpi_comm_world, me)
  call skr_mpi_create_split(split, mpi_comm_world%mpi_val, [rows, columns], halos=halo)
  call skr_mpi_allocate(split, u, skr_real64)  ! its subscripts are the plate's

  ! A hot edge, and a warm disc that lies across the blocks.
  i = spread(skr_sequence(lbound(u, 1), ubound(u, 1)), 2, size(u, 2))
  j = spread(skr_sequence(lbound(u, 2), ubound(u, 2)), 1, size(u, 1))
  u = merge(100, merge(50, 0, (i - 601)**2 + (j - 499)**2 < 300**2), j == 1)

  do done = 1, steps
    call step(lbound(u) + 1, ubound(u) - 1)
    if (mod(done, halo) == 0) call skr_mpi_exchange(split, u)
  end do

  call skr_mpi_save_npy(split, u, path)
  mean = skr_mpi_mean(split, u)
  if (me == 0) then
    print "(a, f0.4, a, i0, a, i0, a)", "mean temperature ", mean, ", from ", split%parts(1), &
      " x ", split%parts(2), " blocks"
  end if
  call skr_mpi_release(split)
  call mpi_finalize()

contains

  !> The same code as for one process. It leaves the array's edges alone: at the plate's edge they
  !> are the boundary condition, and elsewhere they go stale, one more layer with each step.
  subroutine step(first, last)
    integer, intent(in) :: first(2), last(2)
    integer :: x(2), y(2)
    x = [first(1), last(1)]
    y = [first(2), last(2)]
    call skr_assign_section(u, section(u, x, y) + 0.2_real64*( &
                            section(u, x - 1, y) + section(u, x + 1, y) + section(u, x, y - 1) + &
                            section(u, x, y + 1) - 4*section(u, x, y)), x, y)
  end subroutine step
end program heat
