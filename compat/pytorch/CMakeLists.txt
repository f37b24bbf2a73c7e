include(../Adapter.cmake)

skerry_add_adapter(skerry_torch allocator.cpp)
