# Linking with -ffast-math sets flush-to-zero for the whole process before main.
add_executable(digest_fast_math_test ${CMAKE_CURRENT_LIST_DIR}/digest_test.c)
target_link_libraries(digest_fast_math_test PRIVATE test_support)
target_link_options(digest_fast_math_test PRIVATE -ffast-math)
add_test(NAME digest_fast_math_test COMMAND digest_fast_math_test)

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
target_include_directories(stream_test SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})

target_sources(alias_table_test PRIVATE ${PROJECT_SOURCE_DIR}/curand/fill/kernels/alias_cpu.c)
target_link_libraries(alias_table_test PRIVATE cumatrix_internal)
target_compile_definitions(alias_table_test PRIVATE
  LANE_BACKEND=scalar LANE_HEADER="base/lanes/scalar.h" LANE_BITS=64)
