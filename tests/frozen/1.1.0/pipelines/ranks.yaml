description: Find the rank, experts, link or pipeline stage that holds a job up.

params:
  paths:
    type: paths
    positional: true
    required: true
    aliases: [--db-path, --db-paths]
    help: The profiles, traces or result files of the ranks, or a folder that holds them.
  speed_threshold:
    type: real
    default: 0.2
    help: Standard deviations from the mean that put a rank on the fast or the slow list.
  min_difference:
    type: real
    default: 5%
    help: The least difference that matters, as a share of the step time.
  output:
    type: path
    help: Also write a workbook (.xlsx) or the report (.md) here.
  steps:
    help: Steps to keep, such as 3 or 0,2,4-7.
  rank:
    help: Ranks to keep, such as 0-7.
  only:
    choices: [prefill, decode, mixed]
    help: Keep the serving steps of this mode.
  profile:
    help: A profile, as a name or a file, for kernels that the shipped ones do not know.
  top_n:
    type: count
    default: 20
    help: Rows per table in the reports; 0 shows all.

input:
  use: auto
  path: ${paths}

mappers:
  - {use: phase-map, profile: "${profile}", allow_unmapped: true, when: profile}
  - {use: select, steps: "${steps}", rank: "${rank}", only: "${only}"}

analyzers:
  - {use: job, one_job: true}
  - use: ranks
    required: true
    speed_threshold: ${speed_threshold}
    min_difference: ${min_difference}
  - {use: rules, optional: true, when: profile}

emitters:
  - csv
  - json
  - {use: markdown, top_n: "${top_n}", file: "${output}", file_suffix: .md}
  - {use: html, top_n: "${top_n}"}
  - {use: png, top_n: "${top_n}", optional: true}
  - {use: xlsx, file: "${output}", skip_suffix: .md, results: true, when: output, optional: true}
