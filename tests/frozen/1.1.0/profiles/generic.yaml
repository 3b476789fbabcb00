description: Any trace. Each name, without its counters, is a phase of its own.

detect: {priority: 0} # with no signs it fits every trace

default_phase: $name

# PyTorch's span over the whole recording, and its copies of host ranges on device tracks.
ignore:
  cat: '^(Trace|gpu_user_annotation)$'

# category_rules, colors and cores are also the defaults of every other profile.

# For a phase with no entry in phase_categories, the first rule that fits. A pattern sees the name
# as lower-case words: "ncclKernel_AllReduce" reads "nccl kernel all reduce".
category_rules:
  - container: '^(processing|dispatch gmm1|gmm2 combine|profiler step( \d+)?)$'
  - wait: '\b(wait|sleep)'
  - sync: '\b(sync|barrier)'
  - init: '\binit'
  - cleanup: '\b(clean|update)'
  - quant: '\b(de)?quant|swiglu'
  - epilogue: '\bblock epilogue'
  - compute: 'mat ?mul|gemm|\bmmad|\b(add|b)?mm\b|\bconv(\d|olution|\b)|attention|\battn'
  - communication: '\b(send|recv|combine|dispatch|local copy|[nhr]ccl|hcom|broadcast)|\ball ?(reduce|gather|to ?all)|\breduce ?scatter'
  - compute: '\b(aic|aiv|comp core func|moe process)|gmm'

colors:
  container: '#8a8f98'
  wait: '#d64f45'
  sync: '#c58a2c'
  compute: '#2f7ebc'
  epilogue: '#7b61b3'
  communication: '#25966f'
  quant: '#b85c9e'
  init: '#6b9f3f'
  cleanup: '#6d6d6d'
  other: '#9a9a9a'

cores:
  rank_args: [rank_id]
  type_args: [core_type]
  id_args: [core_id, core_idx]
  tracks: # where the args say nothing
    - tid: 'type(?<type>\d+)_core(?<id>\d+)'
    - thread: '^(?<type>AI[CV])[-_ ]?(?<id>\d+)$'
    - tid: '^(?<type>AI[CV])[-_ ]?(?<id>\d+)$'
    - thread: &lane '(?i)^(?<type>AI[CV])[-_ ]?\d* *\(core[-_ ]?(?<id>\d+)\)' # AIV0 (core24)
    - tid: *lane
    - pid: '^core(?<id>\d+)\.(?<type>cube|vec)core' # msprof op simulator
  groups:
    cube: {kind: cube, type: '(?i)^(0(\.0*)?|AIC|cube)$'}
    vector_recv: {kind: vector, type: '^1(\.0*)?$'}
    vector_send: {kind: vector, type: '^2(\.0*)?$'}
    vector: {kind: vector, type: '(?i)^(AIV|vec|vector)$'}
  splits:
    # The collector's two-group mode numbers both vector cores of each unit under type 1.
    - type: '^1(\.0*)?$'
      into: [vector_recv, vector_send]
      unless_type: '^2(\.0*)?$'
      beside: cube
      max_units: 24

overlap: {max_phases: 40}
