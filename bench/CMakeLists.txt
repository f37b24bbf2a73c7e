add_executable(allocator_bench allocator.cpp)
target_link_libraries(allocator_bench PRIVATE skerry ${CMAKE_DL_LIBS})

add_executable(transfer_bench transfer.cpp)
target_link_libraries(transfer_bench PRIVATE skerry ${CMAKE_DL_LIBS})

if(TARGET skerry_cuf)
  skerry_cuf_program(cuf_bench cuf_allocate.cuf)
endif()
