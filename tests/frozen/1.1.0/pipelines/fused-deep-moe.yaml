# Analyzes one FusedDeepMoe trace from the in-kernel collector:
#
#   moeflow run examples/fused-deep-moe.yaml chrome_trace.json
#
# Copy this file to add, drop or tune steps. `moeflow plugins list` shows what there is.

# Each param is a flag of the command above.
params:
  profile:
    default: fused-deep-moe
    help: The operator's phases and core groups, as a name or a YAML file

input:
  use: chrome
  path: trace.json # beside this file; a path on the command line replaces it

mappers:
  - use: phase-map # trace labels to phases and categories
    profile: "${profile}"
  - core-group # tracks to cube, vector_recv and vector_send

analyzers:
  - union # time per phase, category, core group and name
  - overlap
  - bubble
  - fused-deep-moe # the findings, and the analyzers that they rest on

emitters:
  - csv
  - json
  - use: markdown
    top_n: 20
  - html
  - use: png
    optional: true # needs cairo and pango
  - llm-prompt

output_dir: output
