# The device library, as bitcode for each target.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB headers CONFIGURE_DEPENDS *.hpp ../kernel_abi.hpp)
set(flags -std=c++20 -O2 -fno-exceptions -fno-math-errno -ffp-contract=off -fno-strict-aliasing
          -ffreestanding -Wall -Wextra $<$<BOOL:${SKERRY_WERROR}>:-Werror> -I${CMAKE_CURRENT_SOURCE_DIR}/..)
set(gpu_flags --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx81 -nogpulib
              -fconvergent-functions -Wno-atomic-alignment)
set(cpu_flags -fPIC)
foreach(target gpu cpu)
  set(parts "")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_custom_command(
      OUTPUT ${name}.${target}.bc DEPENDS ${source} ${headers} VERBATIM COMMAND_EXPAND_LISTS
      COMMAND ${llvm_root}/bin/clang++ ${flags} ${${target}_flags} -Xclang -disable-llvm-passes
              -emit-llvm -c ${source} -o ${name}.${target}.bc)
    list(APPEND parts ${name}.${target}.bc)
  endforeach()
  add_custom_command(OUTPUT ${private_folder}/${target}.bc DEPENDS ${parts} VERBATIM
                     COMMAND ${llvm_root}/bin/llvm-link ${parts} -o ${private_folder}/${target}.bc)
  list(APPEND libraries ${private_folder}/${target}.bc)
endforeach()
add_custom_target(skerry_cuf_device ALL DEPENDS ${libraries})
install(FILES ${libraries} DESTINATION ${CMAKE_INSTALL_LIBDIR}/skerry)
