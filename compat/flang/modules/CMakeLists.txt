# The modules of CUDA Fortran, which skerry-cuf compiles. Each uses only those before it.
set(names cudadevice cooperative_groups skerry_cudafor skerry_cuda_copies skerry_cuda_devices
    skerry_cuda_events cudafor nvtx cufft curand_device curand skerry_blas cublas cublas_v2
    skerry_device_arrays)
set(folder ${module_folder}/cuda)
file(MAKE_DIRECTORY ${folder})
set(objects "")
foreach(name IN LISTS names)
  add_custom_command(
    OUTPUT ${name}.cuf DEPENDS ${name}.fypp kinds.fypp blas.fypp VERBATIM
    COMMAND ${SKERRY_FYPP} --line-length 200 ${CMAKE_CURRENT_SOURCE_DIR}/${name}.fypp ${name}.cuf)
  # Anywhere else, an earlier installation's file would hide this one.
  set(destination ${folder})
  if(name STREQUAL skerry_cudafor)
    set(destination ${module_folder})
  endif()
  add_custom_command(
    OUTPUT ${name}.o DEPENDS ${name}.cuf ${objects} ${script} skerry_cuf_compiler skerry_flang VERBATIM
    COMMAND ${script} -c -fPIC -w -J ${destination} ${name}.cuf -o ${name}.o)
  list(APPEND objects ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
endforeach()
add_library(skerry_cuf_modules STATIC ${objects})
set_target_properties(skerry_cuf_modules PROPERTIES LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY
                                                    ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS skerry_cuf_modules)
install(DIRECTORY ${folder} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/skerry/fortran/flang)
