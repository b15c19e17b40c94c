cmake_minimum_required(VERSION 3.21)
project(own_strategy LANGUAGES CXX)

# Your strategy is timed against optimised ones.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(torusbench 0.1 REQUIRED)

add_executable(bench_mpi preposted.cpp)
target_link_libraries(bench_mpi PRIVATE torusbench::torusbench)
