#!/bin/sh
# test.sh MOEFLOW BUILD_DIR: the plugin gives the answer that is known for the sample.
set -eux
"$1" run pipeline.yaml --plugin-path "$2" --output-dir "$2/output"
"$1" query sample.json --plugin "$2/my-plugin.so" --sql "select name, my_plugin_mark from spans" >"$2/rows.csv"
printf "name,my_plugin_mark\\nload,short\\ncompute,long\\nstore,short\\n" | diff - "$2/rows.csv"
