# The Fortran module with its tests and examples, over the library that is already in SKERRY_BUILD.
# scripts/check-compilers builds it with another gfortran.
cmake_minimum_required(VERSION 3.22)
project(SkerryFortran LANGUAGES C)
include(GNUInstallDirs)
enable_testing()

get_filename_component(PROJECT_SOURCE_DIR ../../.. ABSOLUTE)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/archives)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK ${SKERRY_BUILD}/lib ${PROJECT_BINARY_DIR}/lib SYMBOLIC)
add_compile_options(-Wall -Wextra -Werror)
# A compiler with a system root of its own can't find what the library needs.
set(SKERRY_FORTRAN_LINK_FLAGS -Wl,--allow-shlib-undefined)

add_library(skerry SHARED IMPORTED)
set_target_properties(skerry PROPERTIES IMPORTED_LOCATION ${SKERRY_BUILD}/lib/libskerry.so
                                        INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include)

foreach(folder bindings examples tests)
  add_subdirectory(${PROJECT_SOURCE_DIR}/${folder}/fortran ${folder})
endforeach()
