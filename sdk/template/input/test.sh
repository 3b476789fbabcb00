#!/bin/sh
# test.sh MOEFLOW BUILD_DIR: the plugin gives the answer that is known for the sample.
set -eux
"$1" run pipeline.yaml --plugin-path "$2" --output-dir "$2/output"
grep "^compute,.*,700.0," "$2/output/phase_summary.csv"
