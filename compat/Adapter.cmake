# A library that is loaded by path, perhaps as a copy or a link in some other folder, so it also
# records the absolute folder of libskerry. It exports what exports.map beside it lists.
#
# It is linked twice. If the installer had to change the path, CMake would leave an empty entry in
# the build tree's, which makes the loader search the working directory.
function(skerry_add_adapter name)
  add_library(${name}_objects OBJECT ${ARGN})
  target_link_libraries(${name}_objects PUBLIC skerry)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  foreach(target ${name} ${name}_installed)
    add_library(${target} SHARED)
    target_link_libraries(${target} PRIVATE ${name}_objects)
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINK_DEPENDS ${exports}
                                               BUILD_WITH_INSTALL_RPATH ON)
  endforeach()
  target_include_directories(${name} INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
  set_target_properties(${name} PROPERTIES INSTALL_RPATH "$ORIGIN;${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
  set_target_properties(${name}_installed PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
    INSTALL_RPATH "$ORIGIN;${CMAKE_INSTALL_FULL_LIBDIR}")
  install(TARGETS ${name}_installed)
endfunction()
