# Examples of each kind of plugin. This is a project of its own, as a third party's would be:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_MOEFLOW_IS && cmake --build build
cmake_minimum_required(VERSION 3.18)
project(moeflow-examples LANGUAGES C CXX)

find_package(moeflow REQUIRED)

moeflow_add_plugin(strace strace.c)
target_link_libraries(strace PRIVATE moeflow::csv moeflow::trace)
moeflow_add_plugin(budget budget.c)
moeflow_add_plugin(launch_delay launch_delay.c)
moeflow_add_plugin(spikes spikes.c)
moeflow_add_plugin(folded folded.cpp)
target_compile_features(folded PRIVATE cxx_std_11)
