!> Moves cells between ranks, and to and from files.
module skerry_mpi_moves
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use skerry_arrays, only: assign_result, begin_write, end_write, give_computed, handle_of, &
                           is_allocated, skr_array
  use skerry_c, only: c_array_describe, c_array_info, device_default, dtype_u64
  use skerry_holders, only: copy_of, release
  use skerry_mpi_c, only: c_mpi_exchange, c_mpi_exchange_begin, c_mpi_exchange_end, c_mpi_gather, &
                          c_mpi_npy_load, c_mpi_npy_save, c_mpi_npy_shape, c_mpi_scatter
  use skerry_mpi_splits, only: agree, give_block, share, skr_mpi_split, split_handle, take
  use skerry_npy, only: signed
  use skerry_outcomes, only: check, fail, ok, outcome, report, skr_error_file
  use skerry_runtime, only: find_device
  use skerry_text, only: to_c
  implicit none(type, external)
  private
  public :: skr_mpi_ticket, skr_mpi_exchange, skr_mpi_begin_exchange, skr_mpi_end_exchange
  public :: skr_mpi_scatter, skr_mpi_gather, skr_mpi_npy_shape, skr_mpi_load_npy, skr_mpi_save_npy

  !> An exchange that has begun.
  type :: skr_mpi_ticket
    integer(int64), private :: number = 0
  end type skr_mpi_ticket

contains

  subroutine skr_mpi_exchange(split, block, stat, errmsg)
    type(skr_mpi_split), intent(in) :: split
    type(skr_array), intent(inout) :: block
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    integer(int64) :: handle
    handle = begin_write(o, block)
    call share(o)
    call take(o, c_mpi_exchange(split_handle(split), handle))
    call end_write(o, block, at_once=.true.)
    call report(o, stat, errmsg)
  end subroutine skr_mpi_exchange

  subroutine skr_mpi_begin_exchange(split, block, ticket, stat, errmsg)
    type(skr_mpi_split), intent(in) :: split
    type(skr_array), intent(in) :: block
    type(skr_mpi_ticket), intent(out) :: ticket
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    integer(int64) :: handle
    handle = handle_of(o, block)
    call share(o)
    call take(o, c_mpi_exchange_begin(split_handle(split), handle, ticket%number))
    call report(o, stat, errmsg)
  end subroutine skr_mpi_begin_exchange

  subroutine skr_mpi_end_exchange(split, block, ticket, stat, errmsg)
    type(skr_mpi_split), intent(in) :: split
    type(skr_array), intent(inout) :: block
    type(skr_mpi_ticket), intent(in) :: ticket
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    integer(int64) :: handle
    handle = begin_write(o, block)
    call share(o)
    call take(o, c_mpi_exchange_end(split_handle(split), ticket%number, handle))
    call end_write(o, block, at_once=.true.)
    call report(o, stat, errmsg)
  end subroutine skr_mpi_end_exchange

  pure integer function rank_or_first(root)
    integer, optional, intent(in) :: root
    rank_or_first = 0
    if (present(root)) rank_or_first = root
  end function rank_or_first

  !> After a collective call that succeeded.
  subroutine assign_block(o, block, split, handle)
    type(outcome), intent(inout) :: o
    type(skr_array), intent(inout) :: block
    type(skr_mpi_split), intent(in) :: split
    integer(int64), intent(in) :: handle
    type(skr_array) :: part
    call give_block(o, part, split, handle)
    call assign_result(o, block, part)
    call agree(o, split)
  end subroutine assign_block

  !> `whole` need be allocated only on the root.
  subroutine skr_mpi_scatter(split, whole, block, root, stat, errmsg)
    type(skr_mpi_split), intent(in) :: split
    type(skr_array), intent(in) :: whole
    type(skr_array), intent(inout) :: block
    integer, optional, intent(in) :: root
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    integer(int64) :: handle, made
    handle = 0
    made = 0
    if (is_allocated(whole)) handle = handle_of(o, whole)
    call share(o)
    call take(o, c_mpi_scatter(split_handle(split), handle, rank_or_first(root), device_default, &
                               made))
    if (ok(o)) call assign_block(o, block, split, made)
    call report(o, stat, errmsg)
  end subroutine skr_mpi_scatter

  !> `whole` changes only on the root.
  subroutine skr_mpi_gather(split, block, whole, root, device, stat, errmsg)
    type(skr_mpi_split), intent(in) :: split
    type(skr_array), intent(in) :: block
    type(skr_array), intent(inout) :: whole
    integer, optional, intent(in) :: root
    character(*), optional, intent(in) :: device
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    type(skr_array) :: gathered
    integer(int64) :: handle, made
    integer :: placement
    handle = handle_of(o, block)
    placement = find_device(o, device)
    made = 0
    call share(o)
    call take(o, c_mpi_gather(split_handle(split), handle, rank_or_first(root), placement, made))
    if (ok(o)) then
      if (made /= 0) call give_computed(o, gathered, made)
      if (made /= 0) call assign_result(o, whole, gathered)
      call agree(o, split)
    end if
    call report(o, stat, errmsg)
  end subroutine skr_mpi_gather

  subroutine skr_mpi_npy_shape(comm, path, shape, stat, errmsg)
    integer, intent(in) :: comm
    character(*), intent(in) :: path
    integer(int64), allocatable, intent(out) :: shape(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    integer(int64) :: extents(32)
    integer(int32) :: count
    count = 0
    extents = 0
    call take(o, c_mpi_npy_shape(comm, to_c(path), count, extents))
    if (ok(o)) shape = extents(:count)
    call report(o, stat, errmsg)
  end subroutine skr_mpi_npy_shape

  subroutine skr_mpi_load_npy(split, block, path, stat, errmsg)
    type(skr_mpi_split), intent(in) :: split
    type(skr_array), intent(inout) :: block
    character(*), intent(in) :: path
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    type(c_array_info) :: info
    integer(int64) :: loaded, copy
    loaded = 0
    call take(o, c_mpi_npy_load(split_handle(split), to_c(path), device_default, loaded))
    if (ok(o)) then
      call check(o, c_array_describe(loaded, info))
      if (info%dtype == dtype_u64) then
        call fail(o, skr_error_file, "the file holds uint64, for which Fortran has no type")
      end if
      copy = copy_of(o, loaded, signed(info%dtype))
      call release(loaded)
      call assign_block(o, block, split, copy)
    end if
    call report(o, stat, errmsg)
  end subroutine skr_mpi_load_npy

  subroutine skr_mpi_save_npy(split, block, path, stat, errmsg)
    type(skr_mpi_split), intent(in) :: split
    type(skr_array), intent(in) :: block
    character(*), intent(in) :: path
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    integer(int64) :: handle
    handle = handle_of(o, block)
    call share(o)
    call take(o, c_mpi_npy_save(split_handle(split), to_c(path), handle))
    call report(o, stat, errmsg)
  end subroutine skr_mpi_save_npy
end module skerry_mpi_moves
