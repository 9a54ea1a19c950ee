# Uses the library as other projects do: installed, or fetched. See check.sh.

set(checks install exports dependencies headers find_package pkg_config fetch_content manual
           manual_index released_manual unusable_cuda)
if(CUMATRIX_PROGRAMS)
  list(APPEND checks manual_commands)
endif()
if(cumatrix_with_cuda)
  list(APPEND checks cuda_headers architectures)
  set(nvcc ${CMAKE_CUDA_COMPILER})
endif()
foreach(check ${checks})
  add_test(NAME package_${check} COMMAND ${CMAKE_COMMAND} -E env
    SOURCE=${PROJECT_SOURCE_DIR} BUILD=${PROJECT_BINARY_DIR} LIBDIR=${CMAKE_INSTALL_LIBDIR}
    BINDIR=${CMAKE_INSTALL_BINDIR}
    VERSION=${PROJECT_VERSION} CC=${CMAKE_C_COMPILER} NVCC=${nvcc} CMAKE=${CMAKE_COMMAND}
    bash ${CMAKE_CURRENT_LIST_DIR}/check.sh ${check})
  set_tests_properties(package_${check} PROPERTIES LABELS package)
  if(check STREQUAL "install")
    set_tests_properties(package_${check} PROPERTIES FIXTURES_SETUP installed)
  else()
    set_tests_properties(package_${check} PROPERTIES FIXTURES_REQUIRED installed)
  endif()
endforeach()
