# A user's project in one language: C, or Fortran if FORTRAN_TARGET names Skerry's module.
cmake_minimum_required(VERSION 3.22)
project(User LANGUAGES NONE)

if(FORTRAN_TARGET)
  enable_language(Fortran)
  add_executable(job job.f90)
  target_link_libraries(job PRIVATE ${FORTRAN_TARGET})
else()
  enable_language(C)
  add_executable(job job.c)
  target_link_libraries(job PRIVATE Skerry::skerry)
endif()
find_package(Skerry 0.1 REQUIRED)
