description: FusedDeepMoe on Ascend, as the in-kernel collector traces it.
title: Ascend MoE Trace Report
operator: [fused_deep_moe]

detect:
  name: '^(dispatch-gmm1|gmm2-combine)\b'
  mapped_share: 50%
  priority: 50

sequence: '\s#(?<seq>-?\d+)$'

# Added to the core rules of the generic profile.
cores:
  pid_is_rank: true
  splits:
    # Even vector cores receive and odd ones send. The collector's two-group mode numbers them all
    # under type 1.
    - {type: '^1(\.0*)?$', into: [vector_recv, vector_send], unless_type: '^2(\.0*)?$', beside: cube, max_units: 24}
    - {type: '(?i)^AIV$', into: [vector_recv, vector_send]}

# Of the patterns that match a name, the longest wins.
phases:
  processing: ['^processing']
  dispatch_init: ['^dispatch init']
  dispatch_process: ['^dispatch process']
  dispatch_sync_all: ['^dispatch sync-all']
  dispatch_gmm1_wait_shared_token: ['^dispatch-gmm1 wait-shared-token']
  dispatch_gmm1_wait_moe_token: ['^dispatch-gmm1 wait-moe-token']
  dispatch_gmm1_sleep: ['^dispatch-gmm1 sleep']
  dispatch_gmm1_sync_block_mmad: ['^dispatch-gmm1 sync-block-mmad']
  dispatch_gmm1_sync_aiv: ['^dispatch-gmm1 sync-aiv']
  dispatch_gmm1_sync: ['^dispatch-gmm1.*\bsync']
  dispatch_gmm1_shared_dispatch_swiglu_wait_flag: ['^dispatch-gmm1 shared-dispatch-swiglu wait-flag']
  dispatch_gmm1_moe_dispatch_swiglu_wait_flag: ['^dispatch-gmm1 moe-dispatch-swiglu wait-flag']
  dispatch_gmm1_shared_process: ['^dispatch-gmm1 shared-process', '^dispatch-gmm1.*shared-pro', '^dispatch-gmm1.*shared-prologue']
  dispatch_gmm1_moe_process: ['^dispatch-gmm1 moe-process']
  dispatch_gmm1_comp_core: ['^dispatch-gmm1 CompCoreFunc']
  dispatch_gmm1_send_core: ['^dispatch-gmm1 SendCoreFunc']
  dispatch_gmm1_recv_core: ['^dispatch-gmm1 RecvCoreFunc']
  dispatch_gmm1_share_quant_core: ['^dispatch-gmm1 shareQuantCoreFunc']
  dispatch_gmm1_share_swiglu_core: ['^dispatch-gmm1 shareSwigluCoreFunc']
  dispatch_gmm1_recv_token_calc: ['^dispatch-gmm1 recv-token-calc']
  dispatch_gmm1_recv_token: ['^dispatch-gmm1 recv-token']
  dispatch_gmm1_recv_count: ['^dispatch-gmm1 recv-count']
  dispatch_gmm1_get_cum_sum: ['^dispatch-gmm1 get-cum-sum']
  dispatch_gmm1_dispatch_send: ['^dispatch-gmm1 dispatch-send']
  dispatch_gmm1_moe_dispatch_send: ['^dispatch-gmm1 moe-dispatch-send']
  dispatch_gmm1_shared_dispatch_swiglu: ['^dispatch-gmm1 shared-dispatch-swiglu']
  dispatch_gmm1_moe_dispatch_swiglu: ['^dispatch-gmm1 moe-dispatch-swiglu']
  dispatch_gmm1_shared_quant: ['^dispatch-gmm1 shared-quant']
  dispatch_gmm1_moe_quant: ['^dispatch-gmm1 moe-quant']
  dispatch_gmm1_aiv_init_params: ['^dispatch-gmm1 aiv-init-params']
  dispatch_gmm1_aiv_init_state: ['^dispatch-gmm1 aiv-init-state']
  dispatch_gmm1_update_clean_info: ['^dispatch-gmm1 UpdateAndCleanInfo']
  dispatch_gmm1_aiv: ['^dispatch-gmm1 aiv']
  dispatch_gmm1_aic: ['^dispatch-gmm1 aic']
  dispatch_gmm1: ['^dispatch-gmm1']
  combine_init: ['^combine init']
  gmm2_combine_wait_quant: ['^gmm2-combine wait quant']
  gmm2_combine_block_mmad_waiting: ['^gmm2-combine block-mmad waiting']
  gmm2_combine_block_mmad_copy_out: ['^gmm2-combine block-mmad copy-out']
  gmm2_combine_shared_wait_combine: ['^gmm2-combine block-epilogue shared-wait-combine', '^gmm2-combine.*shared-wait-combine']
  gmm2_combine_block_epilogue_shared_waiting: ['^gmm2-combine block-epilogue shared-waiting']
  gmm2_combine_block_epilogue_waiting: ['^gmm2-combine block-epilogue waiting']
  gmm2_combine_block_epilogue_shared_calc: ['^gmm2-combine block-epilogue shared-calc']
  gmm2_combine_block_epilogue_calc: ['^gmm2-combine block-epilogue calc']
  gmm2_combine_block_epilogue_shared_group: ['^gmm2-combine block-epilogue shared-group']
  gmm2_combine_block_epilogue_group: ['^gmm2-combine block-epilogue group']
  gmm2_combine_block_epilogue: ['^gmm2-combine block-epilogue']
  gmm2_combine_combine_barrier_all: ['^gmm2-combine combine-barrier-all']
  gmm2_combine_combine_wait_send: ['^gmm2-combine combine-wait-send']
  gmm2_combine_combine_wait_status: ['^gmm2-combine combine-wait-status']
  gmm2_combine_combine_set_status: ['^gmm2-combine combine-set-status']
  gmm2_combine_combine_local_copy: ['^gmm2-combine combine-local-copy']
  gmm2_combine_combine_send: ['^gmm2-combine combine-send']
  gmm2_combine_combine_recv: ['^gmm2-combine combine-recv']
  gmm2_combine_combine: ['^gmm2-combine combine']
  gmm2_combine_send_calc: ['^gmm2-combine send-calc']
  gmm2_combine_clean_flags: ['^gmm2-combine clean-flags']
  gmm2_combine_sync_gmm2: ['^gmm2-combine sync-gmm2']
  gmm2_combine_sync: ['^gmm2-combine.*\bsync']
  gmm2_combine_moe_gmm2: ['^gmm2-combine moe-gmm2']
  gmm2_combine_shared_gmm2: ['^gmm2-combine shared-gmm2']
  gmm2_combine_aiv: ['^gmm2-combine aiv']
  gmm2_combine_aic: ['^gmm2-combine aic']
  gmm2_combine: ['^gmm2-combine']

phase_categories:
  processing: container
  dispatch_init: init
  dispatch_process: communication
  dispatch_sync_all: sync
  dispatch_gmm1_wait_shared_token: wait
  dispatch_gmm1_wait_moe_token: wait
  dispatch_gmm1_sleep: wait
  dispatch_gmm1_sync_block_mmad: sync
  dispatch_gmm1_sync_aiv: sync
  dispatch_gmm1_sync: sync
  dispatch_gmm1_shared_dispatch_swiglu_wait_flag: wait
  dispatch_gmm1_moe_dispatch_swiglu_wait_flag: wait
  dispatch_gmm1_shared_process: compute
  dispatch_gmm1_moe_process: compute
  dispatch_gmm1_comp_core: compute
  dispatch_gmm1_send_core: communication
  dispatch_gmm1_recv_core: communication
  dispatch_gmm1_share_quant_core: quant
  dispatch_gmm1_share_swiglu_core: quant
  dispatch_gmm1_recv_token_calc: communication
  dispatch_gmm1_recv_token: communication
  dispatch_gmm1_recv_count: communication
  dispatch_gmm1_get_cum_sum: communication
  dispatch_gmm1_dispatch_send: communication
  dispatch_gmm1_moe_dispatch_send: communication
  dispatch_gmm1_shared_dispatch_swiglu: quant
  dispatch_gmm1_moe_dispatch_swiglu: quant
  dispatch_gmm1_shared_quant: quant
  dispatch_gmm1_moe_quant: quant
  dispatch_gmm1_aiv_init_params: init
  dispatch_gmm1_aiv_init_state: init
  dispatch_gmm1_update_clean_info: cleanup
  dispatch_gmm1_aiv: container
  dispatch_gmm1_aic: container
  dispatch_gmm1: container
  combine_init: init
  gmm2_combine_wait_quant: wait
  gmm2_combine_block_mmad_waiting: wait
  gmm2_combine_block_mmad_copy_out: compute
  gmm2_combine_shared_wait_combine: wait
  gmm2_combine_block_epilogue_shared_waiting: wait
  gmm2_combine_block_epilogue_waiting: wait
  gmm2_combine_block_epilogue_shared_calc: epilogue
  gmm2_combine_block_epilogue_calc: epilogue
  gmm2_combine_block_epilogue_shared_group: epilogue
  gmm2_combine_block_epilogue_group: epilogue
  gmm2_combine_block_epilogue: epilogue
  gmm2_combine_combine_barrier_all: wait
  gmm2_combine_combine_wait_send: wait
  gmm2_combine_combine_wait_status: wait
  gmm2_combine_combine_set_status: communication
  gmm2_combine_combine_local_copy: communication
  gmm2_combine_combine_send: communication
  gmm2_combine_combine_recv: communication
  gmm2_combine_combine: communication
  gmm2_combine_send_calc: communication
  gmm2_combine_clean_flags: cleanup
  gmm2_combine_sync_gmm2: sync
  gmm2_combine_sync: sync
  gmm2_combine_moe_gmm2: compute
  gmm2_combine_shared_gmm2: compute
  gmm2_combine_aiv: container
  gmm2_combine_aic: container
  gmm2_combine: container

# What a phase's own time is, where its category would mislead.
roles:
  wait:
    - dispatch_sync_all
    - dispatch_gmm1_sync_aiv
    - dispatch_gmm1_sync
    - dispatch_gmm1_recv_count
    - gmm2_combine_sync
  mixed:
    - dispatch_process
    - dispatch_gmm1_recv_token_calc
    - dispatch_gmm1_moe_dispatch_swiglu
    - gmm2_combine_combine_send
    - gmm2_combine_combine_recv
  container:
    - dispatch_gmm1_comp_core
    - dispatch_gmm1_recv_core
    - dispatch_gmm1_recv_token
    - dispatch_gmm1_dispatch_send
    - gmm2_combine_block_epilogue_shared_group
    - gmm2_combine_block_epilogue_group
    - gmm2_combine_block_epilogue
    - gmm2_combine_combine

# Parents and their children. Spans nest by their times; this settles those with equal times.
nesting:
  processing: [dispatch_gmm1, gmm2_combine]
  dispatch_gmm1:
    - dispatch_init
    - dispatch_process
    - dispatch_sync_all
    - dispatch_gmm1_aic
    - dispatch_gmm1_aiv
  dispatch_gmm1_aic:
    - dispatch_gmm1_shared_process
    - dispatch_gmm1_moe_process
    - dispatch_gmm1_sync_block_mmad
    - dispatch_gmm1_sync
  dispatch_gmm1_shared_process: [dispatch_gmm1_wait_shared_token]
  dispatch_gmm1_moe_process: [dispatch_gmm1_wait_moe_token]
  dispatch_gmm1_aiv:
    - dispatch_gmm1_aiv_init_params
    - dispatch_gmm1_aiv_init_state
    - dispatch_gmm1_share_quant_core
    - dispatch_gmm1_send_core
    - dispatch_gmm1_recv_core
    - dispatch_gmm1_comp_core
    - dispatch_gmm1_sync_aiv
    - dispatch_gmm1_update_clean_info
    - dispatch_gmm1_shared_quant
    - dispatch_gmm1_moe_quant
    - dispatch_gmm1_sleep
    - dispatch_gmm1_share_swiglu_core
  dispatch_gmm1_send_core: [dispatch_gmm1_dispatch_send]
  dispatch_gmm1_dispatch_send: [dispatch_gmm1_moe_dispatch_send]
  dispatch_gmm1_recv_core:
    - dispatch_gmm1_recv_count
    - dispatch_gmm1_get_cum_sum
    - dispatch_gmm1_recv_token
  dispatch_gmm1_recv_token: [dispatch_gmm1_recv_token_calc]
  dispatch_gmm1_comp_core:
    - dispatch_gmm1_shared_dispatch_swiglu
    - dispatch_gmm1_moe_dispatch_swiglu
  dispatch_gmm1_shared_dispatch_swiglu: [dispatch_gmm1_shared_dispatch_swiglu_wait_flag]
  dispatch_gmm1_moe_dispatch_swiglu: [dispatch_gmm1_moe_dispatch_swiglu_wait_flag]
  gmm2_combine: [combine_init, gmm2_combine_aic, gmm2_combine_aiv]
  gmm2_combine_aic: [gmm2_combine_moe_gmm2, gmm2_combine_shared_gmm2, gmm2_combine_sync_gmm2]
  gmm2_combine_moe_gmm2:
    - gmm2_combine_wait_quant
    - gmm2_combine_block_mmad_waiting
    - gmm2_combine_block_mmad_copy_out
  gmm2_combine_shared_gmm2: [gmm2_combine_block_mmad_waiting, gmm2_combine_block_mmad_copy_out]
  gmm2_combine_sync_gmm2: [gmm2_combine_block_mmad_waiting, gmm2_combine_block_mmad_copy_out]
  gmm2_combine_aiv:
    - gmm2_combine_block_epilogue
    - gmm2_combine_combine
    - gmm2_combine_combine_send
    - gmm2_combine_combine_recv
    - gmm2_combine_clean_flags
    - gmm2_combine_sync
  gmm2_combine_block_epilogue:
    - gmm2_combine_block_epilogue_group
    - gmm2_combine_block_epilogue_shared_group
    - gmm2_combine_shared_wait_combine
  gmm2_combine_block_epilogue_group:
    - gmm2_combine_block_epilogue_waiting
    - gmm2_combine_block_epilogue_calc
  gmm2_combine_block_epilogue_calc: [gmm2_combine_send_calc]
  gmm2_combine_block_epilogue_shared_group:
    - gmm2_combine_block_epilogue_shared_waiting
    - gmm2_combine_block_epilogue_shared_calc
  gmm2_combine_combine:
    - gmm2_combine_combine_wait_send
    - gmm2_combine_combine_set_status
    - gmm2_combine_combine_wait_status
    - gmm2_combine_combine_barrier_all
    - gmm2_combine_combine_local_copy

bubbles:
  processing: [dispatch*, gmm2_combine*, combine*]
  dispatch_gmm1: [dispatch_*]
  gmm2_combine: [gmm2_combine_*, combine_*]

overlap:
  max_phases: 256
  pairs:
    - [dispatch_gmm1, gmm2_combine]
    - [dispatch_gmm1_dispatch_send, dispatch_gmm1_shared_process]
    - [gmm2_combine_block_epilogue_calc, gmm2_combine_moe_gmm2]

# Every core's time starts at its own kernel entry. Of each list, the first phase present is used.
clock:
  start_cycle_arg: initial_timestamp
  cycles_per_us_arg: clock_divisor
  entry: [dispatch_gmm1_recv_count, dispatch_process]
  exit: [gmm2_combine_combine_wait_status, gmm2_combine_combine_recv]
  slack: 1us

# Who waits for whom. Unless it says otherwise, a wait is released by the end of its phases on any
# core of the rank.
waits:
  dispatch_process: {for: dispatch_process, at: start, scope: all_ranks}
  dispatch_sync_all: {for: dispatch_process}
  dispatch_gmm1_recv_count: {for: dispatch_gmm1_send_core, at: start, scope: all_ranks}
  dispatch_gmm1_recv_token_calc: {for: dispatch_gmm1_moe_dispatch_send, same: seq, scope: all_ranks}
  dispatch_gmm1_wait_shared_token: {for: dispatch_gmm1_share_quant_core}
  dispatch_gmm1_wait_moe_token: {for: dispatch_gmm1_recv_token, same: seq}
  # For builds that lack the label above.
  dispatch_gmm1_moe_process: {for: dispatch_gmm1_recv_token, same: seq}
  dispatch_gmm1_moe_dispatch_swiglu: {for: dispatch_gmm1_recv_token, same: seq}
  dispatch_gmm1_shared_dispatch_swiglu_wait_flag:
    {for: dispatch_gmm1_shared_process, at: any_time, scope: unit, above: 300ns}
  dispatch_gmm1_moe_dispatch_swiglu_wait_flag:
    {for: dispatch_gmm1_moe_process, at: any_time, scope: unit, above: 300ns}
  dispatch_gmm1_sync: {for: [dispatch_gmm1_comp_core, dispatch_gmm1_sync_block_mmad]}
  dispatch_gmm1_sync_aiv: {for: [dispatch_gmm1_comp_core, dispatch_gmm1_sync_block_mmad]}
  # Between the stages the cubes wait for quantization under no label.
  processing: {for: dispatch_gmm1_moe_quant, above: 2us}
  gmm2_combine_wait_quant: {for: dispatch_gmm1_moe_quant, above: 300ns}
  gmm2_combine_block_mmad_waiting: {for: gmm2_combine_block_epilogue_calc, scope: unit, above: 2us}
  gmm2_combine_block_epilogue_waiting: {for: gmm2_combine_block_mmad_copy_out, scope: unit}
  gmm2_combine_block_epilogue_shared_waiting: {for: gmm2_combine_block_mmad_copy_out, scope: unit}
  gmm2_combine_combine_wait_send: {for: gmm2_combine_block_epilogue_group}
  gmm2_combine_combine_wait_status: {for: gmm2_combine_combine_set_status, scope: all_ranks}
  gmm2_combine_combine_barrier_all: {for: gmm2_combine_combine_wait_status}
  gmm2_combine_shared_wait_combine: {for: gmm2_combine_combine_wait_status}
  # Without a shared expert these two hold the final wait.
  gmm2_combine_combine_recv: {for: gmm2_combine_block_epilogue_group, scope: all_ranks}
  gmm2_combine_combine_send: {for: gmm2_combine_block_epilogue_group, scope: all_ranks}

experts:
  by_seq: [dispatch_gmm1_moe_process]
  # In GMM2, seq is a running counter.
  by_order:
    - dispatch_gmm1_moe_dispatch_swiglu
    - gmm2_combine_moe_gmm2
    - gmm2_combine_block_epilogue_group
  tiles: gmm2_combine_block_epilogue_calc
  sends: dispatch_gmm1_moe_dispatch_send

# A phase that spans several tiles, and the phase that its unit runs once for each.
work:
  tiles:
    dispatch_gmm1_shared_process: dispatch_gmm1_shared_dispatch_swiglu_wait_flag
    dispatch_gmm1_shared_dispatch_swiglu: dispatch_gmm1_shared_dispatch_swiglu_wait_flag
    dispatch_gmm1_moe_process: dispatch_gmm1_moe_dispatch_swiglu_wait_flag
    gmm2_combine_moe_gmm2: gmm2_combine_block_epilogue_calc
    gmm2_combine_shared_gmm2: gmm2_combine_block_epilogue_shared_calc

diagnosis:
  min_cost: 11% # of the wall time that the launch would have without its causes
  min_time: 2us
  min_slowdown: 12% # of a core or a device, over its peers
  min_send_slowdown: 20%
  hot_factor: 1.25 # an expert's time over that of a typical one with tokens
  lone_hot_factor: 2.5 # the same, when there is no other rank to show a cost
  min_untraced_wait: 25% # of the wall time, on every rank

  sends: [dispatch_gmm1_send_core, dispatch_gmm1_moe_dispatch_send]
  # Work that does not depend on the routing, and so measures a device's speed.
  steady:
    - dispatch_init
    - dispatch_gmm1_aiv_init_*
    - dispatch_gmm1_share_quant_core
    - dispatch_gmm1_get_cum_sum
    - dispatch_gmm1_shared_process
    - dispatch_gmm1_shared_dispatch_swiglu
    - dispatch_gmm1_shared_quant
    - dispatch_gmm1_sync_block_mmad
    - dispatch_gmm1_update_clean_info
    - combine_init
    - gmm2_combine_shared_gmm2
    - gmm2_combine_sync_gmm2
    - gmm2_combine_combine_local_copy

  # One phase of each list is enough; the later ones are those of other variants.
  labels:
    - any: [dispatch_gmm1_recv_count, dispatch_process]
      needed_by: late_rank
    - any: [gmm2_combine_combine_wait_status, gmm2_combine_combine_recv]
      supports: [late_rank, hot_expert, slow_core, slow_device, busy_rank, straggler]
    - any: [dispatch_gmm1_moe_dispatch_send, dispatch_gmm1_send_core, dispatch_process]
      needed_by: slow_sender
    - any: [dispatch_gmm1_moe_process]
      supports: [hot_expert, slow_core, slow_device]
    - any: [dispatch_gmm1_wait_moe_token, dispatch_sync_all]
      supports: [hot_expert, slow_device]
    - any: [dispatch_gmm1_recv_token, dispatch_gmm1_wait_moe_token, dispatch_sync_all]
      needed_by: [hot_expert, slow_device, busy_rank]
    - any: [dispatch_gmm1_moe_dispatch_swiglu_wait_flag]
      supports: [slow_core, slow_device]
    - any: [gmm2_combine_block_epilogue_calc]
      supports: [hot_expert, slow_core, slow_device]

  advice:
    hot_expert: If it is padding that fills it, mask those tokens with x_active_mask.

  # With no culprit, the critical path is split among these; the first that names a phase has it.
  # The knobs are reasoned from the kernel's source, not measured.
  bounds:
    - id: shallow-dispatch
      bound: dispatch
      phases: [dispatch_init, dispatch_process, dispatch_sync_all]
      advice: >-
        With one expert per rank, dispatch is not hidden, and the trace cannot show whether one
        sender is slow. Two or more experts per rank select deep fusion.
    - id: dispatch
      bound: dispatch
      phases:
        - dispatch_gmm1_send_core
        - dispatch_gmm1_dispatch_send
        - dispatch_gmm1_moe_dispatch_send
        - dispatch_gmm1_recv_*
        - dispatch_gmm1_get_cum_sum
        - dispatch_gmm1_wait_moe_token
      advice: >-
        Send fewer bytes (batch x top-k x hidden size), use fewer ranks or a closer topology, or
        fuse the shared expert so that the cubes have work meanwhile.
    - id: tiling
      bound: barrier
      phases:
        - dispatch_gmm1_sync
        - dispatch_gmm1_sync_aiv
        - gmm2_combine_sync
        - gmm2_combine_combine_wait_*
        - gmm2_combine_combine_barrier_all
      # Here, only what the cores with most tiles do beyond the mean.
      uneven: [dispatch_gmm1_moe_process, gmm2_combine_moe_gmm2]
      advice: >-
        Make the tile count a multiple of the cube count: GMM1_L1M, GMM1_L1N, GMM2_L1M and GMM2_L1N
        in fused_deep_moe_tiling.h.
    - id: between-stages
      bound: barrier
      phases: [processing, gmm2_combine_wait_quant]
      advice: Start GMM2 expert by expert with ENABLE_GMM2_MOVING_FORWARD.
    - id: matmul
      bound: cube
      phases:
        - dispatch_gmm1_aic
        - dispatch_gmm1_shared_process
        - dispatch_gmm1_moe_process
        - dispatch_gmm1_sync_block_mmad
        - gmm2_combine_aic
        - gmm2_combine_moe_gmm2
        - gmm2_combine_shared_gmm2
        - gmm2_combine_sync_gmm2
        - gmm2_combine_block_mmad_copy_out
      advice: >-
        Tune GMM1_L1K, GMM2_L1K, the L0K sizes and the swizzle in fused_deep_moe_tiling.h, use 4-bit
        weights, or give each expert more tokens to pay for loading its weights.
    - id: epilogue
      bound: vector
      phases:
        - dispatch_gmm1_aiv*
        - dispatch_gmm1_comp_core
        - dispatch_gmm1_share*
        - dispatch_gmm1_moe_dispatch_swiglu*
        - dispatch_gmm1_moe_quant
        - dispatch_gmm1_update_clean_info
        - dispatch_gmm1_wait_shared_token
        - combine_init
        - gmm2_combine_block_*
        - gmm2_combine_send_calc
        - gmm2_combine_combine*
      advice: >-
        Let the cubes run further ahead with WORKSPACE_STAGES, or tune the epilogue tiles GMM1_EPIM
        and GMM2_EPIM in fused_deep_moe_tiling.h.
