# The compiler: flang's front end and code generator, with Skerry's passes.
add_library(skerry_cuf_llvm INTERFACE)
target_include_directories(skerry_cuf_llvm INTERFACE . ..)
target_include_directories(skerry_cuf_llvm SYSTEM INTERFACE ${llvm_root}/include)
target_compile_definitions(skerry_cuf_llvm INTERFACE FLANG_LITTLE_ENDIAN=1)
# Its time goes in LLVM's own code, and optimizing these files would double the time to build them.
target_compile_options(skerry_cuf_llvm INTERFACE -O0)

file(GLOB sources CONFIGURE_DEPENDS passes/*.cpp)
add_library(skerry_cuf_passes OBJECT ${sources})
target_link_libraries(skerry_cuf_passes PUBLIC skerry_cuf_llvm)
skerry_precompile_headers(skerry_cuf_passes flang/Optimizer/Builder/HLFIRTools.h
                          flang/Optimizer/Builder/FIRBuilder.h flang/Optimizer/Dialect/CUF/CUFOps.h
                          flang/Optimizer/HLFIR/HLFIROps.h)

file(GLOB sources CONFIGURE_DEPENDS *.cpp linker/*.cpp)
add_executable(skerry_cuf_compiler ${sources})
target_link_libraries(skerry_cuf_compiler PRIVATE skerry_cuf_passes)
set_target_properties(skerry_cuf_compiler PROPERTIES
  OUTPUT_NAME cuf-compiler RUNTIME_OUTPUT_DIRECTORY ${private_folder}
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH ${llvm_root}/lib)

# Clang can't compile the headers of flang's front end as C++20.
set_source_files_properties(branching_loops.cpp declarations.cpp directives.cpp front_end.cpp
                            relaxations.cpp PROPERTIES COMPILE_OPTIONS -std=c++17)

set(archives flangFrontendTool flangFrontend flangPasses FortranLower FortranSemantics FortranEvaluate
    FortranParser FortranDecimal FortranSupport FortranUtils FlangOpenMPTransforms HLFIRTransforms
    HLFIRDialect FIRTransforms FIRCodeGen FIRCodeGenDialect FIRBuilder FIRAnalysis FIRDialect
    FIRDialectSupport FIRSupport FIROpenACCAnalysis FIROpenACCSupport FIROpenACCTransforms
    FIROpenMPSupport CUFDialect CUFAttrs MIFDialect)
list(TRANSFORM archives REPLACE .+ ${llvm_root}/lib/lib\\0.a)
file(GLOB clang_library ${llvm_root}/lib/libclang-cpp.so.${llvm}*)
target_link_libraries(skerry_cuf_compiler PRIVATE -Wl,--start-group ${archives} -Wl,--end-group
                      ${clang_library} ${llvm_root}/lib/libMLIR.so ${llvm_root}/lib/libLLVM.so)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_link_libraries(skerry_cuf_compiler PRIVATE quadmath)
endif()

file(STRINGS relaxations.cpp replaced REGEX "^ *SKR_REPLACES\\(\"")
list(FILTER replaced INCLUDE REGEX SKR_REPLACES)
list(TRANSFORM replaced REPLACE ".*\"(.*)\".*" "LINKER:--wrap=\\1")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS relaxations.cpp)
target_link_options(skerry_cuf_compiler PRIVATE LINKER:--gc-sections ${replaced})
install(TARGETS skerry_cuf_compiler DESTINATION ${CMAKE_INSTALL_LIBDIR}/skerry)
