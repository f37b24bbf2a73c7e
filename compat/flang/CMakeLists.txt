# CUDA Fortran. Other folders test for the target skerry_cuf to see whether it is built.
if(NOT SKERRY_FORTRAN)
  message(STATUS "Skipping CUDA Fortran: SKERRY_FORTRAN is off")
  return()
endif()
set(llvm 22)
set(missing "")
if(SKERRY_FLANG)
  file(REAL_PATH ${SKERRY_FLANG} flang)
  get_filename_component(llvm_root ${flang}/../.. ABSOLUTE)
endif()
foreach(need "flang-${llvm};include/flang/Version.inc" "llvm-${llvm}-dev;lib/libLLVM.so"
        "libmlir-${llvm}-dev;include/mlir/IR/Builders.h" "clang-${llvm};bin/clang++"
        "libclang-${llvm}-dev;include/clang/Basic/Diagnostic.h")
  list(POP_FRONT need package)
  if(NOT SKERRY_FLANG OR NOT EXISTS ${llvm_root}/${need})
    list(APPEND missing ${package})
  endif()
endforeach()
if(missing OR NOT TARGET skerry_flang)
  list(JOIN missing " " missing)
  message(STATUS "Skipping CUDA Fortran: it needs the Fortran module for flang, and ${missing}")
  return()
endif()

set(private_folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/skerry)
set(module_folder ${PROJECT_BINARY_DIR}/fortran/flang)
set(script ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/skerry-cuf)
file(MAKE_DIRECTORY ${private_folder})
add_subdirectory(compiler)
add_subdirectory(device)
add_subdirectory(runtime)
add_subdirectory(modules)

# The script finds `libraries` and `modules` relative to its own folder. `own_python` is relative
# already: it is empty, or the environment that scripts/install-libdevice makes.
function(skerry_cuf_script script folder libraries modules own_python)
  file(RELATIVE_PATH libraries ${folder} ${libraries})
  file(RELATIVE_PATH modules ${folder} ${modules})
  configure_file(skerry-cuf.in ${script} @ONLY)
endfunction()
skerry_cuf_script(${script} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
                  ${module_folder} ../nvvm)
skerry_cuf_script(${CMAKE_CURRENT_BINARY_DIR}/skerry-cuf ${CMAKE_INSTALL_FULL_BINDIR}
                  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR}/skerry/fortran/flang
                  "")
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/skerry-cuf TYPE BIN)

# skerry_cuf_program(TARGET SOURCE... [OPTIONS OPTION...]) builds bin/TARGET, as a user would.
function(skerry_cuf_program target)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" OPTIONS)
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${target})
  set(script ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/skerry-cuf)
  set(own_modules ${CMAKE_CURRENT_BINARY_DIR}/${target}.modules)
  file(MAKE_DIRECTORY ${own_modules})
  list(TRANSFORM _UNPARSED_ARGUMENTS PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE sources)
  add_custom_command(
    OUTPUT ${program} VERBATIM COMMAND_EXPAND_LISTS
    DEPENDS ${sources} ${script} skerry_cuf skerry_cuf_compiler skerry_cuf_modules skerry_flang
            skerry_cuf_device ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/skerry/gpu.bc
            ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/skerry/cpu.bc
    COMMAND ${script} -O2 $<$<BOOL:${SKERRY_WERROR}>:-Werror> ${_OPTIONS} -J ${own_modules}
            ${sources} -Wl,--gc-sections -o ${program})
  add_custom_target(${target} ALL DEPENDS ${program})
endfunction()
