#!/bin/sh
# test.sh MOEFLOW BUILD_DIR: the plugin gives the answer that is known for the sample.
set -eux
"$1" run pipeline.yaml --plugin-path "$2" --output-dir "$2/output"
grep "^phase_summary: 3 rows$" "$2/output/my-plugin.txt"
