# Builds libcumatrix. A source file's place and name say how it is compiled:
#   kernels/*.c      once for each instruction set and precision
#   kernels/*_scalar.c  once for each precision, as plain C
#   kernels/*.cu     once for each precision, if CUDA is on
#   *.cu, *_cuda.c   once, if CUDA is on
#   *_nocuda.c       once, if CUDA is off
#   any other *.c    once; openblas_shim.c is a module of its own

# The kernels that are compiled for 64-bit lanes only, one a line. tools/lint reads this list too.
set(cumatrix_double_only_kernels
  cumatrix/covariance/kernels/products.c
  cumatrix/elementwise/kernels/mask.c
  cumatrix/elementwise/kernels/mask.cu
  cumatrix/elementwise/kernels/ramp.c
  cumatrix/elementwise/kernels/ramp.cu
  cumatrix/kernels/convert.c
  cumatrix/reduce/kernels/cumsum.c
  cumatrix/reduce/kernels/reduce.c
  cumatrix/reduce/kernels/reduce.cu
  curand/fill/kernels/alias_cpu.c
  curand/fill/kernels/alias_cuda.cu
  curand/fill/kernels/validity.c
  curand/rows/kernels/resample_cpu.c
  curand/rows/kernels/resample_cuda.cu
  curand/rows/kernels/split_cpu.c
  curand/rows/kernels/split_cuda.cu
)

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_library(OPENBLAS_LIBRARY NAMES openblasp openblas REQUIRED) # on Fedora, the second is serial
find_path(OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas-pthread openblas REQUIRED)

set(folders base cumatrix curand)
list(TRANSFORM folders PREPEND ${PROJECT_SOURCE_DIR}/)
list(TRANSFORM folders APPEND /include OUTPUT_VARIABLE cumatrix_include_folders)
list(TRANSFORM folders APPEND /*.c OUTPUT_VARIABLE c_patterns)
list(TRANSFORM folders APPEND /*.cu OUTPUT_VARIABLE cuda_patterns)
file(GLOB_RECURSE sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     ${c_patterns} ${cuda_patterns})
if(cumatrix_with_cuda)
  list(FILTER sources EXCLUDE REGEX "_nocuda\\.c$")
else()
  list(FILTER sources EXCLUDE REGEX "(_cuda\\.c|\\.cu)$")
endif()
set(shim_source cumatrix/blas/openblas_shim.c)
list(REMOVE_ITEM sources ${shim_source})
set(cpu_kernels ${sources})
set(cuda_kernels ${sources})
list(FILTER cpu_kernels INCLUDE REGEX "/kernels/.*\\.c$")
list(FILTER cuda_kernels INCLUDE REGEX "/kernels/.*\\.cu$")
list(FILTER sources EXCLUDE REGEX "/kernels/")

# Each header in curand/distributions/ is one distribution, of the file's name.
file(GLOB distribution_headers RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/curand/distributions/*.h)
file(GLOB common_headers RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/curand/distributions/common/*.h)
string(REGEX REPLACE "([^;]+);?" "#include \"\\1\"\n" includes "${distribution_headers};${common_headers}")
string(REGEX REPLACE "[^;]+/([^;]+)\\.h;?" " X(\\1)" names "${distribution_headers}")
set(generated ${PROJECT_BINARY_DIR}/generated)
file(CONFIGURE OUTPUT ${generated}/all_distributions.h CONTENT "${includes}")
file(CONFIGURE OUTPUT ${generated}/distribution_list.h CONTENT "#define EACH_DISTRIBUTION(X)${names}\n")

# The direction numbers of Sobol points, as a list of 32-bit words.
set(directions ${PROJECT_SOURCE_DIR}/curand/sobol/directions.bin)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${directions})
file(READ ${directions} words HEX)
string(REGEX REPLACE "........" "0x\\0,\n" words "${words}")
file(CONFIGURE OUTPUT ${generated}/sobol_directions.inc CONTENT "${words}")

# The parts of <cumatrix/draw.h> that come from the distributions' files.
function(cumatrix_expand_header name source)
  set(header ${generated}/include/cumatrix/draw/${name}.h)
  set(script ${PROJECT_SOURCE_DIR}/tools/cmake/expand_header.cmake)
  set(command ${CMAKE_C_COMPILER} -E -P -std=c11 ${ARGN} -MD -MT ${header} -MF ${generated}/${name}.d
      -I${PROJECT_SOURCE_DIR} -I${generated} -I${PROJECT_SOURCE_DIR}/base/include
      -I${PROJECT_SOURCE_DIR}/curand/include ${PROJECT_SOURCE_DIR}/${source})
  add_custom_command(OUTPUT ${header} DEPENDS ${script} DEPFILE ${generated}/${name}.d VERBATIM
    COMMAND ${command} -o ${generated}/${name}.i
    COMMAND ${CMAKE_COMMAND} -Dcompiler=${CMAKE_C_COMPILER} -Dinput=${generated}/${name}.i
            -Doutput=${header} -P ${script})
  set(draw_headers ${draw_headers} ${header} PARENT_SCOPE)
endfunction()
cumatrix_expand_header(functions curand/draw/function_list.h)
cumatrix_expand_header(in_float curand/draw/device/device.h -DLANE_BITS=32)
cumatrix_expand_header(in_double curand/draw/device/device.h -DLANE_BITS=64)
add_custom_target(cumatrix_draw_headers DEPENDS ${draw_headers})
list(APPEND cumatrix_include_folders ${generated}/include)

# What code inside the library is compiled and linked with.
add_library(cumatrix_internal INTERFACE)
target_include_directories(cumatrix_internal INTERFACE
  ${cumatrix_include_folders} ${PROJECT_SOURCE_DIR} ${generated})
target_compile_definitions(cumatrix_internal INTERFACE
  CUMATRIX_NO_GENERICS HAVE_CUDA=$<BOOL:${cumatrix_with_cuda}>)
# The same bits everywhere: no compiler may fuse, reorder or widen arithmetic.
target_compile_options(cumatrix_internal INTERFACE
  "$<$<COMPILE_LANGUAGE:C>:-fno-fast-math;-ffp-contract=off;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-Xcompiler=-ffp-contract=off,-fno-exceptions>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-threadsafe-statics>")
target_link_libraries(cumatrix_internal INTERFACE
  OpenMP::OpenMP_C Threads::Threads m ${CMAKE_DL_LIBS})
target_include_directories(cumatrix_internal SYSTEM INTERFACE ${OPENBLAS_INCLUDE_DIR})
if(cumatrix_with_cuda)
  target_link_libraries(cumatrix_internal INTERFACE CUDA::cudart_static)
endif()

set(cumatrix_instruction_sets scalar)
if(NOT CUMATRIX_SIMD)
  target_compile_definitions(cumatrix_internal INTERFACE NO_SIMD)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND cumatrix_instruction_sets avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND cumatrix_instruction_sets neon)
endif()
set(cumatrix_avx2_options -mavx2 -mfma -mf16c)
set(cumatrix_avx512_options -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma -mf16c)

function(cumatrix_add_objects target unit)
  add_library(${unit} OBJECT ${ARGN})
  target_link_libraries(${unit} PRIVATE cumatrix_internal)
  add_dependencies(${unit} cumatrix_draw_headers)
  set_target_properties(${unit} PROPERTIES POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${unit}>)
endfunction()

# Compiles the given sources into `target` once a precision, with the lanes of `backend`.
function(cumatrix_add_kernels target backend)
  if(NOT ARGN)
    return()
  endif()
  foreach(bits 32 64)
    set(unit ${target}_${backend}_${bits})
    set(unit_sources ${ARGN})
    if(bits EQUAL 32)
      list(REMOVE_ITEM unit_sources ${cumatrix_double_only_kernels})
    endif()
    cumatrix_add_objects(${target} ${unit} ${unit_sources})
    target_compile_definitions(${unit} PRIVATE
      LANE_BACKEND=${backend} LANE_HEADER="base/lanes/${backend}.h" LANE_BITS=${bits})
    target_compile_options(${unit} PRIVATE ${cumatrix_${backend}_options})
  endforeach()
endfunction()

# On x86, GCC interleaves independent chains of arithmetic only when asked.
set_source_files_properties(curand/fill/kernels/fill_cpu.c cumatrix/elementwise/kernels/map.c
  curand/sobol/kernels/sobol_cpu.c PROPERTIES COMPILE_OPTIONS
  "$<$<C_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")

add_library(cumatrix SHARED)
add_library(cumatrix::cumatrix ALIAS cumatrix)
cumatrix_add_objects(cumatrix cumatrix_core ${sources})
foreach(instruction_set ${cumatrix_instruction_sets})
  cumatrix_add_kernels(cumatrix ${instruction_set} ${cpu_kernels})
  list(FILTER cpu_kernels EXCLUDE REGEX "_scalar\\.c$") # only the first pass, scalar, builds them
endforeach()
cumatrix_add_kernels(cumatrix cuda ${cuda_kernels})

# It is loaded with a C library of its own, beside which no sanitizer's runtime can start.
add_library(cumatrix_shim MODULE ${shim_source})
target_include_directories(cumatrix_shim PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(cumatrix_shim PRIVATE -fno-sanitize=all)
target_link_options(cumatrix_shim PRIVATE -fno-sanitize=all)
set_target_properties(cumatrix_shim PROPERTIES
  OUTPUT_NAME cumatrix-shim-${PROJECT_VERSION} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(cumatrix cumatrix_shim)

get_filename_component(openblas_folder ${OPENBLAS_LIBRARY} DIRECTORY)
get_filename_component(openblas_name ${OPENBLAS_LIBRARY} NAME_WE)
target_compile_definitions(cumatrix_core PRIVATE LIBRARY_VERSION="${PROJECT_VERSION}"
  CUDA_LIBRARY_FOLDER="${CUDAToolkit_LIBRARY_DIR}" SHIM_FILE="$<TARGET_FILE_NAME:cumatrix_shim>")
if(CUMATRIX_WHEEL_OPENBLAS) # see tools/python/bundle.cmake
  set(openblas OPENBLAS_FOLDER="" OPENBLAS_FILE="$ORIGIN/libcumatrix-openblas.so" OPENBLAS_PREFIX="scipy_")
else()
  set(openblas OPENBLAS_FOLDER="${openblas_folder}" OPENBLAS_FILE="${openblas_name}.so.0" OPENBLAS_PREFIX="")
endif()
set_property(SOURCE cumatrix/blas/openblas_instance.c PROPERTY COMPILE_DEFINITIONS ${openblas})
target_include_directories(cumatrix INTERFACE "$<BUILD_INTERFACE:${cumatrix_include_folders}>")
target_link_libraries(cumatrix PRIVATE cumatrix_internal)
# nodelete: threads' destructors and the fork handler must outlive a dlclose.
target_link_options(cumatrix PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map LINKER:-z,nodelete)
# Clang leaves a sanitizer's runtime out of shared libraries, and a parent project may ask for one.
if(PROJECT_IS_TOP_LEVEL AND NOT CUMATRIX_FUZZ AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  target_link_options(cumatrix PRIVATE LINKER:--no-undefined)
endif()
# The soname rises whenever the layout of a public struct changes.
set_target_properties(cumatrix PROPERTIES
  VERSION 1.${PROJECT_VERSION_MINOR}.${PROJECT_VERSION_PATCH} SOVERSION 1 LINKER_LANGUAGE C
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib BUILD_RPATH_USE_ORIGIN ON)
