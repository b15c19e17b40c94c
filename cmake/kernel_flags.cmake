include(CheckCXXCompilerFlag)

# Compilers vectorise a table loop with gather instructions, which on many CPUs are slower than scalar loads. Strides
# would then get the credit for that. On Arm they come with SVE, so plain loops are kept to NEON, which has none.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(gather_switches --param=aarch64-autovec-preference=asimd-only --param=aarch64-autovec-preference=1)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
  set(gather_switches -mllvm=-scalable-vectorization=off)
else()
  set(gather_switches -mno-gather "-mtune-ctrl=^use_gather,^use_gather_2parts,^use_gather_4parts"
    -mtune-ctrl=^use_gather)
endif()
if(TORUSBENCH_GATHERS)
  set(gather_switches "")
endif()
foreach(flag ${gather_switches})
  string(MAKE_C_IDENTIFIER "TAKES${flag}" is_known)
  check_cxx_compiler_flag(${flag} ${is_known})
  if(${is_known})
    set(without_gathers ${flag})
    break()
  endif()
endforeach()

# These make Clang, and then GCC, call a function at each load and store. A run may have another compiler than the build.
set(instrumentations
  "-fsanitize=kernel-address -mllvm -asan-instrumentation-with-call-threshold=0 -mllvm -asan-stack=0 \
-mllvm -asan-globals=0 -mllvm -asan-memory-access-callback-prefix=torusbench_trace_"
  "-fsanitize=kernel-address --param=asan-instrumentation-with-call-threshold=0")

# Plain and vector kernels get the same flags. -ffast-math would break verification, which rests on NaN.
# With GCC, Highway's NEON functions can only be inlined into code that has the crypto extension.
function(build_kernels_for target arch) # and any further flags
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64" AND arch STREQUAL "native")
    set(flags -mcpu=native)
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64" AND arch MATCHES "^armv")
    set(flags -march=${arch}+crypto)
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
    set(flags -mcpu=${arch}+crypto)
  else()
    set(flags -march=${arch})
  endif()
  # Fortran has no errno, which would keep a loop with a square root from being vectorised.
  # Where a loop happens to start can change its speed by a tenth, which would pass for a difference between variants.
  list(APPEND flags -ffp-contract=fast -fno-math-errno -falign-loops=64 ${ARGN} ${without_gathers})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  # Clang warns of each plain loop that it leaves scalar, which is its own choice.
  target_compile_options(${target} PRIVATE ${flags} $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
  if(GRIDTOOLS_INCLUDE_DIR)
    target_include_directories(${target} SYSTEM PRIVATE ${GRIDTOOLS_INCLUDE_DIR})
    target_compile_definitions(${target} PRIVATE TORUSBENCH_HAS_GRIDTOOLS)
  endif()

  string(TOUPPER ${CMAKE_BUILD_TYPE} build_type)
  string(JOIN " " all_flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${flags})
  string(REPLACE "\"" "\\\"" all_flags "${all_flags}")
  target_compile_definitions(${target} PRIVATE TORUSBENCH_ARCH="${arch}" "TORUSBENCH_KERNEL_FLAGS=\"${all_flags}\"")
endfunction()
