# Precompiles the headers that follow `target` for its C++ files, in a way that ccache can keep.
function(skerry_precompile_headers target)
  foreach(header IN LISTS ARGN)
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fpch-preprocess>
                         "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()

# In a sanitizer's build, replaces each folder's C++ files in a list with one that includes them all,
# but for those named after the list. Instrumenting their headers' code once halves the time. The
# includes are relative to the current folder, so that ccache serves another checkout.
function(skerry_join_folders list)
  if(NOT SKERRY_SANITIZE)
    return()
  endif()
  set(kept "")
  set(names "")
  foreach(source IN LISTS ${list})
    if(source IN_LIST ARGN OR NOT source MATCHES "\\.cpp$")
      list(APPEND kept ${source})
    else()
      file(RELATIVE_PATH path ${CMAKE_CURRENT_SOURCE_DIR} ${source})
      get_filename_component(folder ${path} DIRECTORY)
      string(MAKE_C_IDENTIFIER "${folder}_all" name)
      list(APPEND names ${name})
      string(APPEND text_${name} "#include \"${path}\"\n")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES names)
  foreach(name IN LISTS names)
    set(joined ${CMAKE_CURRENT_BINARY_DIR}/joined/${name}.cpp)
    file(CONFIGURE OUTPUT ${joined} CONTENT "${text_${name}}")
    list(APPEND kept ${joined})
    set_property(SOURCE ${joined}
                 PROPERTY COMPILE_FLAGS $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endforeach()
  set(${list} ${kept} PARENT_SCOPE)
endfunction()
