# An example fails unless it reaches its known answer.
if(CUMATRIX_PROGRAMS)
  get_property(examples DIRECTORY ${PROJECT_SOURCE_DIR}/tools/examples PROPERTY BUILDSYSTEM_TARGETS)
  foreach(example ${examples})
    add_test(NAME example_${example} COMMAND ${example})
  endforeach()
  add_test(NAME matrix_speed_test COMMAND cu-matrix-speed-test --filter small --iterations 1)
endif()
