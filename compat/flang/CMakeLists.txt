# CUDA Fortran's host side. Other folders test for the target skerry_cuf to see whether it is built.
if(NOT SKERRY_FORTRAN)
  message(STATUS "Skipping CUDA Fortran: SKERRY_FORTRAN is off")
  return()
endif()
set(llvm 22)
if(SKERRY_FLANG)
  file(REAL_PATH ${SKERRY_FLANG} flang)
  cmake_path(GET flang PARENT_PATH llvm_programs)
  find_program(SKERRY_FIR_OPT NAMES fir-opt-${llvm} fir-opt HINTS ${llvm_programs} DOC "flang's fir-opt")
  find_path(SKERRY_FLANG_INCLUDE_DIR flang/Version.inc HINTS ${llvm_programs}/../include NO_DEFAULT_PATH)
endif()
if(NOT (SKERRY_FLANG AND SKERRY_FIR_OPT AND SKERRY_FLANG_INCLUDE_DIR))
  message(STATUS "Skipping CUDA Fortran: it needs flang-${llvm}, with its fir-opt and its headers")
  return()
endif()

include(../Adapter.cmake)
skerry_add_adapter(skerry_cuf allocation.cpp assignment.cpp copy.cpp descriptor.cpp failure.cpp
                   memory.cpp section.cpp streams.cpp variables.cpp version.cpp)
target_include_directories(skerry_cuf_objects SYSTEM PRIVATE ${SKERRY_FLANG_INCLUDE_DIR})
target_include_directories(skerry_cuf SYSTEM INTERFACE ${SKERRY_FLANG_INCLUDE_DIR})
# flang's runtime is static, so the program supplies it.
target_link_options(skerry_cuf PRIVATE LINKER:-z,undefs)
target_link_options(skerry_cuf_installed PRIVATE LINKER:-z,undefs)

set(module_folder ${PROJECT_BINARY_DIR}/fortran/flang)
set(module ${module_folder}/skerry_cudafor.mod)
file(MAKE_DIRECTORY ${module_folder})
# flang leaves an unchanged module's file alone, and so its date.
add_custom_command(
  OUTPUT ${module} DEPENDS skerry_cudafor.f90 VERBATIM
  COMMAND ${SKERRY_FLANG} -fsyntax-only -J ${module_folder} ${CMAKE_CURRENT_SOURCE_DIR}/skerry_cudafor.f90
  COMMAND ${CMAKE_COMMAND} -E touch ${module})
add_custom_target(skerry_cudafor ALL DEPENDS ${module})
install(FILES ${module} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/skerry/fortran/flang)

# The script finds `libraries` and `modules` relative to its own folder.
function(skerry_cuf_script script folder libraries modules)
  file(RELATIVE_PATH libraries ${folder} ${libraries})
  file(RELATIVE_PATH modules ${folder} ${modules})
  configure_file(skerry-cuf.in ${script} @ONLY)
endfunction()
skerry_cuf_script(${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/skerry-cuf ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
                  ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} ${module_folder})
skerry_cuf_script(${CMAKE_CURRENT_BINARY_DIR}/skerry-cuf ${CMAKE_INSTALL_FULL_BINDIR}
                  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR}/skerry/fortran/flang)
configure_file(prepare.awk ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/skerry/prepare.awk COPYONLY)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/skerry-cuf TYPE BIN)
install(FILES prepare.awk DESTINATION ${CMAKE_INSTALL_LIBDIR}/skerry)

# skerry_cuf_program(TARGET SOURCE...) builds bin/TARGET from CUDA Fortran, as a user would.
function(skerry_cuf_program target)
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${target})
  set(script ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/skerry-cuf)
  set(own_modules ${CMAKE_CURRENT_BINARY_DIR}/${target}.modules)
  file(MAKE_DIRECTORY ${own_modules})
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE sources)
  set(needs skerry_cuf skerry_cudafor ${PROJECT_BINARY_DIR}/fortran/flang/skerry_cudafor.mod)
  if(TARGET skerry_flang)
    list(APPEND needs skerry_flang ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libskerry_flang.a)
  endif()
  add_custom_command(
    OUTPUT ${program} VERBATIM
    DEPENDS ${sources} ${needs} ${script} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/skerry/prepare.awk
    COMMAND ${CMAKE_COMMAND} -E env SKERRY_FLANG=${SKERRY_FLANG} SKERRY_FIR_OPT=${SKERRY_FIR_OPT}
            ${script} -O2 $<$<BOOL:${SKERRY_WERROR}>:-Werror> -J ${own_modules} ${sources}
            -Wl,--gc-sections -o ${program}
    COMMAND_EXPAND_LISTS)
  add_custom_target(${target} ALL DEPENDS ${program})
endfunction()
