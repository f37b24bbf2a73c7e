!> CUDA modules, with their symbols and variables. An skr_module is a plain name, which may be
!> copied and lasts until it is released.
module skerry_modules
  use, intrinsic :: iso_c_binding, only: c_loc, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: int64
  use skerry_arrays, only: adopt, begin_write, end_write, skr_array
  use skerry_c, only: c_compile_options, c_module_compile, c_module_load, c_module_release, &
                      c_symbol_bind, c_symbol_resize, c_symbol_unbind, c_variable_read, &
                      c_variable_write, device_default
  use skerry_natives, only: bytes_in, native, native_of, stage, unstage
  use skerry_outcomes, only: check, ok, outcome, report
  use skerry_runtime, only: find_device
  use skerry_text, only: to_c
  implicit none(type, external)
  private
  public :: skr_module, skr_compile, skr_load, skr_release, skr_bind, skr_resize, skr_unbind
  public :: skr_read_variable, skr_write_variable, module_handle

  type :: skr_module
    private
    integer(int64) :: handle = 0
  end type skr_module

  interface skr_release
    module procedure release_module
  end interface skr_release

  !> A list of strings as C takes it.
  type :: string_list
    character(:), allocatable :: letters
    type(c_ptr), allocatable :: starts(:)
  end type string_list

contains

  pure integer(int64) function module_handle(module)
    type(skr_module), intent(in) :: module
    module_handle = module%handle
  end function module_handle

  subroutine list_for_c(list, address, count, strings)
    type(string_list), target, intent(inout) :: list
    type(c_ptr), intent(out) :: address
    integer, intent(out) :: count
    character(*), intent(in) :: strings(:)
    integer :: i, first
    count = size(strings)
    allocate (character(count*(len(strings) + 1)) :: list%letters)
    allocate (list%starts(count))
    do i = 1, count
      first = (i - 1)*(len(strings) + 1) + 1
      list%letters(first:first + len(strings)) = to_c(strings(i))
      list%starts(i) = c_loc(list%letters(first:first))
    end do
    address = c_null_ptr
    if (count > 0) address = c_loc(list%starts)
  end subroutine list_for_c

  subroutine skr_compile(module, source, options, include_paths, instantiations, device, stat, &
                         errmsg)
    type(skr_module), intent(out) :: module
    character(*), intent(in) :: source
    character(*), optional, intent(in) :: options(:), include_paths(:), instantiations(:), device
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    type(c_compile_options) :: c
    type(string_list), target :: lists(3)
    if (present(options)) call list_for_c(lists(1), c%options, c%option_count, options)
    if (present(include_paths)) then
      call list_for_c(lists(2), c%include_paths, c%include_path_count, include_paths)
    end if
    if (present(instantiations)) then
      call list_for_c(lists(3), c%instantiations, c%instantiation_count, instantiations)
    end if
    c%device = find_device(o, device)
    if (ok(o)) call check(o, c_module_compile(to_c(source), c, module%handle))
    call report(o, stat, errmsg)
  end subroutine skr_compile

  !> `image` holds the bytes of PTX, a cubin or a fatbin.
  subroutine skr_load(module, image, device, stat, errmsg)
    type(skr_module), intent(out) :: module
    character(*), target, intent(in) :: image
    character(*), optional, intent(in) :: device
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    type(c_ptr) :: bytes
    integer :: placement
    placement = find_device(o, device)
    bytes = c_null_ptr
    if (len(image) > 0) bytes = c_loc(image)
    if (ok(o)) call check(o, c_module_load(bytes, len(image, int64), placement, module%handle))
    call report(o, stat, errmsg)
  end subroutine skr_load

  subroutine release_module(module, stat, errmsg)
    type(skr_module), intent(inout) :: module
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    call check(o, c_module_release(module%handle))
    module%handle = 0
    call report(o, stat, errmsg)
  end subroutine release_module

  !> The kernels see later assignments to `array`, which keeps its shape and type from here on.
  subroutine skr_bind(module, name, array, read_only, stat, errmsg)
    type(skr_module), intent(in) :: module
    character(*), intent(in) :: name
    type(skr_array), intent(inout) :: array
    logical, optional, intent(in) :: read_only
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    integer(int64) :: handle
    integer :: writable
    writable = 1
    if (present(read_only)) writable = merge(0, 1, read_only)
    handle = begin_write(o, array)
    if (ok(o)) call check(o, c_symbol_bind(module%handle, to_c(name), handle, writable))
    call end_write(o, array, at_once=.true., fix=.true.)
    call report(o, stat, errmsg)
  end subroutine skr_bind

  !> Binds a copy of the bound array whose last dimension has `extent`, cut short or padded with
  !> zeros, and makes `array` that copy.
  subroutine skr_resize(module, name, array, extent, stat, errmsg)
    type(skr_module), intent(in) :: module
    character(*), intent(in) :: name
    type(skr_array), intent(inout) :: array
    integer, intent(in) :: extent
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    integer(int64) :: handle
    handle = 0
    call check(o, c_symbol_resize(module%handle, to_c(name), int(extent, int64), handle))
    call adopt(o, array, handle, [integer ::], device_default, fixed=.true.)
    call report(o, stat, errmsg)
  end subroutine skr_resize

  subroutine skr_unbind(module, name, stat, errmsg)
    type(skr_module), intent(in) :: module
    character(*), intent(in) :: name
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    call check(o, c_symbol_unbind(module%handle, to_c(name)))
    call report(o, stat, errmsg)
  end subroutine skr_unbind

  !> `value` is a native scalar or array of exactly the variable's bytes.
  subroutine skr_read_variable(module, name, value, stat, errmsg)
    type(skr_module), intent(in) :: module
    character(*), intent(in) :: name
    type(*), target, intent(inout) :: value(..)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    type(native) :: n
    type(c_ptr) :: address
    integer(int64), allocatable, target :: room(:)
    n = native_of(value)
    call stage(o, n, .false., room, address)
    if (ok(o)) call check(o, c_variable_read(module%handle, to_c(name), address, bytes_in(n)))
    if (ok(o)) call unstage(n, address)
    call report(o, stat, errmsg)
  end subroutine skr_read_variable

  subroutine skr_write_variable(module, name, value, stat, errmsg)
    type(skr_module), intent(in) :: module
    character(*), intent(in) :: name
    type(*), target, intent(in) :: value(..)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    type(native) :: n
    type(c_ptr) :: address
    integer(int64), allocatable, target :: room(:)
    n = native_of(value)
    call stage(o, n, .true., room, address)
    if (ok(o)) call check(o, c_variable_write(module%handle, to_c(name), address, bytes_in(n)))
    call report(o, stat, errmsg)
  end subroutine skr_write_variable
end module skerry_modules
