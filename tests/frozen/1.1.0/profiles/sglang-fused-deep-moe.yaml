description: SGLang's FusedDeepMoe for Ascend A5, with a file per rank and many launches.
title: Ascend MoE Trace Report
operator: [fused_deep_moe]

detect:
  name: '^(dispatch_recv|gmm1|swiglu|gmm2)\[group=\d+\]|^fused_deep_moe_launch'
  mapped_share: 50%
  priority: 50

sequence: '\[(?:group|occ)=(?<seq>\d+)\]'

# It spans a whole launch, on a track that is no core.
ignore:
  name: '^fused_deep_moe_launch'

cores:
  rank_args: [rank, rank_id]
  pid_is_rank: true
  # Of a cube's two vector cores, the even one receives tokens and the odd one sends them.
  splits:
    - {type: '(?i)^AIV$', into: [vector_recv, vector_send]}

phases:
  dispatch_send: ['^dispatch_send\b']
  dispatch_recv: ['^dispatch_recv\b']
  gmm1: ['^gmm1\b']
  swiglu: ['^swiglu\b']
  quant: ['^quant\b']
  stage_barrier: ['^stage_barrier\b']
  gmm2: ['^gmm2\b']
  combine: ['^combine\b']
  weight_sum: ['^weight_sum\b']

phase_categories:
  dispatch_send: communication
  dispatch_recv: communication
  gmm1: compute
  swiglu: quant
  quant: quant
  stage_barrier: sync
  gmm2: compute
  combine: communication
  weight_sum: communication

# No wait has a trace point of its own, so each stage includes the waiting for its input.
roles:
  wait: [stage_barrier]
  mixed: [dispatch_recv, swiglu, combine, weight_sum]

overlap:
  pairs:
    - [dispatch_recv, gmm1]
    - [gmm1, swiglu]
    - [gmm2, combine]

launches: {id_arg: launch_id, warmup_arg: is_warmup}

# The cores of a rank share one clock.
clock: {entry: dispatch_recv, exit: weight_sum, slack: 0}

# As in sgl-kernel-npu f425bdf1: gmm1 and swiglu, a SyncAll without a trace point, quant for all
# experts at once, stage_barrier, gmm2. So uneven gmm1 tiles show as a gap before quant.
waits:
  dispatch_recv: {for: dispatch_send, scope: all_ranks}
  gmm1: {for: dispatch_recv, same: seq}
  swiglu: {for: gmm1, same: seq, scope: unit}
  quant: {for: [gmm1, swiglu]}
  stage_barrier: {for: [gmm1, swiglu, quant]}
  gmm2: {for: quant}
  combine: {for: gmm2, same: seq, scope: unit}
  weight_sum: {for: combine, scope: all_ranks}

experts:
  by_seq: [dispatch_recv, gmm1, swiglu, gmm2, combine]
  tokens_arg: dispatch_recv_aiv_token_count

work:
  tiles: {gmm1: unknown, swiglu: unknown, gmm2: unknown, combine: unknown}

diagnosis:
  sends: [dispatch_send]
  labels:
    - {any: dispatch_recv, needed_by: [late_rank, hot_expert, slow_device, busy_rank]}
    - {any: weight_sum, supports: [late_rank, hot_expert, slow_core, slow_device, straggler]}
    - {any: dispatch_send, needed_by: slow_sender}
    - {any: gmm1, supports: [hot_expert, slow_core, slow_device]}
  bounds:
    - id: dispatch
      bound: dispatch
      phases: [dispatch_send, dispatch_recv]
      advice: Send fewer bytes (batch x top-k x hidden size), or use fewer ranks or a closer topology.
    - id: tiling
      bound: barrier
      phases: [stage_barrier]
      uneven: [gmm1, gmm2]
      advice: Choose tile sizes that make the tile count a multiple of the cube count.
    - id: matmul
      bound: cube
      phases: [gmm1, gmm2]
      advice: >-
        Tune the matmul tile sizes, use narrower weights, or give each expert more tokens to pay
        for loading its weights.
    - id: epilogue
      bound: vector
      phases: [swiglu, combine, weight_sum]
      advice: Tune the tile sizes of SwiGLU and of the combine epilogue.
    - id: quant
      bound: vector
      phases: [quant]
      advice: Quantize each expert's tokens as soon as its SwiGLU ends, so that the cubes need not wait.
