description: How `moeflow merge` turns a timeline of another format into Chrome traces.

params:
  paths: {type: paths, positional: true}

input:
  use: auto
  path: ${paths}

emitters:
  - chrome-json
