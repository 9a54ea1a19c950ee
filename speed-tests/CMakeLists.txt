# The speed tests use only the public API.
# Each cu-*.c is one program; the other C files here are shared between them.

file(GLOB programs CONFIGURE_DEPENDS cu-*.c)
file(GLOB shared_sources CONFIGURE_DEPENDS *.c)
list(FILTER shared_sources EXCLUDE REGEX "/cu-[^/]*$")
add_library(speed_support STATIC ${shared_sources})
target_include_directories(speed_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(speed_support PUBLIC cumatrix m OpenMP::OpenMP_C)
target_compile_definitions(speed_support PRIVATE HAVE_CUDA=$<BOOL:${cumatrix_with_cuda}>)
if(cumatrix_with_cuda)
  target_link_libraries(speed_support PUBLIC CUDA::cudart_static)
endif()
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE speed_support)
endforeach()
add_subdirectory(bench)
