# Everything is found on the system. Nothing is downloaded, since clusters are often offline.

# For libraries whose installations have no CMake package that can be relied on. Environment modules
# announce them by CMAKE_PREFIX_PATH, <NAME>_ROOT, <NAME>_DIR, CPATH and LIBRARY_PATH, or pkg-config.
find_package(PkgConfig QUIET)
function(find_c_library name header package)
  string(TOUPPER ${name} upper)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(PC_${upper} QUIET ${name})
  endif()
  set(roots ${${upper}_ROOT} $ENV{${upper}_ROOT} $ENV{${upper}_DIR})
  find_path(${upper}_INCLUDE_DIR ${header} HINTS ${roots} ${PC_${upper}_INCLUDE_DIRS} ENV CPATH
            PATH_SUFFIXES include)
  find_library(${upper}_LIBRARY ${name} HINTS ${roots} ${PC_${upper}_LIBRARY_DIRS} ENV LIBRARY_PATH
               PATH_SUFFIXES lib lib64)
  if(NOT ${upper}_INCLUDE_DIR OR NOT ${upper}_LIBRARY)
    message(FATAL_ERROR "${name} was not found. Load its module, set ${upper}_ROOT, or install ${package}.")
  endif()
  add_library(external::${name} UNKNOWN IMPORTED)
  set_target_properties(external::${name} PROPERTIES IMPORTED_LOCATION ${${upper}_LIBRARY}
                        INTERFACE_INCLUDE_DIRECTORIES ${${upper}_INCLUDE_DIR})
endfunction()

find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_c_library(hwy hwy/highway.h libhwy-dev)

# Only the gtfn variant needs it, and only its headers: its CMake package would also set up CUDA, Fortran and MPI.
set(gridtools_header gridtools/fn/sid_neighbor_table.hpp)
if(NOT EXISTS "${GRIDTOOLS_INCLUDE_DIR}/${gridtools_header}")
  unset(GRIDTOOLS_INCLUDE_DIR CACHE)
  execute_process(COMMAND python3 -c "import gridtools_cpp; print(gridtools_cpp.get_include_dir())"
                  OUTPUT_VARIABLE from_python OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_path(GRIDTOOLS_INCLUDE_DIR ${gridtools_header} PATH_SUFFIXES include
            HINTS ${GridTools_ROOT} ${GridTools_DIR}/../../.. ENV GridTools_ROOT ENV CPATH PATHS ${from_python})
endif()

if(TORUSBENCH_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.1 REQUIRED COMPONENTS CXX)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  find_package(Threads REQUIRED)
  find_package(CLI11 2.1 REQUIRED)
  find_package(tomlplusplus 3 REQUIRED)
  find_c_library(pnetcdf pnetcdf.h libpnetcdf-dev)
  find_c_library(netcdf netcdf.h libnetcdf-dev)
  find_c_library(metis metis.h libmetis-dev)
  find_c_library(papi papi.h libpapi-dev)
  find_c_library(hwloc hwloc.h libhwloc-dev)
  find_c_library(xxhash xxhash.h libxxhash-dev)
endif()
