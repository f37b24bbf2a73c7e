include(../Adapter.cmake)

skerry_add_adapter(skerry_torch allocator.cpp hooks.cpp shared_blocks.cpp)
target_link_libraries(skerry_torch_objects PUBLIC ${CMAKE_DL_LIBS})
