# Installs the library, its headers, a CMake package and cumatrix.pc. The prefix can be moved.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cumatrix)
install(TARGETS cumatrix EXPORT cumatrix INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS cumatrix_shim LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(EXPORT cumatrix NAMESPACE cumatrix:: FILE cumatrix-config.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(cumatrix-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/cumatrix-config-version.cmake DESTINATION ${package_folder})

foreach(folder ${cumatrix_include_folders})
  install(DIRECTORY ${folder}/cumatrix TYPE INCLUDE FILES_MATCHING PATTERN *.h)
endforeach()
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/curand/sobol/LICENSE TYPE DOC RENAME LICENSE.sobol)

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/cumatrix.pc.in cumatrix.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cumatrix.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
