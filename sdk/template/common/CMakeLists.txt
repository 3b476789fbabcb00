cmake_minimum_required(VERSION 3.18)
project(my-plugin LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

find_package(moeflow REQUIRED)
moeflow_add_plugin(plugin plugin.c)
set_target_properties(plugin PROPERTIES OUTPUT_NAME my-plugin)
# Of these further libraries, only what the plugin calls becomes part of it.
target_link_libraries(plugin PRIVATE moeflow::csv moeflow::trace)
install(TARGETS plugin DESTINATION "${moeflow_PLUGIN_DIR}")

enable_testing()
file(GLOB sample sample.*)
add_test(NAME check COMMAND moeflow::moeflow plugins check $<TARGET_FILE:plugin> --sample "${sample}")
add_test(NAME answer
         COMMAND sh test.sh $<TARGET_FILE:moeflow::moeflow> $<TARGET_FILE_DIR:plugin>
         WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
