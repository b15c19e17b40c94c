include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/torusbench)
configure_file(cmake/torusbench-config.cmake.in torusbench-config.cmake @ONLY)
# What a release offers stays in all later ones.
write_basic_package_version_file(torusbench-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS bench_mpi)
install(TARGETS torusbench EXPORT torusbench-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/torusbench TYPE INCLUDE)
install(EXPORT torusbench-targets NAMESPACE torusbench:: DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/torusbench-config.cmake ${PROJECT_BINARY_DIR}/torusbench-config-version.cmake
        DESTINATION ${package_folder})
