# A library that is loaded by path, perhaps as a copy or a link in some other folder, so it also
# records the absolute folder of libskerry. It exports what exports.map beside it lists.
function(skerry_add_adapter name)
  add_library(${name} SHARED ${ARGN})
  target_include_directories(${name} INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE skerry)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
  set_target_properties(${name} PROPERTIES
    LINK_DEPENDS ${exports}
    BUILD_RPATH "$ORIGIN;${CMAKE_LIBRARY_OUTPUT_DIRECTORY}"
    INSTALL_RPATH "$ORIGIN;${CMAKE_INSTALL_FULL_LIBDIR}")
  install(TARGETS ${name})
endfunction()
