!> Strings for messages, and to and from C.
!>
!> No function here has a result of deferred length: gfortran keeps that length in a static
!> variable, which threads would share.
module skerry_text
  use, intrinsic :: iso_c_binding, only: c_char, c_f_pointer, c_null_char, c_ptr, c_size_t
  use, intrinsic :: iso_fortran_env, only: int32, int64
  implicit none(type, external)
  private
  public :: text, to_c, from_c, lower_case

  !> A number, or a shape as in "(3,4)".
  interface text
    module procedure text_of_int32, text_of_int64, text_of_shape
  end interface text

  interface
    integer(c_size_t) function c_length(string) bind(c, name="strlen")
      import
      implicit none(type, external)
      type(c_ptr), value, intent(in) :: string
    end function c_length
  end interface

contains

  pure function padded(numbers) result(string)
    integer(int64), intent(in) :: numbers(:)
    character(21*size(numbers) + 1) :: string
    write (string, "(*(i0, :, ','))") numbers
  end function padded

  pure function text_of_int64(number) result(string)
    integer(int64), intent(in) :: number
    character(len_trim(padded([number]))) :: string
    string = padded([number])
  end function text_of_int64

  pure function text_of_int32(number) result(string)
    integer(int32), intent(in) :: number
    character(len_trim(padded([int(number, int64)]))) :: string
    string = padded([int(number, int64)])
  end function text_of_int32

  pure function text_of_shape(extents) result(string)
    integer(int64), intent(in) :: extents(:)
    character(len_trim(padded(extents)) + 2) :: string
    string = "("//trim(padded(extents))//")"
  end function text_of_shape

  !> Without its trailing blanks, and with a null.
  pure function to_c(string) result(terminated)
    character(*), intent(in) :: string
    character(len_trim(string) + 1) :: terminated
    terminated = trim(string)//c_null_char
  end function to_c

  subroutine from_c(address, string)
    type(c_ptr), intent(in) :: address
    character(:), allocatable, intent(out) :: string
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [c_length(address)])
    allocate (character(size(letters)) :: string)
    string(:) = transfer(letters, string)
  end subroutine from_c

  pure function lower_case(string) result(lowered)
    character(*), intent(in) :: string
    character(len(string)) :: lowered
    integer :: i
    lowered = string
    do i = 1, len(string)
      if (string(i:i) >= "A" .and. string(i:i) <= "Z") then
        lowered(i:i) = achar(iachar(string(i:i)) + 32)
      end if
    end do
  end function lower_case
end module skerry_text
