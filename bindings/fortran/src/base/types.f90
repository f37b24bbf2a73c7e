!> Element types, and Fortran's rules for mixing them.
module skerry_types
  use skerry_c, only: dtype_bool, dtype_cf32, dtype_cf64, dtype_f32, dtype_f64, dtype_i16, &
                      dtype_i32, dtype_i64, dtype_i8
  use skerry_outcomes, only: fail, outcome, skr_error_type
  use skerry_text, only: text
  implicit none(type, external)
  private
  public :: is_in, bytes_of, part_of, kind_of, promoted, of_kind, real_of_kind
  public :: require_in, require_convertible

  integer, parameter, public :: skr_logical = dtype_bool, skr_int8 = dtype_i8, &
                                skr_int16 = dtype_i16, skr_int32 = dtype_i32, &
                                skr_int64 = dtype_i64, skr_real32 = dtype_f32, &
                                skr_real64 = dtype_f64, skr_complex32 = dtype_cf32, &
                                skr_complex64 = dtype_cf64
  integer, parameter, public :: no_type = -1

  !> Families of types, as sets of bits.
  integer, parameter, public :: logicals = 2**skr_logical
  integer, parameter, public :: integers = 2**skr_int8 + 2**skr_int16 + 2**skr_int32 + 2**skr_int64
  integer, parameter, public :: reals = 2**skr_real32 + 2**skr_real64
  integer, parameter, public :: complexes = 2**skr_complex32 + 2**skr_complex64
  integer, parameter, public :: ordered = integers + reals, inexact = reals + complexes
  integer, parameter, public :: numbers = ordered + complexes, all_types = numbers + logicals

contains

  pure logical function is_in(dtype, family)
    integer, intent(in) :: dtype, family
    is_in = .false.
    if (dtype >= 0 .and. dtype < bit_size(family)) is_in = btest(family, dtype)
  end function is_in

  !> The type of a complex one's parts. Any other is given back.
  pure integer function part_of(dtype)
    integer, intent(in) :: dtype
    part_of = dtype
    if (dtype == skr_complex32) part_of = skr_real32
    if (dtype == skr_complex64) part_of = skr_real64
  end function part_of

  !> A number's kind, under both compilers.
  pure integer function kind_of(dtype)
    integer, intent(in) :: dtype
    kind_of = bytes_of(part_of(dtype))
  end function kind_of

  pure integer function bytes_of(dtype)
    integer, intent(in) :: dtype
    select case (dtype)
    case (skr_int16)
      bytes_of = 2
    case (skr_int32, skr_real32)
      bytes_of = 4
    case (skr_int64, skr_real64, skr_complex32)
      bytes_of = 8
    case (skr_complex64)
      bytes_of = 16
    case default
      bytes_of = 1
    end select
  end function bytes_of

  !> A real beats any integer, a number beats a logical, and otherwise the larger kind wins. The
  !> result is complex if either is.
  pure integer function promoted(first, second)
    integer, intent(in) :: first, second
    promoted = merge(part_of(first), part_of(second), &
                     weight(part_of(first)) > weight(part_of(second)))
    if (is_in(first, complexes) .or. is_in(second, complexes)) then
      promoted = merge(skr_complex32, skr_complex64, promoted == skr_real32)
    end if
  contains
    pure integer function weight(dtype)
      integer, intent(in) :: dtype
      weight = 0
      if (is_in(dtype, all_types)) weight = 1
      if (is_in(dtype, numbers)) weight = 2*bytes_of(dtype)
      if (is_in(dtype, reals)) weight = 100*bytes_of(dtype)
    end function weight
  end function promoted

  !> The type in `family` of that kind, or of the default kind.
  integer function of_kind(o, name, family, kind) result(dtype)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    integer, intent(in) :: family
    integer, optional, intent(in) :: kind
    integer :: wanted
    wanted = 4
    if (present(kind)) wanted = kind
    do dtype = 0, bit_size(family) - 1
      if (is_in(dtype, family) .and. kind_of(dtype) == wanted) return
    end do
    dtype = no_type
    call fail(o, skr_error_type, name//": arrays have no kind "//text(wanted))
  end function of_kind

  !> The real type of that kind, or real(8).
  integer function real_of_kind(o, name, kind) result(dtype)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    integer, optional, intent(in) :: kind
    dtype = skr_real64
    if (present(kind)) dtype = of_kind(o, name, reals, kind)
  end function real_of_kind

  pure function name_of(dtype) result(name)
    integer, intent(in) :: dtype
    character(16) :: name
    if (is_in(dtype, integers)) then
      name = "integer("//text(bytes_of(dtype))//")"
    else if (is_in(dtype, reals)) then
      name = "real("//text(bytes_of(dtype))//")"
    else if (is_in(dtype, complexes)) then
      name = "complex("//text(kind_of(dtype))//")"
    else if (is_in(dtype, logicals)) then
      name = "logical"
    else
      name = "any other type"
    end if
  end function name_of

  pure subroutine require_in(o, name, dtype, family)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    integer, intent(in) :: dtype, family
    character(24) :: wanted
    if (is_in(dtype, family)) return
    select case (family)
    case (logicals)
      wanted = "logicals"
    case (integers)
      wanted = "integers"
    case (reals)
      wanted = "reals"
    case (complexes)
      wanted = "complex numbers"
    case (inexact)
      wanted = "reals or complex numbers"
    case (ordered)
      wanted = "integers or reals"
    case (numbers)
      wanted = "numbers"
    case default
      wanted = "numbers or logicals"
    end select
    call fail(o, skr_error_type, name//" takes "//trim(wanted)//", not "//trim(name_of(dtype)))
  end subroutine require_in

  pure subroutine require_convertible(o, from, to)
    type(outcome), intent(inout) :: o
    integer, intent(in) :: from, to
    if ((from == skr_logical) .eqv. (to == skr_logical)) return
    call fail(o, skr_error_type, "can't convert "//trim(name_of(from))//" to "//trim(name_of(to)))
  end subroutine require_convertible
end module skerry_types
