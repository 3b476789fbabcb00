description: Say what changed between two profiles or result folders, and by how much.

params:
  before:
    type: path
    positional: true
    required: true
    help: A profile, a result folder or a folder of repeated runs, before the change.
  after:
    type: path
    positional: true
    required: true
    help: The profile, result folder or runs after the change.
  also_before:
    type: paths
    help: A further run before the change; may be repeated.
  also_after:
    type: paths
    help: A further run after the change; may be repeated.
  fail_above:
    help: Exit with 4 when wall or step time grew by more than this, such as 5%.
  profile:
    help: The operator profile, as a name or a file; the default chooses by the trace.
  phase_map:
    type: path
    help: A phase_map.yaml of the Python analyzer, to replace the profile's phases.
  steps:
    help: Keep these steps or launches of each run, such as 3 or 0,2,4-7.
  window:
    help: Keep what starts in FROM:TO, counted from the start of each trace, such as 20ms:1.5s.
  rank:
    help: Keep these ranks, such as 3 or 0,2,4-7.
  only:
    choices: [prefill, decode, mixed]
    help: Keep the serving steps of this mode.
  top_n:
    type: count
    default: 20
    help: Rows per table in the reports; 0 shows all.

input:
  - {use: [result, runs], claim: true, label: before, path: ["${before}", "${also_before}"]}
  - {use: [result, runs], claim: true, label: after, path: ["${after}", "${also_after}"]}

analyzers:
  - use: diff
    fail_above: ${fail_above}
    flags:
      profile: ${profile}
      phase-map: ${phase_map}
      steps: ${steps}
      window: ${window}
      rank: ${rank}
      only: ${only}
      plugin: ${plugin}
      plugin-path: ${plugin_path}

emitters:
  - csv
  - json
  - {use: markdown, top_n: "${top_n}"}
  - {use: html, top_n: "${top_n}"}
  - {use: png, top_n: "${top_n}", optional: true}
  - {use: llm-prompt, top_n: "${top_n}"}
