# Builds the gem's tree in build/ruby, for `ruby -I build/ruby -r skerry`.

find_program(SKERRY_RUBY_EXECUTABLE ruby DOC "The Ruby to build the gem for")
set(SKERRY_OTHER_RUBIES "" CACHE STRING "More Rubies to build for, oldest first, in build/ruby-X.Y")

# Sets ruby_version to its first two numbers, and ruby_headers.
macro(ask_ruby executable)
  execute_process(
    COMMAND ${executable} -r rbconfig -e
            "puts RUBY_VERSION[/.+(?=[.])/], RbConfig::CONFIG.values_at('rubyhdrdir', 'rubyarchhdrdir')"
    OUTPUT_VARIABLE ruby_facts OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(REPLACE "\n" ";" ruby_headers "${ruby_facts}")
  list(POP_FRONT ruby_headers ruby_version)
endmacro()

if(SKERRY_RUBY_EXECUTABLE)
  ask_ruby(${SKERRY_RUBY_EXECUTABLE})
  list(GET ruby_headers 0 ruby_main_headers)
endif()
if(NOT EXISTS "${ruby_main_headers}/ruby.h" OR ruby_version VERSION_LESS 3.1)
  message(STATUS "Skipping the Ruby gem: it needs Ruby 3.1 or later and its headers (ruby-dev)")
  return()
endif()

set(tree ${PROJECT_BINARY_DIR}/ruby)

file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/lib lib/*.rb)
foreach(script IN LISTS scripts)
  add_custom_command(
    OUTPUT ${tree}/${script}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/lib/${script} ${tree}/${script}
    DEPENDS lib/${script})
  list(APPEND copied_scripts ${tree}/${script})
endforeach()

add_custom_target(skerry_ruby_scripts DEPENDS ${copied_scripts})

# It doesn't link libruby: the interpreter that loads it has those symbols, wherever it is installed.
function(add_extension target path)
  get_filename_component(folder ${path} DIRECTORY)
  get_filename_component(name ${path} NAME)
  add_library(${target} MODULE ${ARGN})
  target_include_directories(${target} SYSTEM PRIVATE ${ruby_headers})
  if(SKERRY_SANITIZE)
    # Ruby leaves frames by a longjmp of its own, which would leave their guard zones poisoned.
    target_compile_options(${target} PRIVATE --param=asan-stack=0)
  endif()
  set_target_properties(
    ${target}
    PROPERTIES OUTPUT_NAME ${name}
               PREFIX ""
               LIBRARY_OUTPUT_DIRECTORY ${folder}
               C_STANDARD 11
               C_VISIBILITY_PRESET hidden
               # One path serves the build tree and the installed one. If CMake had to change it, it
               # would leave an empty entry, which makes the loader search the working directory.
               BUILD_WITH_INSTALL_RPATH ON
               INSTALL_RPATH "$ORIGIN/../../lib;$ORIGIN/../../..")
endfunction()

file(GLOB_RECURSE native_sources CONFIGURE_DEPENDS ext/skerry/*.c)
file(GLOB numo_api_sources CONFIGURE_DEPENDS ext/numo_api/*.c)

function(add_extensions target folder)
  add_extension(${target} ${folder}/skerry/native ${native_sources})
  target_include_directories(${target} PRIVATE ext/skerry)
  target_link_libraries(${target} PRIVATE Skerry::skerry)
  add_extension(${target}_numo ${folder}/skerry/numo_api ${numo_api_sources})
  add_dependencies(${target} ${target}_numo skerry_ruby_scripts)
endfunction()

add_extensions(skerry_ruby ${tree})
install(DIRECTORY lib/ DESTINATION ${CMAKE_INSTALL_LIBDIR}/skerry/ruby)
install(TARGETS skerry_ruby skerry_ruby_numo DESTINATION ${CMAKE_INSTALL_LIBDIR}/skerry/ruby/skerry)
if(SKERRY_TESTS)
  include(${PROJECT_SOURCE_DIR}/tests/ruby/suites.cmake)
  add_ruby_suites(ruby ${SKERRY_RUBY_EXECUTABLE} ${tree})
endif()

add_custom_target(skerry_rubies DEPENDS skerry_ruby)
foreach(other IN LISTS SKERRY_OTHER_RUBIES)
  ask_ruby(${other})
  add_extensions(skerry_ruby_${ruby_version} ${tree}-${ruby_version})
  add_dependencies(skerry_rubies skerry_ruby_${ruby_version})
endforeach()
if(SKERRY_TESTS AND SKERRY_OTHER_RUBIES)
  list(GET SKERRY_OTHER_RUBIES -1 newest)
  add_ruby_suites(newest_ruby ${newest} ${tree}-${ruby_version})
endif()
