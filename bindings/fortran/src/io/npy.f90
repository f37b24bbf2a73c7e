!> NumPy's .npy files. Skerry's axes are Fortran's dimensions reversed, so reversing them again
!> makes a(i, j) here NumPy's a[i - 1, j - 1].
module skerry_npy
  use, intrinsic :: iso_c_binding, only: c_null_ptr
  use, intrinsic :: iso_fortran_env, only: int64
  use skerry_arrays, only: give, give_computed, handle_of, skr_array, skr_assign
  use skerry_c, only: c_array_describe, c_array_info, c_array_transpose, c_npy_load, c_npy_save, &
                      device_default, dtype_u16, dtype_u32, dtype_u64, dtype_u8
  use skerry_holders, only: copy_of, release
  use skerry_outcomes, only: check, fail, ok, outcome, report, skr_error_file
  use skerry_text, only: to_c
  use skerry_types, only: skr_int16, skr_int32, skr_int64
  implicit none(type, external)
  private
  public :: skr_load_npy, skr_save_npy, signed

contains

  !> Fortran has no unsigned types, so each becomes the narrowest that holds its values.
  pure integer function signed(dtype)
    integer, intent(in) :: dtype
    select case (dtype)
    case (dtype_u8)
      signed = skr_int16
    case (dtype_u16)
      signed = skr_int32
    case (dtype_u32)
      signed = skr_int64
    case default
      signed = dtype
    end select
  end function signed

  pure logical function is_row_major(info)
    type(c_array_info), intent(in) :: info
    integer :: d
    is_row_major = all([(info%strides(d) == product(info%shape(d + 1:info%rank)), d=1, info%rank)])
  end function is_row_major

  !> Assigns the file's array to `array`.
  subroutine skr_load_npy(array, path, stat, errmsg)
    type(skr_array), intent(inout) :: array
    character(*), intent(in) :: path
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    type(c_array_info) :: info
    type(skr_array) :: contents
    integer(int64) :: loaded, view, copy
    loaded = 0
    view = 0
    call check(o, c_npy_load(to_c(path), device_default, loaded))
    if (ok(o)) call check(o, c_array_transpose(loaded, 0, c_null_ptr, view))
    call release(loaded)
    if (ok(o)) call check(o, c_array_describe(view, info))
    if (info%dtype == dtype_u64) then
      call fail(o, skr_error_file, "can't load """//trim(path)//""": no Fortran type holds uint64")
    end if
    if (is_row_major(info) .and. signed(info%dtype) == info%dtype) then
      call give_computed(o, contents, view)
    else
      copy = copy_of(o, view, signed(info%dtype))
      call release(view)
      call give(o, contents, copy)
    end if
    call skr_assign(array, contents, stat, errmsg)
  end subroutine skr_load_npy

  !> The file is in Fortran order, so the elements are written as they lie.
  subroutine skr_save_npy(array, path, stat, errmsg)
    type(skr_array), intent(in) :: array
    character(*), intent(in) :: path
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    integer(int64) :: handle, view
    handle = handle_of(o, array)
    view = 0
    if (ok(o)) call check(o, c_array_transpose(handle, 0, c_null_ptr, view))
    if (ok(o)) call check(o, c_npy_save(to_c(path), view))
    call release(view)
    call report(o, stat, errmsg)
  end subroutine skr_save_npy
end module skerry_npy
