find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(skerry_test_process STATIC clients/process.cpp)
target_compile_options(skerry_test_process PRIVATE -O1)

# For a target of many files, each of which would spend a third of its time on these.
function(skerry_precompile name)
  skerry_precompile_headers(${name} algorithm cmath filesystem fstream functional random thread
                            gmock/gmock.h)
endfunction()

# For suites that run other programs.
add_library(skerry_test_main INTERFACE)
target_link_libraries(skerry_test_main INTERFACE skerry_test_process GTest::gmock GTest::gtest_main)
target_compile_options(skerry_test_main INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Og>)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
skerry_join_folders(sources)
add_library(skerry_test_support OBJECT ${sources})
target_include_directories(skerry_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                           ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(skerry_test_support PUBLIC skerry_test_process GTest::gtest GTest::gmock)
# Tests are mostly straight-line code, which takes longer to optimise than to run.
target_compile_options(skerry_test_support PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>
                       PRIVATE -O1 INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Og>)
skerry_precompile(skerry_test_support)

# The suites that scripts/sanitize builds with the library.
add_custom_target(sanitized_tests)
function(skerry_sanitize name)
  add_dependencies(sanitized_tests ${name})
  set_tests_properties(${name} PROPERTIES LABELS sanitized)
endfunction()

function(skerry_test_program name)
  add_executable(${name} ${ARGN})
  skerry_precompile(${name})
  target_link_libraries(${name} PRIVATE skerry_test_support GTest::gtest_main rapidcheck)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT SKERRY_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

# Through the C ABI, on whichever device SKERRY_DEVICE names.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS api/*.cpp)
skerry_test_program(api_tests ${sources})
target_link_libraries(api_tests PRIVATE skerry)

# Modules for api_tests to load, which it embeds so that it runs away from the build folder.
if(SKERRY_NVCC)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/images)
  file(MAKE_DIRECTORY ${folder})
  function(skerry_test_image name)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/api/kernels/fill.cu)
    add_custom_command(OUTPUT ${folder}/${name} DEPENDS ${source}
                       COMMAND ${CMAKE_CUDA_COMPILER} ${ARGN} -o ${folder}/${name} ${source})
    set_property(SOURCE api/kernels/module_image_test.cpp APPEND PROPERTY OBJECT_DEPENDS ${folder}/${name})
  endfunction()
  foreach(architecture 75 80 90)
    skerry_test_image(fill.${architecture}.cubin -cubin -arch=sm_${architecture})
  endforeach()
  skerry_test_image(fill.fatbin -fatbin -arch=sm_75)
  set_property(SOURCE api/kernels/module_image_test.cpp PROPERTY COMPILE_DEFINITIONS
                                                         SKERRY_TEST_IMAGES="${folder}")
endif()

# The inner layers, where a GPU can be simulated or isn't needed.
file(GLOB sources CONFIGURE_DEPENDS internal/*.cpp)
if(SKERRY_SANITIZE MATCHES thread)
  list(FILTER sources INCLUDE REGEX "/(parallel_test|pool_test|round_trip_test|simulated_device).cpp$")
endif()
skerry_join_folders(sources)
skerry_test_program(internal_tests ${sources})
target_link_libraries(internal_tests PRIVATE skerry_core)
skerry_sanitize(internal_tests)
if(SKERRY_NVCC)
  target_include_directories(internal_tests SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
endif()

# Beside kernels of their own, on a real GPU.
if(SKERRY_NVCC)
  file(GLOB sources CONFIGURE_DEPENDS cuda/*.cu)
  skerry_test_program(cuda_tests ${sources})
  target_link_libraries(cuda_tests PRIVATE skerry)
endif()

# The record of the public API, its forms in the bindings, and the programs in the manual.
if(TARGET skerry_ruby)
  set(names compatibility forms manual)
  set(tests compatibility/api_test compatibility/forms_test manual/manual_test)
  foreach(name test IN ZIP_LISTS names tests)
    add_test(NAME ${name} COMMAND ${SKERRY_RUBY_EXECUTABLE} -I ${PROJECT_BINARY_DIR}/ruby
                                  ${CMAKE_CURRENT_SOURCE_DIR}/${test}.rb)
    set_property(TEST ${name} PROPERTY ENVIRONMENT SKERRY_BUILD=${PROJECT_BINARY_DIR}
                                       SKERRY_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
  endforeach()
endif()

# With the Python of build/test-venv if there is one, since it needs NumPy.
find_program(SKERRY_PYTHON python3)
if(SKERRY_PYTHON)
  add_test(NAME python COMMAND env python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/python/all.py
                               $<TARGET_FILE:skerry>)
  set_tests_properties(
    python
    PROPERTIES ENVIRONMENT SKERRY_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache
               ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR}/test-venv/bin)
endif()

add_subdirectory(clients)
add_subdirectory(cuf)
add_subdirectory(hardening)
if(TARGET skerry_mpi)
  add_subdirectory(mpi)
endif()
if(SKERRY_FORTRAN)
  add_subdirectory(fortran)
endif()
