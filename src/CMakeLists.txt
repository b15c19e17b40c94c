# A module is a folder. It may include the headers of what it USES, and those that they use.
function(add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM module_USES PREPEND torusbench_)
  if(sources)
    add_library(torusbench_${name} STATIC ${sources})
    target_link_libraries(torusbench_${name} PUBLIC ${module_USES} PRIVATE ${module_LIBRARIES})
  else()
    add_library(torusbench_${name} INTERFACE)
    target_link_libraries(torusbench_${name} INTERFACE ${module_USES})
  endif()
endfunction()

add_module(core)
target_include_directories(torusbench_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(torusbench_core PUBLIC fmt::fmt)
add_module(grid USES core)
add_module(report USES core LIBRARIES nlohmann_json::nlohmann_json)
target_compile_options(torusbench_report PRIVATE -O1) # never timed, and quicker to build
add_module(kernels USES core LIBRARIES external::hwy)

# Plain and vector kernels get the same flags. -ffast-math would break verification, which rests on NaN.
# With GCC, Highway's NEON functions can only be inlined into code that has the crypto extension.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64" AND TORUSBENCH_ARCH STREQUAL "native")
  set(kernel_flags -mcpu=native)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64" AND TORUSBENCH_ARCH MATCHES "^armv")
  set(kernel_flags -march=${TORUSBENCH_ARCH}+crypto)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
  set(kernel_flags -mcpu=${TORUSBENCH_ARCH}+crypto)
else()
  set(kernel_flags -march=${TORUSBENCH_ARCH})
endif()
# Fortran has no errno, which would keep a loop with a square root from being vectorised.
list(APPEND kernel_flags -ffp-contract=fast -fno-math-errno)
target_compile_options(torusbench_kernels PRIVATE ${kernel_flags})

if(NOT TORUSBENCH_MPI)
  return()
endif()

add_module(parallel USES core LIBRARIES external::hwloc OpenMP::OpenMP_CXX Threads::Threads)
target_link_libraries(torusbench_parallel PUBLIC MPI::MPI_CXX)
add_module(io USES grid parallel LIBRARIES external::pnetcdf external::netcdf)
add_module(halo USES parallel)
target_include_directories(torusbench_halo PUBLIC ${PROJECT_SOURCE_DIR}/include)
add_module(domain USES io)
add_module(bench USES parallel)
add_module(measure USES bench LIBRARIES external::papi)
add_module(workloads USES bench domain halo kernels)
add_module(app USES measure report workloads
           LIBRARIES CLI11::CLI11 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)

string(TOUPPER ${CMAKE_BUILD_TYPE} build_type)
string(JOIN " " all_flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${kernel_flags})
string(REPLACE "\"" "\\\"" all_flags "${all_flags}")
set_property(SOURCE app/build_info.cpp PROPERTY COMPILE_DEFINITIONS
             TORUSBENCH_VERSION="${PROJECT_VERSION}"
             TORUSBENCH_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
             TORUSBENCH_ARCH="${TORUSBENCH_ARCH}"
             "TORUSBENCH_KERNEL_FLAGS=\"${all_flags}\"")
# Nothing here is timed, and the option parsers take long to optimise.
target_compile_options(torusbench_app PRIVATE -O1)

# The installed library is all modules in one archive, so that a user's bench_mpi is linked just as this one is.
get_property(modules DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
list(TRANSFORM modules REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
list(REMOVE_ITEM objects $<TARGET_OBJECTS:torusbench_bench>) # it has only headers
add_library(torusbench STATIC ${objects})
add_dependencies(torusbench torusbench_app)
target_compile_features(torusbench PUBLIC cxx_std_20)
target_include_directories(torusbench PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(torusbench PUBLIC MPI::MPI_CXX
                      PRIVATE fmt::fmt tomlplusplus::tomlplusplus OpenMP::OpenMP_CXX Threads::Threads
                              ${PNETCDF_LIBRARY} ${NETCDF_LIBRARY} ${PAPI_LIBRARY} ${HWLOC_LIBRARY} ${HWY_LIBRARY})

add_executable(bench_mpi app/main.cpp)
target_link_libraries(bench_mpi PRIVATE torusbench)
set_target_properties(bench_mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
