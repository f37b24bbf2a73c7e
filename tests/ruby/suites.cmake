# The Ruby suites and their native gems. bindings/ruby/CMakeLists.txt includes this.

# Another Ruby has minitest of its own, and is lent this one's rubyzip.
set(lent_gems ${PROJECT_BINARY_DIR}/ruby-test-gems)
execute_process(COMMAND ${SKERRY_RUBY_EXECUTABLE} -r zip -e "print $:.resolve_feature_path('zip')[1][..-4]"
                OUTPUT_VARIABLE zip ERROR_QUIET)
if(zip)
  file(COPY ${zip} ${zip}.rb DESTINATION ${lent_gems})
endif()

function(add_ruby_suites name executable folder)
  set(tests ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  add_extension(${name}_probe ${folder}/skerry_test/probe ${tests}/gems/probe.c)
  add_custom_target(${name}_test_gems DEPENDS ${name}_probe)
  foreach(case "listed;WANTED=nary_info_str" "unknown;WANTED=na_no_such_call"
               "eager;WANTED=nary_info_str;AT_ONCE")
    list(POP_FRONT case kind)
    add_extension(${name}_needy_${kind} ${folder}/skerry_test/needy_${kind} ${tests}/gems/needy.c)
    target_compile_definitions(${name}_needy_${kind} PRIVATE ENTRY=Init_needy_${kind} ${case})
    target_link_options(${name}_needy_${kind} PRIVATE -Wl,-z,lazy)
    add_dependencies(${name}_test_gems ${name}_needy_${kind})
  endforeach()

  set(paths -I ${folder})
  if(NOT folder STREQUAL tree)
    list(APPEND paths -I ${tree} -I ${lent_gems})
  endif()
  add_test(NAME ${name} COMMAND ${executable} -w ${paths} ${tests}/all.rb)
  add_test(NAME ${name}_numo COMMAND ${executable} -w ${paths} ${tests}/numo/all.rb)
endfunction()
