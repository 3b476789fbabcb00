moeflow_plugin(html LIBRARIES moeflow_sdk_render)

# The page's style and script are compiled in. The scripts are joined in this order.
set(scripts common filter table bars pie heatmap plot lanes timeline page)
list(TRANSFORM scripts REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/page/\\0.js")
set(style "${CMAKE_CURRENT_SOURCE_DIR}/page/style.css")
add_custom_command(
  OUTPUT assets.c
  COMMAND "${CMAKE_COMMAND}" "-Dpage_style=${style}" "-Dpage_script=${scripts}" -P
          "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake"
  DEPENDS embed.cmake ${style} ${scripts}
  VERBATIM)
target_sources(plugin-html PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/assets.c")
