# The C parts of the benchmark, as modules that its Python driver opens.

function(add_bench_module name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE speed_support)
  set_target_properties(${name} PROPERTIES PREFIX "" BUILD_RPATH_USE_ORIGIN ON
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_dependencies(bench ${name})
endfunction()

add_custom_target(bench)
set_target_properties(speed_support PROPERTIES POSITION_INDEPENDENT_CODE ON)
# The driver reads tables that no C here names, so it needs every object.
add_bench_module(bench_calls sampler_calls.c host_calls.c draw_loops.c
                 $<TARGET_OBJECTS:speed_support>)
add_bench_module(bench_mkl_override mkl_override.c)
find_library(GSL_SHARED_LIBRARY gsl)
if(GSL_SHARED_LIBRARY)
  add_bench_module(bench_gsl_calls draw_loops.c)
  target_compile_definitions(bench_gsl_calls PRIVATE BY_GSL)
  target_link_libraries(bench_gsl_calls PRIVATE ${GSL_SHARED_LIBRARY})
endif()
if(cumatrix_with_cuda AND TARGET CUDA::curand AND TARGET CUDA::cublas)
  add_bench_module(bench_gpu_calls gpu_calls.cu draw_kernels.cu host_calls.c)
  target_link_libraries(bench_gpu_calls PRIVATE CUDA::curand CUDA::cublas CUDA::cudart_static)
  set_target_properties(bench_gpu_calls PROPERTIES BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR})
  # See program.cuh. They are slow to compile and no test runs them, so only `bench` builds them.
  file(GLOB programs CONFIGURE_DEPENDS programs/*.cu)
  foreach(source ${programs})
    get_filename_component(name ${source} NAME_WE)
    add_bench_module(bench_program_${name} ${source} host_calls.c)
    target_link_options(bench_program_${name} PRIVATE LINKER:--as-needed)
    target_link_libraries(bench_program_${name} PRIVATE
      CUDA::curand CUDA::cublas $<TARGET_NAME_IF_EXISTS:CUDA::cusolver>)
    set_target_properties(bench_program_${name} PROPERTIES
      BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR} EXCLUDE_FROM_ALL ON)
  endforeach()
endif()
