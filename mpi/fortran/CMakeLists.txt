# The modules go in fortran/mpi/<compiler>, and their code in lib/libskerry_mpi_<compiler>.a. They
# use none of MPI's own modules, which suit only the compiler that wrote them.
set(folder ${PROJECT_BINARY_DIR}/fortran/mpi)
set(sources "")
foreach(file mpi_c.fypp mpi_splits.f90 mpi_moves.f90 mpi_reductions.fypp mpi_filters.fypp
        skerry_mpi.f90)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  if(file MATCHES "(.*)\\.fypp$")
    set(source ${PROJECT_BINARY_DIR}/fortran/generated/${CMAKE_MATCH_1}.f90)
    add_custom_command(
      OUTPUT ${source}
      COMMAND ${SKERRY_FYPP} --line-length 100 ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${source}
      DEPENDS ${file} VERBATIM)
  endif()
  list(APPEND sources ${source})
endforeach()
add_custom_target(skerry_mpi_fortran_sources DEPENDS ${sources})

foreach(compiler IN LISTS SKERRY_FORTRAN_COMPILERS)
  set(name skerry_mpi_${compiler})
  skerry_fortran_compile(${compiler} ${folder}/${compiler} objects SOURCES ${sources}
                         FLAGS -O1 -I${PROJECT_BINARY_DIR}/fortran/${compiler}
                         DEPENDS skerry_${compiler})
  add_library(${name} STATIC communicators.c ${objects})
  add_dependencies(${name} skerry_mpi_fortran_sources)
  add_library(Skerry::mpi_${compiler} ALIAS ${name})
  target_link_libraries(${name} PUBLIC skerry_${compiler} skerry_mpi)
  target_include_directories(${name} INTERFACE $<BUILD_INTERFACE:${folder}/${compiler}>)
  set_target_properties(${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
                                           EXPORT_NAME mpi_${compiler})
  install(TARGETS ${name} EXPORT SkerryMPI)
  install(DIRECTORY ${folder}/${compiler} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/skerry/fortran
          FILES_MATCHING PATTERN "skerry*.mod")
  skerry_pkg_config(skerry-mpi-${compiler} "Skerry's Fortran module for MPI, for ${compiler}"
                    "skerry-mpi = ${PROJECT_VERSION}, skerry-${compiler} = ${PROJECT_VERSION}" ""
                    ${name})
endforeach()
