# What `tools/run wheel` adds to the package, so that it needs nothing but NumPy. auditwheel then adds
# the OpenMP runtime. CUMATRIX_WHEEL_OPENBLAS is the folder in which pip has put scipy-openblas32: the
# OpenBLAS of SciPy's wheels, which knows newer processors than a distribution's.

set(into_licences DESTINATION cumatrix/licenses COMPONENT python EXCLUDE_FROM_ALL)

# Installs as `name` the first file that matches one of the remaining arguments.
function(cumatrix_bundle_licence name)
  file(GLOB found ${ARGN})
  if(NOT found)
    message(FATAL_ERROR "The wheel needs ${name}, but there is no file like ${ARGN}")
  endif()
  list(GET found 0 licence)
  file(REAL_PATH ${licence} licence)
  install(FILES ${licence} RENAME ${name} ${into_licences})
endfunction()

# threadpoolctl finds OpenBLAS by its file's name, and 3.7.0 raises an error at a private instance.
install(PROGRAMS ${CUMATRIX_WHEEL_OPENBLAS}/scipy_openblas32/lib/libscipy_openblas.so
        RENAME libcumatrix-openblas.so ${into_package})
install(FILES NOTICE ${into_licences})
cumatrix_bundle_licence(openblas-and-gcc.txt
  ${CUMATRIX_WHEEL_OPENBLAS}/scipy_openblas32-*.dist-info/licenses/LICENSE.txt)
if(cumatrix_with_cuda)
  # NVIDIA's installer, NVIDIA's wheels, and Debian's packages.
  set(toolkit ${CUDAToolkit_BIN_DIR}/..)
  cumatrix_bundle_licence(cuda.txt ${toolkit}/EULA.txt
    ${toolkit}/*/nvidia_cuda_runtime-*/licenses/License.txt
    ${toolkit}/../../nvidia_cuda_runtime-*/licenses/License.txt
    /usr/share/doc/cuda-cudart-dev-*/copyright /usr/share/doc/nvidia-cuda-dev/copyright)
endif()
