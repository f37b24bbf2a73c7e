!> Devices, settings and counters.
module skerry_runtime
  use, intrinsic :: iso_fortran_env, only: int64
  use skerry_c, only: c_device_find, c_finish_tuning, c_setting_set, c_stats, c_stats_get, &
                      device_default
  use skerry_holders, only: collect
  use skerry_outcomes, only: check, ok, outcome, report
  use skerry_text, only: lower_case, to_c
  implicit none(type, external)
  private
  public :: skr_set, skr_stats, skr_get_stats, skr_finish_tuning, find_device

  type :: skr_stats
    integer(int64) :: kernels = 0, compiles = 0, live_bytes = 0, peak_bytes = 0, reserved_bytes = 0
  end type skr_stats

contains

  !> Without a name, Skerry chooses.
  integer function find_device(o, name) result(device)
    type(outcome), intent(inout) :: o
    character(*), optional, intent(in) :: name
    device = device_default
    if (present(name) .and. ok(o)) call check(o, c_device_find(to_c(lower_case(name)), device))
  end function find_device

  subroutine skr_set(name, value, stat, errmsg)
    character(*), intent(in) :: name, value
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    call check(o, c_setting_set(to_c(name), to_c(value)))
    call report(o, stat, errmsg)
  end subroutine skr_set

  subroutine skr_finish_tuning()
    type(outcome) :: o
    call check(o, c_finish_tuning())
    call report(o)
  end subroutine skr_finish_tuning

  type(skr_stats) function skr_get_stats() result(stats)
    type(outcome) :: o
    type(c_stats) :: c
    call collect()
    call check(o, c_stats_get(c))
    call report(o)
    stats = skr_stats(c%kernels, c%compiles, c%live_bytes, c%peak_bytes, c%reserved_bytes)
  end function skr_get_stats
end module skerry_runtime
