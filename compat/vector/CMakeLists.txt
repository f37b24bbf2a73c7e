include(../Adapter.cmake)

skerry_add_adapter(Vector operand.cpp vector.cpp)
install(FILES Vector.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/skerry)
