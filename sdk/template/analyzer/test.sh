#!/bin/sh
# test.sh MOEFLOW BUILD_DIR: the plugin gives the answer that is known for the sample.
set -eux
"$1" run pipeline.yaml --plugin-path "$2" --output-dir "$2/output"
grep "compute takes 700.0 us in one call" "$2/output/report.md"
grep -i "^## Longest Spans" "$2/output/report.md"
