# The Python package. It uses only the public API. Installing the component "python" lays it out
# with its own copy of the library.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.c)
Python_add_library(python_core MODULE ${sources})
target_include_directories(python_core PRIVATE core)
target_link_libraries(python_core PRIVATE cumatrix Python::NumPy)
set_target_properties(python_core PROPERTIES
  OUTPUT_NAME _core SUFFIX .abi3.so C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN)

set(into_package DESTINATION cumatrix COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS python_core cumatrix_shim ${into_package})
install(DIRECTORY cumatrix/ ${into_package} PATTERN __pycache__ EXCLUDE)
foreach(folder ${cumatrix_include_folders})
  install(DIRECTORY ${folder}/cumatrix DESTINATION cumatrix/include COMPONENT python EXCLUDE_FROM_ALL)
endforeach()
install(FILES ${PROJECT_SOURCE_DIR}/curand/sobol/LICENSE RENAME sobol.txt
        DESTINATION cumatrix/licenses COMPONENT python EXCLUDE_FROM_ALL)
# A wheel holds no symbolic links, so the library goes in under the name that the loader asks for.
install(PROGRAMS $<TARGET_FILE:cumatrix> RENAME $<TARGET_SONAME_FILE_NAME:cumatrix> ${into_package})

if(CUMATRIX_WHEEL_OPENBLAS)
  include(bundle.cmake)
endif()
