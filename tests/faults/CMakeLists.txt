# The library that tests/e2e/test_faults.py preloads.
add_library(saboteur MODULE saboteur.c)
target_link_libraries(saboteur PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(saboteur PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
