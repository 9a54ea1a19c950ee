# The same draws, as a user would compile them with each set of options.
function(add_draw_variant name source)
  add_library(${name} OBJECT ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(${name} cumatrix_draw_headers)
  target_compile_definitions(${name} PRIVATE FOLLOW=${name})
  target_compile_options(${name} PRIVATE ${ARGN})
  # The oldest GPUs' PTX runs on them all, and is the quickest to build.
  if(cumatrix_with_cuda AND CMAKE_CUDA_ARCHITECTURES MATCHES ";")
    set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES 75-virtual)
  endif()
  target_sources(draw_test PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

add_draw_variant(follow_unoptimised follow.c -O0)
add_draw_variant(follow_fast_math follow.c -O3 -ffast-math
                 $<$<NOT:$<BOOL:${CMAKE_CROSSCOMPILING}>>:-march=native>)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
target_include_directories(draw_test SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_compile_definitions(draw_test PRIVATE HAVE_CUDA=$<BOOL:${cumatrix_with_cuda}>)
if(cumatrix_with_cuda)
  add_draw_variant(follow_nvcc follow.cu)
  add_draw_variant(follow_nvcc_fast_math follow.cu -use_fast_math)
  target_link_libraries(draw_test PRIVATE CUDA::cudart_static)

  string(REGEX REPLACE "([^;]+);?" "\"-I\\1\"," options "${cumatrix_include_folders}")
  target_compile_definitions(nvrtc_cuda_test PRIVATE "INCLUDE_OPTIONS=${options}")
  target_link_libraries(nvrtc_cuda_test PRIVATE CUDA::nvrtc)
endif()
