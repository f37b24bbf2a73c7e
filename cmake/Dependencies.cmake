# Finds what the library needs, or stops and names the version. docs/install.md and
# scripts/install-packages have the same numbers.
function(skerry_lacks what)
  message(FATAL_ERROR "Skerry needs ${what} or later. Where the system's is older, conda-forge has one: "
                      "see \"Supported systems\" in docs/install.md.")
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
  skerry_lacks("GCC 11")
elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  skerry_lacks("Clang 16")
endif()

find_package(fmt QUIET)
if(NOT fmt_FOUND OR fmt_VERSION VERSION_LESS 8.1)
  skerry_lacks("fmt 8.1")
endif()

find_package(hwy QUIET)
if(NOT hwy_FOUND OR hwy_VERSION VERSION_LESS 1.0.3)
  skerry_lacks("Highway 1.0.3")
endif()

# Older releases have no CMake package to give their version.
include(CheckLibraryExists)
find_library(SLEEF_LIBRARY sleef)
find_path(SLEEF_HEADERS sleef.h)
if(SLEEF_LIBRARY AND SLEEF_HEADERS)
  check_library_exists(${SLEEF_LIBRARY} Sleef_finz_sind8_u10avx512f "" SLEEF_SERVES)
endif()
if(NOT SLEEF_SERVES)
  unset(SLEEF_SERVES CACHE)
  skerry_lacks("SLEEF 3.5")
endif()

find_package(Threads REQUIRED)
