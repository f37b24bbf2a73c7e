add_executable(allocator_bench allocator.cpp)
target_link_libraries(allocator_bench PRIVATE skerry ${CMAKE_DL_LIBS})

add_executable(transfer_bench transfer.cpp)
target_link_libraries(transfer_bench PRIVATE skerry ${CMAKE_DL_LIBS})

add_executable(threads_bench threads.cpp)
target_link_libraries(threads_bench PRIVATE skerry)

if(TARGET skerry_cuf)
  skerry_cuf_program(cuf_bench cuf_allocate.cuf)
endif()

if(SKERRY_FORTRAN AND SKERRY_FORTRAN_COMPILERS)
  add_library(fortran_twin STATIC fortran_twin.c)
  target_link_libraries(fortran_twin PRIVATE skerry)
  foreach(compiler IN LISTS SKERRY_FORTRAN_COMPILERS)
    skerry_fortran_program(${compiler}_bench ${compiler} SOURCES fortran.f90 FLAGS -O2
                           LIBRARIES fortran_twin)
    skerry_fortran_program(${compiler}_reaction_bench ${compiler} SOURCES reaction.f90 FLAGS -O3)
  endforeach()
endif()
