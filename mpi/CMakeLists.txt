# libskerry_mpi, and `use skerry_mpi` for each Fortran compiler that has Skerry's module.
find_package(MPI 3 COMPONENTS C QUIET)
if(NOT MPI_C_FOUND)
  message(STATUS "Skipping libskerry_mpi: it needs Open MPI, MPICH or another MPI 3")
  return()
endif()
# The Debian package leaves this component out, and so needs no MPI.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME mpi)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(skerry_mpi_objects OBJECT ${sources})
target_link_libraries(skerry_mpi_objects PUBLIC skerry MPI::MPI_C)
target_include_directories(skerry_mpi_objects PUBLIC include)
# Its time goes in libskerry and in MPI.
target_compile_options(skerry_mpi_objects PRIVATE -O1)
skerry_precompile_headers(skerry_mpi_objects functional map memory sstream skerry/cpp/ops.hpp)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(skerry_mpi SHARED $<TARGET_OBJECTS:skerry_mpi_objects>)
add_library(Skerry::mpi ALIAS skerry_mpi)
target_link_libraries(skerry_mpi PUBLIC skerry $<BUILD_INTERFACE:MPI::MPI_C>)
target_include_directories(skerry_mpi INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
# MPI_Finalize runs its code, so it is never unloaded.
target_link_options(skerry_mpi PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined
                    LINKER:-z,nodelete)
set_target_properties(
  skerry_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME mpi
                        LINK_DEPENDS ${exports} BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN"
                        INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS skerry_mpi EXPORT SkerryMPI INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/skerry TYPE INCLUDE)
skerry_pkg_config(skerry-mpi "Skerry's arrays, split over MPI ranks" "skerry = ${PROJECT_VERSION}" ""
                  skerry_mpi)

set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/SkerryMPI)
install(EXPORT SkerryMPI NAMESPACE Skerry:: FILE SkerryMPITargets.cmake DESTINATION ${destination})
install(FILES SkerryMPIConfig.cmake DESTINATION ${destination})
install(FILES ${PROJECT_BINARY_DIR}/package/SkerryConfigVersion.cmake DESTINATION ${destination}
        RENAME SkerryMPIConfigVersion.cmake)

if(SKERRY_FORTRAN AND SKERRY_FORTRAN_COMPILERS)
  add_subdirectory(fortran)
endif()
