# An example fails unless it reaches its known answer.
if(CUMATRIX_PROGRAMS)
  foreach(example option_pricing gibbs_sampler dropout_network)
    add_test(NAME example_${example} COMMAND ${example})
  endforeach()
  add_test(NAME example_heston COMMAND heston)
  add_test(NAME matrix_speed_test COMMAND cu-matrix-speed-test --filter small --iterations 1)
endif()
