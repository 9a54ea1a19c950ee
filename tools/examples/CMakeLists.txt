# Each example exits with a failure unless it reaches its known answer.

foreach(example option_pricing gibbs_sampler dropout_network)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE cumatrix::cumatrix m)
endforeach()

add_executable(heston heston.cu)
target_link_libraries(heston PRIVATE cumatrix::cumatrix m)
if(NOT cumatrix_with_cuda)
  set_source_files_properties(heston.cu PROPERTIES LANGUAGE C)
endif()
