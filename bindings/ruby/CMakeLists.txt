# Builds the gem's tree in build/ruby, for `ruby -I build/ruby -r skerry`.

find_program(SKERRY_RUBY_EXECUTABLE ruby DOC "The Ruby to build the gem for")
if(SKERRY_RUBY_EXECUTABLE)
  execute_process(
    COMMAND ${SKERRY_RUBY_EXECUTABLE} -r rbconfig -e
            "puts RUBY_VERSION, RbConfig::CONFIG.values_at('rubyhdrdir', 'rubyarchhdrdir')"
    OUTPUT_VARIABLE ruby_facts OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(REPLACE "\n" ";" ruby_headers "${ruby_facts}")
  list(POP_FRONT ruby_headers ruby_version)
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

# It doesn't link libruby: the interpreter that loads it has those symbols, wherever it is installed.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ext/skerry/*.c)
add_library(skerry_ruby MODULE ${sources} ${copied_scripts})
target_include_directories(skerry_ruby PRIVATE ext/skerry)
target_include_directories(skerry_ruby SYSTEM PRIVATE ${ruby_headers})
target_link_libraries(skerry_ruby PRIVATE Skerry::skerry)
set_target_properties(
  skerry_ruby
  PROPERTIES OUTPUT_NAME native
             PREFIX ""
             LIBRARY_OUTPUT_DIRECTORY ${tree}/skerry
             C_STANDARD 11
             C_VISIBILITY_PRESET hidden
             # One path serves the build tree and the installed one. If CMake had to change it, it
             # would leave an empty entry, which makes the loader search the working directory.
             BUILD_WITH_INSTALL_RPATH ON
             INSTALL_RPATH "$ORIGIN/../../lib;$ORIGIN/../../..")

install(DIRECTORY lib/ DESTINATION ${CMAKE_INSTALL_LIBDIR}/skerry/ruby)
install(TARGETS skerry_ruby DESTINATION ${CMAKE_INSTALL_LIBDIR}/skerry/ruby/skerry)

if(SKERRY_TESTS)
  add_test(NAME ruby COMMAND ${SKERRY_RUBY_EXECUTABLE} -w -I ${tree}
                             ${PROJECT_SOURCE_DIR}/tests/ruby/all.rb)
endif()
