!> Tests that need a process of their own.
module program_tests
  use checks, only: expect, is_gfortran, run
  use skerry
  implicit none(type, external)
  private
  public :: test_programs, go_wrong

contains

  subroutine test_programs()
    call run("an error without stat ends the program with its cause", endings)
    call run("the examples agree with plain loops", examples)
  end subroutine test_programs

  !> What this program does when it is run as `PROGRAM --go-wrong HOW`.
  subroutine go_wrong(how)
    character(*), intent(in) :: how
    type(skr_array) :: a
    type(skr_array), allocatable :: boxed
    character(80) :: message
    integer :: unit
    a = [1, 2]
    select case (how)
    case ("assignment")
      a = 2*(a + [1, 2, 3])
    case ("boxed")
      boxed = a
    case ("boxed-native")
      boxed = [1, 2]
    case ("boxed-sum")
      boxed = sum(a)
    case ("move")
      call move_alloc(a, boxed)
    case ("compare")
      if ([1, 2]/sum(a) > 0) print *, "compared"
    case ("bound")
      print *, ubound(a, 2)
    case ("format")
      print "(f8.3)", sum(1.5*a)
    case ("short")
      open (newunit=unit, status="scratch", form="unformatted", access="stream", action="readwrite")
      write (unit) 1
      read (unit, pos=1) a
    case ("direct")
      open (newunit=unit, status="scratch", form="unformatted", access="direct", recl=8, &
            action="write")
      write (unit, rec=2) a
    case ("print")
      print *, a + [1, 2, 3]
    case ("errmsg")
      call skr_allocate(a, skr_int32, 1, errmsg=message)
    case default
      print *, size(spread(a, 2, huge(0)))
    end select
  end subroutine go_wrong

  function this_program() result(path)
    character(:), allocatable :: path
    character(4096) :: buffer
    call get_command_argument(0, buffer)
    path = trim(buffer)
  end function this_program

  !> The command's output has the text, and its status passes the shell's test `status`.
  subroutine expect_run(command, status, text)
    character(*), intent(in) :: command, status, text
    integer :: outcome, fault
    outcome = -1
    call execute_command_line("out=$("//command//" 2>&1); [ $? "//status//" ] && "// &
                              "case $out in *'"//text//"'*) exit; esac; echo $out; exit 3", &
                              exitstat=outcome, cmdstat=fault)
    call expect(fault == 0 .and. outcome == 0, command)
  end subroutine expect_run

  subroutine endings()
    character(:), allocatable :: command
    command = "'"//this_program()//"' --go-wrong "
    call expect_run(command//"assignment", "= 1", "skerry: +: shapes (2) and (3) don")
    call expect_run(command//"boxed", "= 1", "it needs no such attribute")
    call expect_run(command//"boxed-native", "= 1", "it needs no such attribute")
    call expect_run(command//"boxed-sum", "= 1", "it needs no such attribute")
    call expect_run(command//"move", "= 1", "it needs no such attribute")
    call expect_run(command//"compare", "= 1", "so write skr_array(x)")
    call expect_run(command//"bound", "= 1", "ubound: there is no dimension 2")
    call expect_run(command//"format", "!= 0", "runtime error")
    call expect_run(command//"short", "!= 0", "End of file")
    call expect_run(command//"print", "!= 0", "shapes (2) and (3)")
    if (is_gfortran()) call expect_run(command//"direct", "!= 0", "by direct access")
    call expect_run(command//"errmsg", "= 1", "the array is already allocated")
    call expect_run(command//"size", "= 1", "size: 4294967294 doesn")
  end subroutine endings

  !> They lie beside this program, and are built by the same compiler.
  subroutine examples()
    character(:), allocatable :: path
    path = this_program()
    path = "'"//path(:len(path) - len("tests"))
    call expect_run(path//"heat_example'", "= 0", "agree")
    call expect_run(path//"shallow_water_example'", "= 0", ".2182776")
  end subroutine examples
end module program_tests
