# The general SDK needs nothing but the C library.
file(GLOB sdk_sources CONFIGURE_DEPENDS src/*.c)
add_library(moeflow_sdk STATIC ${sdk_sources})
target_include_directories(moeflow_sdk PUBLIC "${PROJECT_SOURCE_DIR}/include" include)
target_link_libraries(moeflow_sdk PUBLIC Threads::Threads m)

# Each subfolder is a further library, with the dependencies that only its users should carry.
file(GLOB sdk_part_lists CONFIGURE_DEPENDS src/*/CMakeLists.txt)
foreach(part_list IN LISTS sdk_part_lists)
  get_filename_component(part_folder "${part_list}" DIRECTORY)
  add_subdirectory("${part_folder}")
endforeach()
