# What lets other projects find an installed Skerry, wherever the tree is moved: the CMake package
# and the pkg-config files.
include(CMakePackageConfigHelpers)

set(generated ${PROJECT_BINARY_DIR}/package)
set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/Skerry)
# The library's own dependencies are private, so the targets are all that the package needs.
install(EXPORT Skerry NAMESPACE Skerry:: FILE SkerryConfig.cmake DESTINATION ${destination})
write_basic_package_version_file(${generated}/SkerryConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/SkerryConfigVersion.cmake DESTINATION ${destination})

function(skerry_pkg_config name description requires include_folder library)
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/skerry.pc.in ${generated}/${name}.pc @ONLY)
  install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

skerry_pkg_config(skerry "Arrays on the GPU or the CPU" "" "" skerry)
foreach(compiler gfortran flang)
  if(TARGET skerry_${compiler})
    skerry_pkg_config(skerry-${compiler} "Skerry's Fortran module, for ${compiler}"
                      "skerry = ${PROJECT_VERSION}" /skerry/fortran/${compiler} skerry_${compiler})
  endif()
endforeach()

install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/skerry RENAME copyright)
