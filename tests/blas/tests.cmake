target_compile_definitions(openblas_test PRIVATE OPENBLAS_LIBRARY="${OPENBLAS_LIBRARY}")
target_link_libraries(openblas_test PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(openblas_test PROPERTIES ENABLE_EXPORTS ON)

add_library(fake_openblas MODULE blas/fake_openblas.c)
target_compile_options(fake_openblas PRIVATE -fno-sanitize=all)
target_link_options(fake_openblas PRIVATE -fno-sanitize=all)
set_target_properties(fake_openblas PROPERTIES PREFIX "" OUTPUT_NAME ${openblas_name} SUFFIX .so.0
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fake_openblas)
add_dependencies(other_openblas_test fake_openblas)
set_tests_properties(other_openblas_test PROPERTIES ENVIRONMENT_MODIFICATION
  LD_LIBRARY_PATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR}/fake_openblas)

if(cumatrix_with_cuda)
  add_executable(blas_streams_test blas/blas_streams.c)
  target_link_libraries(blas_streams_test PRIVATE test_support CUDA::cudart_static)
  add_test(NAME blas_streams_test COMMAND blas_streams_test)
endif()
