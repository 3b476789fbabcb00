description: Find the host threads that are short of CPU and, given a profile too, what that cost the device.

params:
  paths:
    type: paths
    positional: true
    help: Scheduler traces, and device profiles recorded beside them; - is standard input.
  input:
    type: path
    aliases: [-i]
    help: A scheduler trace. Without --output, it also gives NAME_analysis.xlsx in the working folder.
  output:
    type: path
    aliases: [-o]
    help: Also write a workbook (.xlsx) or a copy of the report (.md) here.
  clock_offset:
    help: Epoch time less trace time, in nanoseconds or with a unit; the default is to find it.
  pid_mapping:
    type: path
    aliases: [--pid-map]
    help: A pid_mapping.json from the host's thread ids to those in the job's container.
  top_n:
    type: count
    default: 20
    help: Rows per table in the reports; 0 shows all.

input:
  use: auto
  path: ["${input}", "${paths}"]
  expected: true

analyzers:
  - {use: host, required: true}
  - {use: gap-blame, clock_offset: "${clock_offset}", pid_mapping: "${pid_mapping}"}
  - {use: rules, optional: true, when: profile}

emitters:
  - csv
  - json
  - {use: markdown, top_n: "${top_n}", file: "${output}", file_suffix: .md}
  - {use: html, top_n: "${top_n}"}
  - {use: png, top_n: "${top_n}", optional: true}
  - {use: xlsx, file: "${output}", skip_suffix: .md, when: output, optional: true}
  - {use: xlsx, after_source: _analysis, when: input, unless: output, optional: true}
