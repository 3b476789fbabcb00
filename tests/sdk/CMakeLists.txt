# The SDK's examples and templates, built with the project's warnings and sanitizers. The tests of
# the packages build them again, as their users do.
if(CMAKE_CROSSCOMPILING)
  return()
endif()
enable_language(CXX)
file(GLOB examples CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/sdk/examples/*.c"
     "${PROJECT_SOURCE_DIR}/sdk/examples/*.cpp")
file(GLOB templates CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/sdk/template/*/plugin.c")
foreach(source IN LISTS examples templates)
  string(REGEX REPLACE "^.*/sdk/(examples|template)/([a-z_]+).*$" "\\2" name "${source}")
  add_library(example-${name} MODULE "${source}")
  target_link_libraries(example-${name} PRIVATE moeflow_sdk_csv moeflow_sdk_trace)
  set_target_properties(example-${name} PROPERTIES PREFIX "" OUTPUT_NAME "${name}"
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/example-plugins")
endforeach()
