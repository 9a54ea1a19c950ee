target_sources(shared_library_test PRIVATE
  ${PROJECT_SOURCE_DIR}/base/shared_library.c ${PROJECT_SOURCE_DIR}/base/lock.c)
target_compile_definitions(shared_library_test PRIVATE CUDA_LIBRARY_FOLDER="")
target_link_libraries(shared_library_test PRIVATE ${CMAKE_DL_LIBS})

add_executable(late_load_test base/late_load.c)
target_include_directories(late_load_test PRIVATE ${PROJECT_SOURCE_DIR} ${cumatrix_include_folders})
target_include_directories(late_load_test SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
target_compile_definitions(late_load_test PRIVATE CUMATRIX_LIBRARY="$<TARGET_FILE:cumatrix>")
target_link_libraries(late_load_test PRIVATE ${CMOCKA_LIBRARY} OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
add_dependencies(late_load_test cumatrix)
add_test(NAME late_load_test COMMAND late_load_test)

set(manual ${PROJECT_SOURCE_DIR}/docs/api.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} text)
string(REGEX MATCH "stack of ([0-9]+) KiB" text "${text}")
target_compile_definitions(stack_test PRIVATE MANUALS_STACK_KIB=${CMAKE_MATCH_1})
