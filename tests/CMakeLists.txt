find_package(Catch2 REQUIRED)
add_compile_options(-O0) # quicker to build; the code under test keeps its own flags

add_library(test_support STATIC support/catch_runner.cpp support/scratch.cpp support/grids.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC Catch2::Catch2 torusbench_mesh)
add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC test_support)

# Builds a folder's tests as one program.
function(add_test_program folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE ${ARGN})
  compile_by_folder(${folder}_tests)
endfunction()

set(timeout 900)
if(TORUSBENCH_SANITIZERS) # whose code is ten times slower
  set(timeout 1800)
endif()

# Tests that need something from the machine have a hidden tag such as [.real-data], and an entry of their own,
# so that CTest shows when they are skipped. So have those that a port picks or leaves out.
function(register name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${timeout} SKIP_REGULAR_EXPRESSION "skipped here:"
                       ENVIRONMENT "${launcher_environment};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
endfunction()

foreach(module base mesh kernels results language codegen)
  add_test_program(${module} test_main torusbench_${module})
  register(${module} ${module}_tests)
endforeach()
register(base-numa base_tests [numa])
target_link_libraries(results_tests PRIVATE nlohmann_json::nlohmann_json)

target_link_libraries(language_tests PRIVATE torusbench_codegen)
target_link_libraries(kernels_tests PRIVATE torusbench_codegen torusbench_traced)
target_compile_definitions(codegen_tests PRIVATE COMPILER="${CMAKE_CXX_COMPILER}" NVCC="${CMAKE_CUDA_COMPILER}")
register(codegen-cuda codegen_tests [cuda])

if(NOT TORUSBENCH_GATHERS)
  register(kernels-without-gathers ${CMAKE_CURRENT_SOURCE_DIR}/kernels/without-gathers ${CMAKE_OBJDUMP}
           $<TARGET_FILE:torusbench_kernels> "${without_gathers}")
endif()

if(NOT TORUSBENCH_MPI)
  return()
endif()

# Open MPI 4 and 5 must be told to run more ranks than cores, to run as root, and to leave the talking to us.
set(launcher_environment OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_orte_execute_quiet=1
    OMPI_MCA_odls_base_sigkill_timeout=0 OMPI_MCA_mpi_yield_when_idle=1 OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive
    ASAN_OPTIONS=detect_leaks=0) # MPI never frees all that it takes

add_library(test_files STATIC support/netcdf_file.cpp)
target_link_libraries(test_files PUBLIC test_support PRIVATE external::netcdf)
add_library(test_faulty STATIC support/faulty_strategies.cpp)
target_link_libraries(test_faulty PUBLIC torusbench_halo)
target_include_directories(test_faulty PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
add_library(test_mpi_main OBJECT support/mpi_main.cpp)
target_link_libraries(test_mpi_main PUBLIC test_support test_files torusbench_machine)

# register_on_ranks(NAME PROGRAM RANKS n... [TAG tag])
function(register_on_ranks name program)
  cmake_parse_arguments(PARSE_ARGV 2 test "" "TAG" "RANKS")
  foreach(ranks ${test_RANKS})
    register(${name}-on-${ranks} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
             $<TARGET_FILE:${program}> --abort ${test_TAG})
  endforeach()
endfunction()

foreach(module machine halo files domain harness workloads)
  add_test_program(${module} test_mpi_main torusbench_${module})
endforeach()
register_on_ranks(machine machine_tests RANKS 1 3)
set_property(TEST machine-on-3 APPEND PROPERTY ENVIRONMENT MPIR_CVAR_NO_LOCAL=1) # MPICH then sees three nodes
register_on_ranks(halo halo_tests RANKS 1 2 3 4 5 6)
target_link_libraries(halo_tests PRIVATE OpenMP::OpenMP_CXX)
register_on_ranks(files files_tests RANKS 1 3)
register_on_ranks(files-real-data files_tests RANKS 1 TAG [real-data])
register_on_ranks(domain domain_tests RANKS 1 2 5)
register_on_ranks(harness harness_tests RANKS 1 3)
register_on_ranks(harness-perf harness_tests RANKS 1 2 TAG [perf])
register_on_ranks(harness-perf-unknown-cpu harness_tests RANKS 2 TAG [perf])
set_property(TEST harness-perf-unknown-cpu-on-2 APPEND PROPERTY ENVIRONMENT LIBPFM_FORCE_PMU=none)
register_on_ranks(workloads workloads_tests RANKS 1 2 3 6)
register_on_ranks(workloads-tori workloads_tests RANKS 1 2 3 6 TAG [tori])
register_on_ranks(workloads-partitions workloads_tests RANKS 1 2 5 TAG [partitions])
register_on_ranks(workloads-random workloads_tests RANKS 1 2 3 5 TAG [random])
register_on_ranks(workloads-emitted workloads_tests RANKS 1 3 TAG [emitted])
target_compile_definitions(workloads_tests PRIVATE COMPILER="${CMAKE_CXX_COMPILER}")
register_on_ranks(workloads-real-data workloads_tests RANKS 1 4 6 TAG [real-data])

# PAPI's software-defined events give the real counting path known counts.
find_library(SDE_LIBRARY sde HINTS ${PAPI_INCLUDE_DIR}/.. PATH_SUFFIXES lib lib64 REQUIRED)
target_link_libraries(harness_tests PRIVATE external::papi ${SDE_LIBRARY})

add_test_program(app test_main torusbench_app)
register(app app_tests)
target_compile_definitions(app_tests PRIVATE LAUNCH_FOLDER="${PROJECT_SOURCE_DIR}/launch")

# These start bench_mpi as a user does.
add_test_program(program test_main test_files nlohmann_json::nlohmann_json external::papi)
add_dependencies(program_tests bench_mpi)
target_compile_definitions(program_tests PRIVATE BENCH_MPI="$<TARGET_FILE:bench_mpi>" MPIEXEC="${MPIEXEC_EXECUTABLE}"
                           MPIEXEC_NUMPROC_FLAG="${MPIEXEC_NUMPROC_FLAG}" LAUNCH_FOLDER="${PROJECT_SOURCE_DIR}/launch"
                           COMPILER="${CMAKE_CXX_COMPILER}")
register(program program_tests)
register(program-failing program_tests [failing])
register(program-kernels program_tests [kernels])
register(program-simulate program_tests [simulate])
register(program-simulate-counts program_tests [simulate-counts])
register(program-large program_tests [large])
register(program-gpu program_tests [gpu])
register(program-perf program_tests [perf])
set_tests_properties(program program-kernels program-simulate-counts program-perf PROPERTIES LABELS many-runs)
if(NOT TORUSBENCH_SANITIZERS) # which Valgrind cannot run
  register(program-valgrind program_tests [valgrind])
endif()
register(program-slurm ${CMAKE_CURRENT_SOURCE_DIR}/cluster/with-slurm $<TARGET_FILE:program_tests> [slurm])
register(program-two-hosts ${CMAKE_CURRENT_SOURCE_DIR}/cluster/with-two-hosts $<TARGET_FILE:program_tests> [two-hosts])
register(program-delayed-link ${CMAKE_CURRENT_SOURCE_DIR}/cluster/with-two-hosts --delay 2000 $<TARGET_FILE:program_tests>
         [two-hosts])

# The report package, on made-up results and on real ones.
set(pytest ${CMAKE_COMMAND} -E env BENCH_MPI=$<TARGET_FILE:bench_mpi> MPIEXEC=${MPIEXEC_EXECUTABLE}
    ${PROJECT_SOURCE_DIR}/analysis/tests/run)
register(analysis ${pytest} -m "not browser and not real_data")
register(analysis-browser ${pytest} -m browser)
register(analysis-real-data ${pytest} -m real_data)

foreach(kind installed cpack wheel)
  register(package-${kind} ${CMAKE_CURRENT_SOURCE_DIR}/packages/run ${kind} ${PROJECT_BINARY_DIR} ${MPIEXEC_EXECUTABLE}
           ${MPIEXEC_NUMPROC_FLAG} 2)
endforeach()

# A bench_mpi whose extra strategies go wrong in the ways that a user's may, and whose GPUs are emulated.
add_executable(faulty_bench_mpi support/faulty_main.cpp)
add_library(test_gpus OBJECT support/emulated_gpu.cpp)
target_link_libraries(test_gpus PRIVATE torusbench_gpu test_support)
target_link_libraries(faulty_bench_mpi PRIVATE $<TARGET_OBJECTS:test_gpus> test_faulty torusbench)
add_dependencies(program_tests faulty_bench_mpi)
target_link_libraries(workloads_tests PRIVATE test_gpus test_faulty)

# The example is built as a user builds it: on its own, against the installed package.
set(example ${PROJECT_BINARY_DIR}/example)
register(example-install ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${example}/prefix)
register(example-build ${CMAKE_CTEST_COMMAND} --build-and-test ${PROJECT_SOURCE_DIR}/examples ${example}
         --build-generator ${CMAKE_GENERATOR} --build-options -DCMAKE_PREFIX_PATH=${example}/prefix
         -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
register(example program_tests [example])
set_tests_properties(example-install PROPERTIES FIXTURES_SETUP package)
set_tests_properties(example-build PROPERTIES FIXTURES_REQUIRED package FIXTURES_SETUP example)
set_tests_properties(example PROPERTIES FIXTURES_REQUIRED "package;example")
target_compile_definitions(program_tests PRIVATE FAULTY_BENCH_MPI="$<TARGET_FILE:faulty_bench_mpi>"
                           EXAMPLE_BENCH_MPI="${example}/bench_mpi")
