# Builds `use skerry` with each compiler that is found.
include(Compilers.cmake)
