# The Debian package, which `cpack` makes from all that is installed but the component `mpi`.
set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};${PROJECT_NAME};Unspecified;/")
set(CPACK_PACKAGE_NAME skerry)
set(CPACK_PACKAGE_CONTACT "The Skerry project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Arrays on the GPU or the CPU, for C, C++, Ruby and Fortran")
set(CPACK_PACKAGE_DESCRIPTION "Fused elementwise arithmetic, convolution and a stream-ordered allocator behind
a C ABI. It uses an NVIDIA GPU where there is a driver and NVRTC.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# CPack can write these, but warns of each adapter and extension that has no version.
set(control ${PROJECT_BINARY_DIR}/package)
file(WRITE ${control}/shlibs "libskerry ${PROJECT_VERSION_MAJOR} skerry (>= ${PROJECT_VERSION})\n")
file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenblas0-pthread | libopenblas0")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ruby, gfortran, flang-22")
# Only skerry-cuf needs LLVM's libraries, and they come with the flang that it asks for.
set(CPACK_PROJECT_CONFIG_FILE ${control}/without_llvm.cmake)
file(WRITE ${CPACK_PROJECT_CONFIG_FILE}
     "set(SHLIBDEPS_EXECUTABLE dpkg-shlibdeps -xlibllvm22 -xlibmlir-22 -xlibclang-cpp22)\n")
include(CPack)
