description: The analysis that `moeflow diff` makes of each run.
extends: analyze

params:
  paths: {type: paths, positional: true}

emitters:
  - table-stream
