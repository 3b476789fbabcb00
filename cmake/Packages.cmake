# `cpack` makes Debian packages, which depend on the system's libraries, and an archive, which
# brings its own.

# An RPATH of the program, unlike a RUNPATH, also serves the libraries that its plugins load.
# The build tree gets the same one: CMake would pad its own with empty entries, which mean the
# working folder.
set_target_properties(moeflow PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                      INSTALL_RPATH "$ORIGIN/../${MOEFLOW_BUNDLE_DIR}")
target_link_options(moeflow PRIVATE LINKER:--disable-new-dtags)
set(programs "$<TARGET_FILE:moeflow>")
if(TARGET moeflow-unpack)
  set_target_properties(moeflow-unpack PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                        INSTALL_RPATH "$ORIGIN/../../${MOEFLOW_BUNDLE_DIR}")
  target_link_options(moeflow-unpack PRIVATE LINKER:--disable-new-dtags)
  list(APPEND programs "$<TARGET_FILE:moeflow-unpack>")
endif()

moeflow_targets_in("${PROJECT_SOURCE_DIR}/plugins" "^plugin-" plugin_files)
list(TRANSFORM plugin_files REPLACE "(.+)" "$<TARGET_FILE:\\1>")
set(in_archive_only COMPONENT bundle EXCLUDE_FROM_ALL)
install(CODE "set(programs \"${programs}\")
              set(plugins \"${plugin_files}\")
              set(bundle_dir \"${MOEFLOW_BUNDLE_DIR}\")
              set(objdump \"${CMAKE_OBJDUMP}\")" ${in_archive_only})
install(SCRIPT "${PROJECT_SOURCE_DIR}/packaging/bundle.cmake" ${in_archive_only})

set(CPACK_GENERATOR TGZ)
find_program(MOEFLOW_SHLIBDEPS dpkg-shlibdeps)
if(MOEFLOW_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PROJECT_CONFIG_FILE "${PROJECT_SOURCE_DIR}/packaging/components.cmake")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_FILE_NAME "moeflow-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The moeflow project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Profile analyzer for Mixture-of-Experts models")
set(CPACK_STRIP_FILES ON)

set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME moeflow)
set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS "fonts-dejavu-core")
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS "fonts-noto-cjk, moeflow-mpi")
set(CPACK_DEBIAN_MAIN_DESCRIPTION
    "Reads profiles of Ascend NPUs and GPUs, and names what costs the time.")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "moeflow (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_MPI_DESCRIPTION "Adds --mpi, which shares an analysis among the nodes of a job.")
include(CPack)
