cmake_minimum_required(VERSION 3.21)
project(torusbench VERSION 0.1.0 LANGUAGES C CXX)

set(TORUSBENCH_ARCH native CACHE STRING "The CPU that plain and vector kernels are both built for")
option(TORUSBENCH_MPI "Build bench_mpi, and not only the modules that need no MPI" ON)
option(TORUSBENCH_TESTS "Build the tests, which need Catch2" OFF)
option(TORUSBENCH_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${TORUSBENCH_WERROR}>:-Werror>)

include(cmake/dependencies.cmake)
add_subdirectory(src)

if(TORUSBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
