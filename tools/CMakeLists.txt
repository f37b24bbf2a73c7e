add_executable(skerry_tool skerry.c)
target_link_libraries(skerry_tool PRIVATE skerry)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
# One path serves the build tree and the installed one, so CMake leaves no empty entry in it.
set_target_properties(skerry_tool PROPERTIES OUTPUT_NAME skerry BUILD_WITH_INSTALL_RPATH ON
                      INSTALL_RPATH "$ORIGIN/${bin_to_lib};$ORIGIN/../lib")
install(TARGETS skerry_tool)
