foreach(program dirichlet_test categorical_test permutation_test multinomial_test sample_test
        resample_test)
  target_link_libraries(${program} PRIVATE statistics)
endforeach()
