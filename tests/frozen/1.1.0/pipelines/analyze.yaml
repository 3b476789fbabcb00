description: Detect what the paths hold, run all that applies, and write one report.

params:
  paths:
    type: paths
    positional: true
    required: true
    aliases: [--trace]
    help: Traces, profile folders, or folders that hold them; - is standard input.
  profile:
    default: auto
    help: The operator profile, as a name or a file; auto chooses by the trace.
  operator:
    help: Choose the profile by its operator, such as fused_deep_moe.
  phase_map:
    type: path
    help: A phase_map.yaml of the Python analyzer, to replace the profile's phases.
  clock_divisor:
    help: "The true counter rate of an in-kernel trace, in MHz: 50 on A2 and A3, 1000 on A5."
  source_root:
    type: path
    help: The kernel's source folder; the lines around each finding's trace point are quoted.
  steps:
    help: Keep these steps or launches, such as 3 or 0,2,4-7.
  window:
    help: Keep what starts in FROM:TO, counted from the start of each trace, such as 20ms:1.5s.
  rank:
    help: Keep these ranks, such as 3 or 0,2,4-7.
  only:
    choices: [prefill, decode, mixed]
    help: Keep the serving steps of this mode.
  plane_rule:
    default: current
    choices: [current, legacy]
    help: Which plane gives an Ascend communication op its times; legacy is msprof's until 2024.
  clock_offset:
    help: "With a scheduler trace: epoch time less trace time, in nanoseconds or with a unit; the
      default is to find it."
  pid_mapping:
    type: path
    aliases: [--pid-map]
    help: "With a scheduler trace: a pid_mapping.json from host thread ids to those in the container."
  device:
    help: "For kernel bounds: the device, such as 910B4 or H100; the default is detected."
  costs:
    type: path
    help: "For kernel bounds: a file of cost rules."
  ranks:
    type: count
    help: "For expert loads: the ranks that hold the experts; the default is detected."
  slots:
    type: count
    help: "For expert loads: the expert slots of a layer, over all ranks."
  model:
    type: path
    help: "For kernels inside graphs: the model's config.json, as Hugging Face writes it."
  tp:
    type: count
    help: "With --model: the ranks that share an attention layer; the default is the world size over --dp."
  dp:
    type: count
    help: "With --model: the replicas of attention that share the experts; the default is 1."
  ep:
    type: count
    help: "For expert matmuls: the ranks that the experts are spread over; the default is 1."
  step_tokens:
    type: count
    help: "For kernels inside graphs: the tokens of a step, where the trace does not say."
  graph_capture:
    type: path
    help: "For kernels inside graphs: the trace of graph capture, its folder, or none; the default is to
      look beside the run."
  top_n:
    type: count
    default: 20
    help: Rows per table in the reports; 0 shows all.
  instances:
    default: true
    help: Write phase_instances.csv, which has a row per interval; --no-instances leaves it out.
  llm_analysis:
    default: false
    help: Send the prompt to the LLM command and add its answer to the report.
  llm_command:
    help: The LLM command, run without a shell; the default is TRACE_ANALYSIS_LLM_CMD.
  llm_timeout:
    type: count
    default: 120
    help: Seconds until the LLM command is killed.

input:
  use: auto
  path: ${paths}
  clock_divisor: ${clock_divisor}

mappers:
  - use: phase-map
    profile: ${profile}
    operator: ${operator}
    phase_map: ${phase_map}
  - core-group
  - device-tasks
  - use: select
    steps: ${steps}
    window: ${window}
    rank: ${rank}
    only: ${only}
  - use: step-times
    optional: true
  - use: comm-ops
    plane_rule: ${plane_rule}
    optional: true

analyzers:
  - union
  - overlap
  - bubble
  - self-time
  - fused-deep-moe
  - device
  - use: summary-tables
    optional: true
  - use: task-graph
    optional: true
  - use: wait-graph
    run_flags:
      {profile: "${profile}", steps: "${steps}", window: "${window}", rank: "${rank}", only: "${only}"}
    optional: true
  - use: comm
    optional: true
  - use: collectives
    optional: true
  - use: ascend-checks
    optional: true
  - use: placement
    ranks: ${ranks}
    slots: ${slots}
    optional: true
  - use: experts
    optional: true
  - use: ranks
    optional: true
  - use: host
    optional: true
  - use: gap-blame
    clock_offset: ${clock_offset}
    pid_mapping: ${pid_mapping}
    optional: true
  - use: kernels
    device: ${device}
    costs: ${costs}
    model: ${model}
    tp: ${tp}
    dp: ${dp}
    ep: ${ep}
    step_tokens: ${step_tokens}
    graph_capture: ${graph_capture}
    optional: true
  - use: pattern-coverage
    shipped: false
  - stored-results
  - use: rules
    optional: true
  - use: source-quotes
    root: ${source_root}
    when: source_root

emitters:
  - use: kernels-csv
    optional: true
  - use: csv
    instances: ${instances}
  - json
  - use: markdown
    top_n: ${top_n}
  - use: html
    top_n: ${top_n}
  - use: png
    top_n: ${top_n}
    optional: true
  - use: llm-prompt
    top_n: ${top_n}
    analysis: ${llm_analysis}
    command: ${llm_command}
    timeout: ${llm_timeout}
