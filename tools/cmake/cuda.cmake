# Decides whether the GPU back end is built, and sets cumatrix_with_cuda.

set(oldest_cuda 12.0)

# Sets `result` to the reason why CUDA cannot be used, or to nothing.
function(cumatrix_why_no_cuda result)
  set(${result} "" PARENT_SCOPE)
  if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    # NVIDIA's installers leave nvcc off the PATH.
    find_program(nvcc nvcc HINTS ${CUDAToolkit_ROOT} PATHS ENV CUDA_PATH /usr/local/cuda /opt/cuda
                 PATH_SUFFIXES bin NO_CACHE)
    if(NOT nvcc)
      set(${result} "nvcc was not found" PARENT_SCOPE)
      return()
    endif()
    set(ENV{CUDACXX} ${nvcc})
  endif()
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE banner)
    string(REGEX MATCH "release ([0-9.]+)" release "${banner}")
    if(release AND CMAKE_MATCH_1 VERSION_GREATER_EQUAL oldest_cuda)
      return()
    endif()
    set(${result} "${CMAKE_CUDA_COMPILER} is not nvcc ${oldest_cuda} or later" PARENT_SCOPE)
  else()
    set(${result} "$ENV{CUDACXX} cannot build a test program; it needs a g++ that it supports"
        PARENT_SCOPE)
  endif()
  unset(CMAKE_CUDA_COMPILER CACHE) # so that the next run looks again
endfunction()

string(TOUPPER "${CUMATRIX_CUDA}" cuda_mode)
if(NOT cuda_mode MATCHES "^(AUTO|ON|OFF|YES|NO|TRUE|FALSE|1|0)$")
  message(FATAL_ERROR "CUMATRIX_CUDA is \"${CUMATRIX_CUDA}\"; it must be AUTO, ON or OFF")
endif()

set(cumatrix_with_cuda OFF)
if(cuda_mode)
  cumatrix_why_no_cuda(obstacle)
  if(NOT obstacle)
    set(cumatrix_with_cuda ON)
  elseif(cuda_mode STREQUAL "AUTO")
    message(NOTICE "cumatrix: building without CUDA, because ${obstacle}")
  else()
    message(FATAL_ERROR "CUMATRIX_CUDA is ON, but ${obstacle}")
  endif()
endif()

if(cumatrix_with_cuda)
  # Machine code for each generation that nvcc knows from Ampere on; that for x.0 runs on x.y too.
  # The driver compiles PTX for Turing, and for GPUs that are newer than nvcc.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
    string(REGEX MATCHALL "[0-9]+" generations "${known}")
    list(FILTER generations INCLUDE REGEX "^([89]|[1-9][0-9])0$")
    list(SORT generations COMPARE NATURAL)
    list(GET generations -1 newest)
    list(TRANSFORM generations APPEND -real)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual ${generations} ${newest}-virtual)
  endif()
  enable_language(CUDA)
  set(CMAKE_CUDA_STANDARD 17)
  find_package(CUDAToolkit ${oldest_cuda} REQUIRED)
endif()
