# Builds `use skerry` with each compiler that is found: modules in fortran/<compiler>, and their code
# in lib/libskerry_<compiler>.a.
include(Compilers.cmake)
include(Programs.cmake)
if(NOT SKERRY_FORTRAN_COMPILERS)
  return()
endif()

# Each uses only those before it.
set(base c.fypp text.f90 outcomes.f90 choices.f90 types.f90 natives.f90)
set(arrays holders.f90 transfers.f90 assignments.f90 arrays.fypp scalars.fypp operands.f90
    sections.fypp runtime.f90 allocation.f90)
set(intrinsics operators.fypp conversions.fypp elementals.fypp inquiries.fypp creation.f90
    rearrangements.fypp reductions.fypp locations.fypp masks.fypp)
set(numerics subscripts.fypp padding.f90 repetitions.fypp ranks.f90 tallies.f90 convolution.fypp
    fourier.fypp matrices.f90 solvers.f90 factorizations.f90 filters.f90 morphology.fypp
    regions.fypp resampling.f90)
set(io records.fypp npy.f90)
set(kernels streams.f90 modules.f90 launches.fypp)
set(files "")
foreach(group base arrays intrinsics numerics io kernels)
  list(TRANSFORM ${group} PREPEND ${group}/)
  list(APPEND files ${${group}})
endforeach()
list(APPEND files skerry.f90)

set(folder ${PROJECT_BINARY_DIR}/fortran)
file(MAKE_DIRECTORY ${folder}/generated)
file(GLOB headers ${PROJECT_SOURCE_DIR}/include/skerry/*.h)
set(sources "")
foreach(file IN LISTS files)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/src/${file})
  if(file MATCHES "/(.*)\\.fypp$")
    set(generated ${folder}/generated/${CMAKE_MATCH_1}.f90)
    add_custom_command(
      OUTPUT ${generated}
      COMMAND ${CMAKE_COMMAND} -E env PYTHONDONTWRITEBYTECODE=1 ${SKERRY_FYPP} --line-length 100
              -I src -M src/base -m c_headers ${source} ${generated}
      DEPENDS ${source} src/kinds.fypp src/base/c_headers.py ${headers}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
    set(source ${generated})
  endif()
  list(APPEND sources ${source})
endforeach()
add_custom_target(skerry_fortran_sources DEPENDS ${sources})

foreach(compiler IN LISTS SKERRY_FORTRAN_COMPILERS)
  skerry_fortran_compile(${compiler} ${folder}/${compiler} objects SOURCES ${sources}
                         FLAGS -O2 -cpp)
  add_library(skerry_${compiler} STATIC src/base/natives.c src/arrays/lifetimes_${compiler}.c
                                        ${objects})
  if(compiler STREQUAL gfortran)
    target_sources(skerry_gfortran PRIVATE src/arrays/copies_gfortran.c)
  endif()
  if(compiler STREQUAL gfortran AND SKERRY_GFORTRAN_VERSION VERSION_GREATER_EQUAL 16)
    target_sources(skerry_gfortran PRIVATE src/arrays/frees_gfortran.c)
  endif()
  add_dependencies(skerry_${compiler} skerry_fortran_sources)
  target_link_libraries(skerry_${compiler} PUBLIC skerry)
  target_compile_definitions(skerry_${compiler}
                             PRIVATE SKERRY_FORTRAN_BINDING_H="${SKERRY_BINDING_H_${compiler}}")
  set_target_properties(skerry_${compiler} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY
                                                      ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  add_library(Skerry::${compiler} ALIAS skerry_${compiler})
  set_target_properties(skerry_${compiler} PROPERTIES EXPORT_NAME ${compiler})
  target_include_directories(skerry_${compiler} INTERFACE $<BUILD_INTERFACE:${folder}/${compiler}>)
  install(TARGETS skerry_${compiler} EXPORT Skerry
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/skerry/fortran/${compiler})
  install(DIRECTORY ${folder}/${compiler} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/skerry/fortran
          FILES_MATCHING PATTERN "skerry*.mod")
endforeach()
