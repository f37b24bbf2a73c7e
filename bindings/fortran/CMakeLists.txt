# Builds `use skerry` with each compiler that is found: modules in fortran/<compiler>, and their code
# in lib/libskerry_<compiler>.a.
include(Compilers.cmake)
include(Programs.cmake)
if(NOT SKERRY_FORTRAN_COMPILERS)
  return()
endif()

# Each uses only those before it.
set(files c.fypp text.f90 outcomes.f90 choices.f90 types.f90 natives.f90 holders.f90 transfers.f90
    assignments.f90 arrays.fypp operands.f90 operators.fypp conversions.fypp elementals.fypp
    inquiries.fypp sections.fypp rearrangements.fypp padding.fypp reductions.fypp
    repetitions.fypp ranks.f90 tallies.f90 runtime.f90 allocation.f90 convolution.fypp streams.f90
    modules.f90 launches.fypp npy.f90 fourier.fypp matrices.f90 solvers.f90 factorizations.f90
    filters.f90 morphology.fypp regions.fypp resampling.f90 skerry.f90)

set(folder ${PROJECT_BINARY_DIR}/fortran)
file(MAKE_DIRECTORY ${folder}/generated)
file(GLOB headers ${PROJECT_SOURCE_DIR}/include/skerry/*.h)
set(sources "")
foreach(file IN LISTS files)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/src/${file})
  if(file MATCHES "^(.*)\\.fypp$")
    set(generated ${folder}/generated/${CMAKE_MATCH_1}.f90)
    add_custom_command(OUTPUT ${generated}
                       COMMAND ${SKERRY_FYPP} -m pathlib -m re ${source} ${generated}
                       DEPENDS ${source} src/kinds.fypp ${headers} VERBATIM)
    set(source ${generated})
  endif()
  list(APPEND sources ${source})
endforeach()
add_custom_target(skerry_fortran_sources DEPENDS ${sources})

foreach(compiler IN LISTS SKERRY_FORTRAN_COMPILERS)
  skerry_fortran_compile(${compiler} ${folder}/${compiler} objects SOURCES ${sources} FLAGS -O2)
  add_library(skerry_${compiler} STATIC src/natives.c ${objects})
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
