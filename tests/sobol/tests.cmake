target_include_directories(sobol_test SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_include_directories(sobol_test PRIVATE ${generated})
target_link_libraries(sobol_test PRIVATE statistics)
target_link_libraries(sobol_statistics_test PRIVATE statistics)
