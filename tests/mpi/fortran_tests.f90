!> `use skerry_mpi`, on every rank. Expected values come from native arrays and from one process.
module mpi_cases
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use checks, only: expect, failed_with, live_bytes, same
  use skerry
  use skerry_mpi
  implicit none(type, external)
  private
  public :: comm, me, ranks, halos, overlap, reductions, filters, files, mistakes, no_leaks

  integer, parameter :: m = 23, n = 19
  integer :: comm = 0, me = 0, ranks = 0

contains

  !> The cells of a pattern that repeats beyond the global array.
  function cells(first, last) result(x)
    integer, intent(in) :: first(2), last(2)
    real(real64), allocatable :: x(:, :)
    integer :: i, j
    x = reshape([((modulo(i - 1, m)**2 + 0.125_real64*modulo(7*j - 7, n), i=first(1), last(1)), &
                  j=first(2), last(2))], last - first + 1)
  end function cells

  subroutine scattered(split, u)
    type(skr_mpi_split), intent(inout) :: split
    type(skr_array), intent(inout) :: u
    type(skr_array) :: whole
    call skr_mpi_create_split(split, comm, [m, n], halos=[2, 1], periodic=[.true., .false.])
    if (me == ranks - 1) whole = cells([1, 1], [m, n])
    call skr_mpi_scatter(split, whole, u, root=ranks - 1)
  end subroutine scattered

  subroutine halos()
    type(skr_mpi_split) :: split
    type(skr_array) :: u, before
    call skr_mpi_create_split(split, comm, [m, n], [2, 1], [.true., .false.], parts=[ranks, 1])
    call expect(all(split%parts == [ranks, 1]) .and. all(split%shape == [m, n]), "the parts")
    call expect(all(split%lbound == [split%first(1) - 2, 1]), "the lower bounds")
    call expect(all(split%ubound == [split%last(1) + 2, n]), "the upper bounds")
    call skr_mpi_allocate(split, u, skr_real64)
    call skr_assign_section(u, cells(split%first, split%last), [split%first(1), split%last(1)])
    before = u
    call skr_mpi_exchange(split, u)
    call same(u, cells(split%lbound, split%ubound))
    call same(skr_mpi_own(split, u), cells(split%first, split%last))
    call same(section(before, split%lbound(1), 1), 0.0_real64)
    call skr_mpi_release(split)
  end subroutine halos

  subroutine overlap()
    type(skr_mpi_split) :: split
    type(skr_mpi_ticket) :: ticket
    type(skr_array) :: u, v, whole
    call scattered(split, u)
    call expect(all(lbound(u) == split%lbound), "a scattered block's bounds")
    call same(u, cells(split%lbound, split%ubound))
    call skr_mpi_begin_exchange(split, 2*u, ticket)
    call skr_mpi_allocate(split, v, skr_real64)
    call skr_assign_section(v, 2*skr_mpi_own(split, u), [split%first(1), split%last(1)], &
                            [split%first(2), split%last(2)])
    call skr_mpi_end_exchange(split, v, ticket)
    call same(v, 2*cells(split%lbound, split%ubound))
    call skr_mpi_gather(split, v, whole, device="cpu")
    call expect(allocated(whole) .eqv. me == 0, "only the root gathers")
    if (me == 0) call same(whole, 2*cells([1, 1], [m, n]))
    call skr_mpi_release(split)
  end subroutine overlap

  subroutine reductions()
    type(skr_mpi_split) :: split
    type(skr_array) :: u
    real(real64) :: x(m, n)
    x = cells([1, 1], [m, n])
    call scattered(split, u)
    call same(skr_array(skr_mpi_sum(split, u)), sum(x), skr_real64)
    call same(skr_array(skr_mpi_mean(split, u)), sum(x)/size(x), tolerance=1e-15_real64)
    call same(skr_array(skr_mpi_product(split, merge(2, 1, u < 1))), 2.0_real64**count(x < 1))
    call expect(skr_mpi_maxval(split, u) == maxval(x), "maxval")
    call expect(skr_mpi_minval(split, 5 - u) == minval(5 - x), "minval")
    call expect(skr_mpi_count(split, u > 100) == count(x > 100), "count")
    call expect(skr_mpi_any(split, u == maxval(x)), "any")
    call expect(.not. skr_mpi_all(split, u > 0), "all")
    call skr_mpi_release(split)
  end subroutine reductions

  function median(image) result(r)
    type(skr_array), intent(in) :: image
    type(skr_array) :: r
    r = skr_median_filter(image, [5, 3], boundary="wrap")
  end function median

  function misfit(image) result(r)
    type(skr_array), intent(in) :: image
    type(skr_array) :: r
    r = image
    if (me == ranks - 1) call skr_deallocate(r)
  end function misfit

  subroutine filters()
    type(skr_mpi_split) :: split
    type(skr_array) :: u, whole, mask
    call scattered(split, u)
    whole = cells([1, 1], [m, n])
    mask = cells([2, 3], [5, 5])/7
    call matches(skr_mpi_correlate(split, u, mask), skr_correlate(whole, mask, mode="same"))
    call matches(skr_mpi_convolve(split, u, mask, "mirror", dims=[2, 1]), &
                 skr_convolve(whole, mask, "same", "mirror", dims=[2, 1]))
    call matches(skr_mpi_gaussian_filter(split, u, [0.7, 1.5]), gaussian_filter(whole, [0.7, 1.5]))
    call matches(skr_mpi_gaussian_filter(split, u, 2, radius=3, dims=[2]), &
                 gaussian_filter(whole, 2, radius=3, dims=[2]))
    call matches(skr_mpi_box_filter(split, u, [2, 5], "fill", 9), &
                 box_filter(whole, [2, 5], "fill", 9))
    call matches(skr_mpi_box_filter(split, u, 3), box_filter(whole, 3))
    call matches(skr_mpi_sobel_filter(split, u, 2), sobel_filter(whole, 2))
    call matches(skr_mpi_filter(split, u, [2, 1], "wrap", median), median(whole))
    call skr_mpi_release(split)
  contains
    subroutine matches(block, wanted)
      type(skr_array), intent(in) :: block, wanted
      real(real64) :: x(m, n)
      x = wanted
      call expect(all(lbound(block) == split%lbound), "a filtered block's bounds")
      call same(skr_mpi_own(split, block), &
                x(split%first(1):split%last(1), split%first(2):split%last(2)))
    end subroutine matches
  end subroutine filters

  subroutine files()
    type(skr_mpi_split) :: split
    type(skr_array) :: u, v, whole
    integer(int64), allocatable :: extents(:)
    character(*), parameter :: header = "{'descr': '|u1', 'fortran_order': False, "// &
                                        "'shape': (23, 19)}"//char(10)
    character(4096) :: path
    integer :: unit, i, j
    call get_environment_variable("TMPDIR", path)
    if (path == "") path = "/tmp"
    path = trim(path)//"/skerry_mpi_test.npy"
    call scattered(split, u)
    call skr_mpi_save_npy(split, u, path)
    call skr_mpi_npy_shape(comm, path, extents)
    call expect(all(extents == [m, n]), "the file's shape")
    call skr_mpi_load_npy(split, v, path)
    call same(v, cells(split%lbound, split%ubound))
    if (me == 0) then
      call skr_load_npy(whole, path)
      call same(whole, cells([1, 1], [m, n]))
      open (newunit=unit, file=path, access="stream", status="replace", action="write")
      write (unit) char(147), "NUMPY", char(1), char(0), char(len(header)), char(0), header, &
        ((char(10*i + j), j=1, n), i=1, m)
      close (unit)
    end if
    call skr_deallocate(v)
    call skr_mpi_load_npy(split, v, path)
    call same(section(v, split%last(1), split%first(2)), &
              real(10*split%last(1) + split%first(2), real64), skr_int16)
    if (me == 0) then
      open (newunit=unit, file=path, action="read")
      close (unit, status="delete")
    end if
    call skr_mpi_release(split)
  end subroutine files

  subroutine mistakes()
    type(skr_mpi_split) :: split, other
    type(skr_array) :: u, v, flags
    character(300) :: message
    integer :: stat
    call skr_mpi_create_split(other, comm, [60, 4], [0, 5], .true., stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_shape, "wider than a block: dimension 2 has 4")
    call skr_mpi_create_split(other, comm, [60, 40], spread(1, 1, merge(3, 2, me == ranks - 1)), &
                              stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_argument, "halos has 3 values for 2 dimensions")
    call scattered(split, u)
    if (me /= ranks - 1) v = u
    call skr_mpi_exchange(split, v, stat, message)
    call failed_with(stat, message, skr_error_argument, "isn't allocated")
    if (me == ranks - 1) v = cells([1, 1], [3, 4])
    call skr_mpi_save_npy(split, v, "unused.npy", stat, message)
    call failed_with(stat, message, skr_error_shape, "(3,4), but this rank's block of (23,19)")
    call skr_assign(v, skr_mpi_box_filter(split, u, 3, merge("warp", "wrap", me == 0)), stat, &
                    message)
    call failed_with(stat, message, skr_error_argument, "rank 0: 'warp' isn't a boundary")
    call skr_assign(v, skr_mpi_filter(split, u, 1, "fill", misfit), stat, message)
    call failed_with(stat, message, skr_error_argument, "isn't allocated")
    if (me == 0) call skr_mpi_fail(skr_error_linalg, "it diverged")
    call skr_mpi_agree(split, stat, message)
    call failed_with(stat, message, skr_error_linalg, "rank 0: it diverged")
    call skr_allocate(flags, skr_logical, [m, n])
    call skr_mpi_gather(split, u, flags, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_type, "rank 0: can't convert")
    call skr_mpi_exchange(split, u)
    call same(u, cells(split%lbound, split%ubound))
    call skr_mpi_release(split)
  end subroutine mistakes

  subroutine no_leaks()
    integer(int64) :: before
    before = live_bytes()
    call overlap()
    call filters()
    call expect(live_bytes() == before, "memory is left behind")
  end subroutine no_leaks
end module mpi_cases

program mpi_tests
  use, intrinsic :: iso_c_binding, only: c_int
  use checks, only: finish, run
  use mpi_cases
  use skerry_mpi, only: skr_mpi_init
  implicit none(type, external)
  interface
    subroutine world_start(handle, number, count) bind(c)
      import
      implicit none(type, external)
      integer(c_int), intent(out) :: handle, number, count
    end subroutine world_start

    subroutine world_stop() bind(c)
      implicit none(type, external)
    end subroutine world_stop
  end interface

  call world_start(comm, me, ranks)
  call skr_mpi_init(comm)
  call run("an exchange fills the halos, in Fortran's order and bounds", halos)
  call run("scatter, an exchange in two steps, and gather", overlap)
  call run("reductions give what the intrinsics do", reductions)
  call run("filters have one process's bits", filters)
  call run("files of either order keep their subscripts", files)
  call run("a mistake on one rank is an error on all", mistakes)
  call run("no memory is left behind", no_leaks)
  call world_stop()
  call finish()
end program mpi_tests
