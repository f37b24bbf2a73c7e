# The program links its own MPI, which must be the one that Skerry was built against.
include(CMakeFindDependencyMacro)
find_dependency(Skerry HINTS ${CMAKE_CURRENT_LIST_DIR}/../Skerry)
include(${CMAKE_CURRENT_LIST_DIR}/SkerryMPITargets.cmake)
