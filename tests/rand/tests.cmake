# Linking with -ffast-math sets flush-to-zero for the whole process before main.
add_executable(digest_fast_math_test ${CMAKE_CURRENT_LIST_DIR}/digest_test.c)
target_link_libraries(digest_fast_math_test PRIVATE test_support)
target_link_options(digest_fast_math_test PRIVATE -ffast-math)
add_test(NAME digest_fast_math_test COMMAND digest_fast_math_test)

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
target_include_directories(stream_test SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})

cumatrix_add_kernels(alias_table_test scalar ${PROJECT_SOURCE_DIR}/curand/fill/kernels/alias_cpu.c)
