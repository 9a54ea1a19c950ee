# Another project that uses cumatrix: fetched if REPOSITORY is set, or else installed.
cmake_minimum_required(VERSION 3.22)
project(consumer C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(cumatrix GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(cumatrix)
else()
  find_package(cumatrix 0.1 REQUIRED) # as the first release's manual has it
endif()

add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE cumatrix::cumatrix)
