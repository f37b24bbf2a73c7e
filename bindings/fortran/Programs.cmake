# Compiles Fortran with one of SKERRY_FORTRAN_COMPILERS.

# Compiles files in order, since each may use the modules of those before it.
# The objects' paths go to `objects_variable`, and the modules to the folder `modules`.
function(skerry_fortran_compile compiler modules objects_variable)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "SOURCES;FLAGS;DEPENDS")
  string(TOUPPER ${compiler} name)
  set(flags -std=f2018 -fPIC -J${modules} ${arg_FLAGS})
  if(compiler STREQUAL gfortran)
    # gfortran 12 takes the descriptors of arrays that aren't allocated yet for uninitialised, and
    # Skerry's `isnan` for its own extension.
    list(APPEND flags -frecursive -ffunction-sections -Wall -Wno-uninitialized
         -Wno-maybe-uninitialized -Wno-intrinsics-std)
  endif()
  if(SKERRY_WERROR)
    list(APPEND flags -Werror)
  endif()
  file(MAKE_DIRECTORY ${modules})
  set(objects "")
  foreach(source IN LISTS arg_SOURCES)
    get_filename_component(source ${source} ABSOLUTE)
    get_filename_component(stem ${source} NAME_WE)
    set(object ${modules}/${stem}.o)
    add_custom_command(
      OUTPUT ${object}
      COMMAND ${SKERRY_${name}} ${flags} -c ${source} -o ${object}
      DEPENDS ${source} ${objects} ${arg_DEPENDS}
      WORKING_DIRECTORY ${modules}
      COMMENT "Compiling ${stem} with ${compiler}" VERBATIM)
    list(APPEND objects ${object})
  endforeach()
  set(${objects_variable} ${objects} PARENT_SCOPE)
endfunction()

# Builds bin/`name` from sources that use Skerry's module. LIBRARIES are static libraries' targets.
function(skerry_fortran_program name compiler)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;FLAGS;LIBRARIES")
  string(TOUPPER ${compiler} upper)
  skerry_fortran_compile(
    ${compiler} ${CMAKE_CURRENT_BINARY_DIR}/${name}.dir objects SOURCES ${arg_SOURCES}
    FLAGS -I${PROJECT_BINARY_DIR}/fortran/${compiler} ${arg_FLAGS} DEPENDS skerry_${compiler})
  set(libraries ${arg_LIBRARIES} skerry_${compiler} skerry)
  list(TRANSFORM libraries REPLACE "(.+)" "$<TARGET_LINKER_FILE:\\1>" OUTPUT_VARIABLE files)
  if(compiler STREQUAL gfortran)
    # The GPU kit has no room for all of that library.
    list(APPEND files -static-libgfortran)
  endif()
  if(-fopenmp IN_LIST arg_FLAGS)
    list(APPEND files -fopenmp)
  endif()
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  add_custom_command(
    OUTPUT ${program}
    COMMAND ${SKERRY_${upper}} ${objects} ${files} -Wl,--gc-sections -Wl,-rpath,$ORIGIN/../lib
            ${SKERRY_FORTRAN_LINK_FLAGS} -o ${program}
    DEPENDS ${objects} ${libraries}
    COMMENT "Linking ${name}" VERBATIM)
  add_custom_target(${name}_program ALL DEPENDS ${program})
endfunction()
