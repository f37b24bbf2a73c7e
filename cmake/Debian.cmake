# The Debian package, which `cpack` makes from all that is installed.
set(CPACK_GENERATOR DEB)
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
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libopenblas0-pthread | libblas.so.3")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ruby, gfortran")
include(CPack)
