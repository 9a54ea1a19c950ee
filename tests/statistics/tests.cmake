set(here ${CMAKE_CURRENT_LIST_DIR})

add_library(statistics STATIC ${here}/evidence.c ${here}/histogram.c ${here}/laws.c
            ${here}/count_laws.c
            ${here}/closed_form_laws.c ${here}/summed_laws.c ${here}/special.c ${here}/subjects.c)
target_link_libraries(statistics PUBLIC test_support)
target_compile_definitions(statistics PRIVATE HAVE_CUDA=$<BOOL:${cumatrix_with_cuda}>)
if(cumatrix_with_cuda)
  target_sources(statistics PRIVATE ${here}/cells.cu)
  target_link_libraries(statistics PRIVATE CUDA::cudart_static)
endif()

file(GLOB programs RELATIVE ${here} ${here}/*_test.c)
list(TRANSFORM programs REPLACE "\\.c$" "")
foreach(program ${programs})
  target_link_libraries(${program} PRIVATE statistics)
endforeach()

# GSL is linked statically where it can be, so that the programs can be taken to another machine.
find_library(GSL_LIBRARY NAMES libgsl.a gsl)
list(FILTER programs INCLUDE REGEX "_gsl_test$")
foreach(program ${programs})
  if(GSL_LIBRARY)
    target_link_libraries(${program} PRIVATE ${GSL_LIBRARY} m)
  else()
    message(NOTICE "cumatrix: leaving out ${program}, because GSL was not found")
    set_target_properties(${program} PROPERTIES EXCLUDE_FROM_ALL ON)
    set_tests_properties(${program} PROPERTIES DISABLED ON)
  endif()
endforeach()

add_executable(raw_words ${here}/raw_words.c)
target_link_libraries(raw_words PRIVATE cumatrix)
