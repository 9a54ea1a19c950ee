# Each *.c or *.cu here is one example, which exits with a failure unless it reaches its known
# answer. Without CUDA, a *.cu is compiled as C.

file(GLOB sources CONFIGURE_DEPENDS *.c *.cu)
foreach(source ${sources})
  get_filename_component(example ${source} NAME_WE)
  add_executable(${example} ${source})
  target_link_libraries(${example} PRIVATE cumatrix::cumatrix m)
endforeach()
if(NOT cumatrix_with_cuda)
  set_source_files_properties(${sources} PROPERTIES LANGUAGE C)
endif()
