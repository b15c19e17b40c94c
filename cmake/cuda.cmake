if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPUs to build for")
endif()
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "TORUSBENCH_CUDA needs CUDA 12 or newer, for C++20.")
endif()

# CMake before 3.25.2 does not know that nvcc has C++20, so it is told of no standard at all.
set(CMAKE_CUDA_STANDARD_DEFAULT "")
set(cuda_options -std=c++20 --expt-relaxed-constexpr -lineinfo $<$<BOOL:${TORUSBENCH_WERROR}>:-Werror=all-warnings>)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")

# By its path, so that a user's strategy links with the installed library without CUDA in their project. It is static,
# so that bench_mpi starts on a node without CUDA.
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
find_library(CUDART_LIBRARY cudart_static HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
set(cuda_libraries ${CUDART_LIBRARY} ${CMAKE_DL_LIBS} rt pthread)
