include(../../Adapter.cmake)
file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
skerry_add_adapter(skerry_cuf ${sources})
target_include_directories(skerry_cuf_objects PRIVATE . ..)
target_include_directories(skerry_cuf INTERFACE ..)
target_include_directories(skerry_cuf_objects SYSTEM PRIVATE ${llvm_root}/include)
target_include_directories(skerry_cuf SYSTEM INTERFACE ${llvm_root}/include)
# flang's runtime is static, so the program supplies it.
foreach(target skerry_cuf skerry_cuf_installed)
  target_link_options(${target} PRIVATE LINKER:-z,undefs)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
endforeach()
# GCC would otherwise keep values in registers across a switch of fibers.
target_compile_options(skerry_cuf_objects PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-ipa-ra>)
