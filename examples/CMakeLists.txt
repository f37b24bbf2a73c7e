find_package(PNG REQUIRED)

add_executable(skerry-demo demo/edges.c demo/main.c demo/picture.c)
target_link_libraries(skerry-demo PRIVATE skerry PNG::PNG m)

add_executable(quick_start_example quick_start.c)
target_link_libraries(quick_start_example PRIVATE skerry)

if(SKERRY_NVCC)
  add_executable(thrust_example thrust.cu)
  target_link_libraries(thrust_example PRIVATE skerry)
  # The oldest standard that skerry/thrust.hpp promises to compile under.
  set_target_properties(thrust_example PROPERTIES CUDA_STANDARD 17)
endif()

# Programs and tests find these beside build/bin, here as in the GPU kit.
configure_file(data/camera.png data/camera.png COPYONLY)
configure_file(data/CREDITS.md data/CREDITS.md COPYONLY)
