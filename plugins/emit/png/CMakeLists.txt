moeflow_plugin(png PACKAGES pangocairo cairo-svg fontconfig zlib
               LIBRARIES moeflow_sdk_render moeflow_sdk_deflate)
