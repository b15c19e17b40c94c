# What is timed is compiled with the kernels' flags, wherever it lies.
file(GLOB kernel_sources CONFIGURE_DEPENDS machine/vector_unit.cpp workloads/*/*kernel*.cpp)

# A module is a folder, or several. It may include the headers of what it USES, and those that they use.
function(add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "FOLDERS;USES;LIBRARIES")
  if(NOT module_FOLDERS)
    set(module_FOLDERS ${name})
  endif()
  list(TRANSFORM module_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${module_FOLDERS})
  list(FILTER sources EXCLUDE REGEX "/(main|write_built_in)\\.cpp$")
  list(REMOVE_ITEM sources ${kernel_sources})
  list(TRANSFORM module_USES PREPEND torusbench_)
  add_library(torusbench_${name} STATIC ${sources})
  target_link_libraries(torusbench_${name} PUBLIC ${module_USES} PRIVATE ${module_LIBRARIES})
  compile_by_folder(torusbench_${name})
endfunction()

add_module(base)
target_include_directories(torusbench_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(torusbench_base PUBLIC fmt::fmt)
add_module(mesh USES base)
add_module(results USES base LIBRARIES nlohmann_json::nlohmann_json)
target_compile_options(torusbench_results PRIVATE $<$<CONFIG:Release>:-O1>) # never timed, and quicker to build
# The columns of a CSV file are described once, for bench_mpi and bench-report.
set(columns_file ${PROJECT_SOURCE_DIR}/analysis/src/bench_report/columns.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${columns_file})
file(READ ${columns_file} columns)
file(CONFIGURE OUTPUT columns.inc CONTENT "R\"json(@columns@)json\"" @ONLY)
target_include_directories(torusbench_results PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_module(language USES mesh)
add_module(codegen USES language LIBRARIES ${CMAKE_DL_LIBS})
target_compile_options(torusbench_codegen PRIVATE $<$<CONFIG:Release>:-O1>)
if(NOT TORUSBENCH_STENCIL_CXX)
  set(TORUSBENCH_STENCIL_CXX ${CMAKE_CXX_COMPILER})
endif()
list(JOIN gather_switches " " switches)
list(JOIN instrumentations "|" either)
target_compile_definitions(torusbench_codegen PRIVATE TORUSBENCH_CXX="${TORUSBENCH_STENCIL_CXX}"
  "TORUSBENCH_INSTRUMENTATIONS=\"${either}\""
  TORUSBENCH_GRIDTOOLS="${GRIDTOOLS_INCLUDE_DIR}" TORUSBENCH_NVCC="${CMAKE_CUDA_COMPILER}" "TORUSBENCH_GATHER_SWITCHES=\"${switches}\"")

# The built-in programs and stencils are files like a user's, whose text goes into bench_mpi. So does the prelude's.
foreach(pattern programs/*.stencil programs/cartesian/*.stencil codegen/prelude/*.hpp)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(path ${files})
    cmake_path(GET path STEM name)
    file(READ ${path} text)
    string(APPEND entries "{\"${name}\", R\"text(${text})text\"},\n")
  endforeach()
  cmake_path(GET pattern PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  file(CONFIGURE OUTPUT ${folder}.inc CONTENT "@entries@" @ONLY)
endforeach()
target_include_directories(torusbench_codegen PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Their kernels are written and compiled now, so that they need no compiler later.
set(pieces 0 1 2 3 4 5 6 7)
list(LENGTH pieces piece_count)
list(TRANSFORM pieces REPLACE ".+" "${CMAKE_CURRENT_BINARY_DIR}/built_in/on_cpu_\\0.cpp" OUTPUT_VARIABLE built_in_kernels)
if(GRIDTOOLS_INCLUDE_DIR)
  list(APPEND built_in_kernels ${CMAKE_CURRENT_BINARY_DIR}/built_in/with_gtfn.cpp)
endif()
set(gpu_kernels ${CMAKE_CURRENT_BINARY_DIR}/built_in/on_gpu.cu)
add_executable(write_built_in codegen/write_built_in.cpp)
target_link_libraries(write_built_in PRIVATE torusbench_codegen)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/built_in)
add_custom_target(built_in_sources COMMAND write_built_in built_in ${piece_count}
                  BYPRODUCTS ${built_in_kernels} ${gpu_kernels} built_in/on_cpu.inc)
set_source_files_properties(${built_in_kernels} ${gpu_kernels} PROPERTIES COMPILE_OPTIONS -w)

# They make no unit, in which one kernel would change how the compiler treats another.
add_library(torusbench_kernels STATIC ${kernel_sources} ${built_in_kernels})
target_link_libraries(torusbench_kernels PUBLIC torusbench_base PRIVATE external::hwy)
add_dependencies(torusbench_kernels built_in_sources)
set(without_cuda machine/gpu/without_cuda.cpp)
add_library(torusbench_gpu STATIC "$<IF:$<BOOL:${TORUSBENCH_CUDA}>,machine/gpu/cuda.cu;${gpu_kernels},${without_cuda}>")
target_link_libraries(torusbench_gpu PUBLIC torusbench_kernels PRIVATE ${cuda_libraries})

list(TRANSFORM TORUSBENCH_SVE_BITS PREPEND -msve-vector-bits= OUTPUT_VARIABLE sve_flag)
build_kernels_for(torusbench_kernels ${TORUSBENCH_ARCH} ${sve_flag})

# For the cache model, the kernels that are not generated are compiled once more, to report their addresses.
set(traced_sources ${kernel_sources})
list(FILTER traced_sources EXCLUDE REGEX "vector_unit|built_in_kernels")
add_library(torusbench_traced STATIC ${traced_sources})
target_link_libraries(torusbench_traced PUBLIC torusbench_base PRIVATE external::hwy)
set_target_properties(torusbench_traced PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
build_kernels_for(torusbench_traced ${TORUSBENCH_ARCH} ${sve_flag})
list(POP_FRONT instrumentations for_clang for_gcc)
target_compile_options(torusbench_traced PRIVATE -w -DTORUSBENCH_TRACED -fno-sanitize=all
  "SHELL:$<IF:$<CXX_COMPILER_ID:GNU>,${for_gcc},${for_clang}>" -fsanitize-recover=kernel-address
  "SHELL:-include \"${CMAKE_CURRENT_SOURCE_DIR}/codegen/prelude/tracing.hpp\"")

if(NOT TORUSBENCH_MPI)
  return()
endif()

add_module(machine FOLDERS machine machine/counters USES base
           LIBRARIES external::hwloc external::papi OpenMP::OpenMP_CXX Threads::Threads)
target_link_libraries(torusbench_machine PUBLIC MPI::MPI_CXX)
add_module(files FOLDERS mesh/files USES mesh machine LIBRARIES external::pnetcdf external::netcdf)
target_include_directories(torusbench_files SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
add_module(domain FOLDERS mesh/domain USES files LIBRARIES external::metis)
add_module(halo FOLDERS halo halo/strategies USES machine)
target_include_directories(torusbench_halo PUBLIC ${PROJECT_SOURCE_DIR}/include)
add_module(harness USES machine results)
add_module(workloads FOLDERS workloads workloads/* USES codegen domain gpu halo traced)
add_module(app USES harness workloads LIBRARIES CLI11::CLI11 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
target_compile_definitions(torusbench_app PRIVATE TORUSBENCH_VERSION="${PROJECT_VERSION}"
                           TORUSBENCH_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
# Nothing here is timed, and the option parsers take long to optimise.
target_compile_options(torusbench_app PRIVATE $<$<CONFIG:Release>:-O1>)

# The installed library is all modules in one archive, so that a user's bench_mpi is linked just as this one is.
get_property(modules DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
list(FILTER modules INCLUDE REGEX ^torusbench_)
list(TRANSFORM modules REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(torusbench STATIC ${objects})
add_dependencies(torusbench torusbench_app)
target_compile_features(torusbench PUBLIC cxx_std_20)
target_include_directories(torusbench PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(torusbench PUBLIC MPI::MPI_CXX
                      PRIVATE fmt::fmt tomlplusplus::tomlplusplus OpenMP::OpenMP_CXX Threads::Threads
                              ${PNETCDF_LIBRARY} ${NETCDF_LIBRARY} ${METIS_LIBRARY} ${PAPI_LIBRARY} ${HWLOC_LIBRARY}
                              ${HWY_LIBRARY} ${CMAKE_DL_LIBS} ${cuda_libraries})

target_link_options(torusbench INTERFACE ${sanitizer_flag})

add_executable(bench_mpi app/main.cpp)
target_link_libraries(bench_mpi PRIVATE torusbench)
set_target_properties(bench_mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
