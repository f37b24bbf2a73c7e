find_package(PNG REQUIRED)

add_executable(skerry-demo demo/edges.c demo/main.c demo/picture.c)
target_link_libraries(skerry-demo PRIVATE skerry PNG::PNG m)

add_executable(quick_start_example quick_start.c)
target_link_libraries(quick_start_example PRIVATE skerry)

add_executable(symbol_c_example symbol.c)
target_link_libraries(symbol_c_example PRIVATE skerry)

add_executable(conjugate_gradient_example conjugate_gradient.cpp)
target_link_libraries(conjugate_gradient_example PRIVATE skerry)

if(SKERRY_NVCC)
  add_executable(lookup_table_example lookup_table.cu)
  add_executable(symbol_cpp_example symbol.cu)
  add_executable(thrust_example thrust.cu)
  foreach(example lookup_table_example symbol_cpp_example thrust_example)
    target_link_libraries(${example} PRIVATE skerry)
    # The oldest standard that the C++ headers promise to compile under.
    set_target_properties(${example} PROPERTIES CUDA_STANDARD 17)
  endforeach()
endif()

# Programs and tests find these beside build/bin, here as in the GPU kit.
configure_file(data/camera.png data/camera.png COPYONLY)
configure_file(data/CREDITS.md data/CREDITS.md COPYONLY)

add_subdirectory(cuf)
if(TARGET skerry_mpi)
  add_subdirectory(mpi)
endif()

if(SKERRY_FORTRAN)
  add_subdirectory(fortran)
endif()
