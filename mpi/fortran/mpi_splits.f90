!> Splits, and how a collective call shares its outcome.
!>
!> A procedure always reaches its collective call. If it has failed by then, `share` makes that call
!> fail in the same way on every rank.
module skerry_mpi_splits
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use skerry_allocation, only: skr_allocate
  use skerry_arrays, only: adopt, give, handle_of, skr_array
  use skerry_c, only: device_default
  use skerry_mpi_c, only: c_mpi_agree, c_mpi_fail, c_mpi_init, c_mpi_last_error, c_mpi_own, &
                          c_mpi_split, c_mpi_split_describe, c_mpi_split_release, c_split_info
  use skerry_natives, only: most_dimensions, read_integers
  use skerry_outcomes, only: fail, ok, outcome, report, skr_error_argument, skr_error_handle, &
                             skr_error_shape
  use skerry_text, only: from_c, text, to_c
  use skerry_transfers, only: reversed
  implicit none(type, external)
  private
  public :: skr_mpi_split, skr_mpi_init, skr_mpi_fail, skr_mpi_create_split, skr_mpi_release
  public :: skr_mpi_agree, skr_mpi_allocate, skr_mpi_own
  public :: share, take, agree, split_handle, give_block, read_per_dimension

  !> Subscripts are those of the global array, which start at 1.
  type :: skr_mpi_split
    integer(int64), private :: handle = 0
    integer, allocatable :: shape(:), parts(:)
    integer, allocatable :: first(:), last(:)  !< of the cells that this rank owns
    integer, allocatable :: lbound(:), ubound(:)  !< of its block, which has the halo too
  end type skr_mpi_split

contains

  subroutine share(o)
    type(outcome), intent(in) :: o
    integer :: status
    if (.not. ok(o)) status = c_mpi_fail(o%status, to_c(o%message))
  end subroutine share

  !> A failed call's message replaces this rank's own.
  subroutine take(o, status)
    type(outcome), intent(inout) :: o
    integer, intent(in) :: status
    if (status == 0) return
    o%status = status
    call from_c(c_mpi_last_error(), o%message)
  end subroutine take

  !> For work that follows a collective call which succeeded.
  subroutine agree(o, split)
    type(outcome), intent(inout) :: o
    type(skr_mpi_split), intent(in) :: split
    call share(o)
    call take(o, c_mpi_agree(split%handle))
  end subroutine agree

  pure integer(int64) function split_handle(split)
    type(skr_mpi_split), intent(in) :: split
    split_handle = split%handle
  end function split_handle

  !> Makes `r` the owner of a block, with the block's bounds, or has it carry the failure.
  subroutine give_block(o, r, split, handle)
    type(outcome), intent(inout) :: o
    type(skr_array), intent(inout) :: r
    type(skr_mpi_split), intent(in) :: split
    integer(int64), intent(in) :: handle
    if (ok(o)) call adopt(o, r, handle, split%lbound, device_default, fixed=.false.)
    if (.not. ok(o)) call give(o, r, 0_int64)
  end subroutine give_block

  !> From a list, or a scalar for every dimension.
  subroutine read_per_dimension(o, name, given, values)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    type(*), intent(in) :: given(..)
    integer(int64), intent(inout) :: values(:)
    integer(int64), allocatable :: found(:)
    call read_integers(o, name, given, found)
    if (.not. ok(o)) return
    if (rank(given) == 0) then
      values = found(1)
    else if (size(found) == size(values)) then
      values = found
    else
      call fail(o, skr_error_argument, name//" has "//text(size(found))//" values for "// &
                text(size(values))//" dimensions")
    end if
  end subroutine read_per_dimension

  subroutine skr_mpi_init(comm, stat, errmsg)
    integer, intent(in) :: comm
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    call take(o, c_mpi_init(comm))
    call report(o, stat, errmsg)
  end subroutine skr_mpi_init

  subroutine skr_mpi_fail(status, message)
    integer, intent(in) :: status
    character(*), intent(in) :: message
    type(outcome) :: o
    call take(o, c_mpi_fail(status, to_c(message)))
    call report(o)
  end subroutine skr_mpi_fail

  subroutine skr_mpi_agree(split, stat, errmsg)
    type(skr_mpi_split), intent(in) :: split
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    call agree(o, split)
    call report(o, stat, errmsg)
  end subroutine skr_mpi_agree

  subroutine read_flags(o, given, flags)
    type(outcome), intent(inout) :: o
    logical, intent(in) :: given(..)
    integer(int64), intent(inout) :: flags(:)
    select rank (given)
    rank (0)
      flags = merge(1, 0, given)
    rank (1)
      call read_per_dimension(o, "periodic", merge(1, 0, given), flags)
    rank default
      call fail(o, skr_error_argument, "periodic takes a scalar or a list")
    end select
  end subroutine read_flags

  subroutine skr_mpi_create_split(split, comm, shape, halos, periodic, parts, stat, errmsg)
    type(skr_mpi_split), intent(inout) :: split
    integer, intent(in) :: comm
    type(*), intent(in) :: shape(..)
    type(*), optional, intent(in) :: halos(..), parts(..)
    logical, optional, intent(in) :: periodic(..)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    integer(int64), allocatable :: extents(:), widths(:), counts(:), flags(:)
    integer(int64) :: made
    call read_integers(o, "a shape", shape, extents)
    allocate (widths(size(extents)), counts(size(extents)), flags(size(extents)), source=0_int64)
    if (present(halos)) call read_per_dimension(o, "halos", halos, widths)
    if (present(parts)) call read_per_dimension(o, "parts", parts, counts)
    if (present(periodic)) call read_flags(o, periodic, flags)
    if (allocated(split%shape)) call fail(o, skr_error_argument, "the split is already made")
    if (size(extents) > most_dimensions .or. any(extents > huge(0) - max(widths, 0_int64))) then
      call fail(o, skr_error_shape, "shape "//text(extents)//" has more than 15 dimensions, "// &
                "or subscripts that don't fit default integers")
    end if
    made = 0
    call share(o)
    call take(o, c_mpi_split(comm, size(extents), reversed(extents), reversed(counts), &
                             reversed(widths), int(reversed(flags), int32), made))
    if (ok(o)) call describe(o, split, made)
    call report(o, stat, errmsg)
  end subroutine skr_mpi_create_split

  subroutine describe(o, split, handle)
    type(outcome), intent(inout) :: o
    type(skr_mpi_split), intent(inout) :: split
    integer(int64), intent(in) :: handle
    type(c_split_info) :: info
    call take(o, c_mpi_split_describe(handle, info))
    split%handle = handle
    split%shape = int(info%shape(info%rank:1:-1))
    split%parts = int(info%parts(info%rank:1:-1))
    split%first = int(info%own_start(info%rank:1:-1)) + 1
    split%last = split%first + int(info%own_shape(info%rank:1:-1)) - 1
    split%lbound = int(info%block_start(info%rank:1:-1)) + 1
    split%ubound = split%lbound + int(info%block_shape(info%rank:1:-1)) - 1
  end subroutine describe

  !> The handle stays, since it leads a mistaken call to the other ranks.
  subroutine skr_mpi_release(split, stat, errmsg)
    type(skr_mpi_split), intent(inout) :: split
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    call take(o, c_mpi_split_release(split%handle))
    if (allocated(split%shape)) then
      deallocate (split%shape, split%parts, split%first, split%last, split%lbound, split%ubound)
    end if
    call report(o, stat, errmsg)
  end subroutine skr_mpi_release

  !> A block of zeros, with the block's bounds.
  subroutine skr_mpi_allocate(split, block, type, stat, errmsg)
    type(skr_mpi_split), intent(in) :: split
    type(skr_array), intent(inout) :: block
    integer, intent(in) :: type
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    if (allocated(split%shape)) then
      call skr_allocate(block, type, split%ubound - split%lbound + 1, stat=stat, errmsg=errmsg, &
                        lbound=split%lbound)
    else
      call report(outcome(skr_error_handle, "the split isn't made"), stat, errmsg)
    end if
  end subroutine skr_mpi_allocate

  function skr_mpi_own(split, block) result(r)
    type(skr_mpi_split), intent(in) :: split
    type(skr_array), intent(in) :: block
    type(skr_array) :: r
    type(outcome) :: o
    integer(int64) :: handle, view
    handle = handle_of(o, block)
    view = 0
    if (ok(o)) call take(o, c_mpi_own(split%handle, handle, view))
    call give(o, r, view)
  end function skr_mpi_own
end module skerry_mpi_splits
