add_executable(vector_loader vector_loader.c)
target_link_libraries(vector_loader PRIVATE ${CMAKE_DL_LIBS})

# It finds every file relative to itself, so it also runs from the GPU kit.
add_executable(client_tests pytorch_test.cpp tool_test.cpp vector_test.cpp)
target_link_libraries(client_tests PRIVATE skerry Vector skerry_torch skerry_test_main)
add_dependencies(client_tests skerry_tool vector_loader)
if(SKERRY_EXAMPLES)
  find_package(PNG REQUIRED)
  target_sources(client_tests PRIVATE demo_test.cpp examples_test.cpp)
  target_link_libraries(client_tests PRIVATE PNG::PNG)
  add_dependencies(client_tests skerry-demo quick_start_example symbol_c_example
                   conjugate_gradient_example)
  if(SKERRY_NVCC)
    add_dependencies(client_tests lookup_table_example symbol_cpp_example thrust_example)
  endif()
endif()
add_test(NAME client_tests COMMAND client_tests --gtest_brief=1)
set_tests_properties(client_tests PROPERTIES ENVIRONMENT SKERRY_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
if(NOT SKERRY_SANITIZE MATCHES thread)
  skerry_sanitize(client_tests)
endif()

# These test the source tree's scripts, which the kit doesn't carry.
add_executable(script_checks scripts_test.cpp)
target_compile_definitions(script_checks PRIVATE SKERRY_SCRIPTS="${PROJECT_SOURCE_DIR}/scripts")
target_link_libraries(script_checks PRIVATE skerry_test_main)
set_target_properties(script_checks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME script_checks COMMAND script_checks --gtest_brief=1)

# These install the library from the build folder, and need the compilers.
set(nvcc "")
set(cuda_include "")
if(SKERRY_NVCC)
  set(nvcc ${CMAKE_CUDA_COMPILER})
  list(GET CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES 0 cuda_include)
endif()
add_executable(install_checks install_test.cpp)
target_compile_definitions(
  install_checks
  PRIVATE SKERRY_CMAKE="${CMAKE_COMMAND}" SKERRY_LIBRARY_BUILD="${PROJECT_BINARY_DIR}/src"
          SKERRY_CC="${CMAKE_C_COMPILER}" SKERRY_CXX="${CMAKE_CXX_COMPILER}" SKERRY_NM="${CMAKE_NM}"
          SKERRY_INCLUDE_DIR="${CMAKE_INSTALL_FULL_INCLUDEDIR}" SKERRY_LIB_DIR="${CMAKE_INSTALL_FULL_LIBDIR}"
          SKERRY_NVCC_PATH="${nvcc}" SKERRY_CUDA_INCLUDE="${cuda_include}")
target_link_libraries(install_checks PRIVATE skerry_test_main)
add_dependencies(install_checks skerry)
set_target_properties(install_checks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME install_checks COMMAND install_checks --gtest_brief=1)

# These package the whole build folder, so they need all of it built.
add_executable(cramped cramped.c)
target_link_libraries(cramped PRIVATE skerry)
add_executable(package_checks machine_test.cpp package_test.cpp toolkit_test.cpp)
add_dependencies(package_checks cramped)
target_include_directories(package_checks PRIVATE ${PROJECT_SOURCE_DIR}/src
                           ${PROJECT_SOURCE_DIR}/include)
target_compile_options(package_checks PRIVATE -O0)
list(JOIN SKERRY_OTHER_RUBIES : other_rubies)
target_compile_definitions(
  package_checks
  PRIVATE SKERRY_SOURCE="${PROJECT_SOURCE_DIR}" SKERRY_BUILD="${PROJECT_BINARY_DIR}"
          SKERRY_VERSION="${PROJECT_VERSION}" SKERRY_LIB_FOLDER="${CMAKE_INSTALL_LIBDIR}"
          SKERRY_CMAKE="${CMAKE_COMMAND}" SKERRY_CPACK="${CMAKE_CPACK_COMMAND}"
          SKERRY_CC="${CMAKE_C_COMPILER}" SKERRY_RUBY="${SKERRY_RUBY_EXECUTABLE}"
          SKERRY_GFORTRAN="${SKERRY_GFORTRAN}" SKERRY_FLANG="${SKERRY_FLANG}"
          SKERRY_OTHER_RUBIES="${other_rubies}" SKERRY_MPICC="${MPI_C_COMPILER}"
          SKERRY_CRAMPED="$<TARGET_FILE:cramped>")
target_link_libraries(package_checks PRIVATE skerry_test_main)
set_target_properties(cramped package_checks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME package_checks COMMAND package_checks --gtest_brief=1)

find_program(SKERRY_PYTHON python3)
if(SKERRY_PYTHON)
  add_test(NAME pytorch_example
           COMMAND ${SKERRY_PYTHON} ${PROJECT_SOURCE_DIR}/examples/pytorch_training.py
                   $<TARGET_FILE:skerry_torch>)
  set_tests_properties(pytorch_example PROPERTIES SKIP_RETURN_CODE 77)
endif()
