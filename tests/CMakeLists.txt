# Each *_test.c, in any folder here, is one cmocka program and one CTest test.
# A *_cuda_test.c calls the CUDA runtime itself, so only a build with CUDA has it.

find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(test_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_link_libraries(test_support PUBLIC cumatrix ${CMOCKA_LIBRARY} Threads::Threads m)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.c)
if(NOT cumatrix_with_cuda)
  list(FILTER test_sources EXCLUDE REGEX "_cuda_test\\.c$")
endif()
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  if(name MATCHES "_cuda_test$")
    target_link_libraries(${name} PRIVATE CUDA::cudart_static)
  endif()
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# It takes all of the GPU's memory.
set_tests_properties(gpu_memory_test PROPERTIES RUN_SERIAL ON)

# A folder's tests.cmake adds what its tests need beyond that.
file(GLOB additions CONFIGURE_DEPENDS */tests.cmake)
foreach(addition ${additions})
  include(${addition})
endforeach()

# A parallel run starts the longest first.
foreach(name package_fetch_content fit_test python_tests digest_test independence_test)
  if(TEST ${name})
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
endforeach()
