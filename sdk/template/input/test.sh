#!/bin/sh
# test.sh MOEFLOW BUILD_DIR: the plugin gives the answer that is known for the sample.
set -eux
"$1" run pipeline.yaml --plugin-path "$2" --output-dir "$2/output"
grep "^0,matmul,.*,1400.0," "$2/output/kernel_stats.csv"
grep "^host_code,tokenize," "$2/output/time_ledger.csv"
