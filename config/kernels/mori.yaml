library: MORI
repository: ROCm/mori

kernels:
  - op: 'ConvertDispatchOutput|EpDispatchCopyToStaging'
    stage: dispatch
    source: src/ops/kernels/ep_intranode.hip, src/ops/kernels/ep_internode_v1.hip
    examples: [EpDispatchCopyToStaging_bf16]
  - op: 'ConvertCombineInput'
    stage: combine
    source: src/ops/kernels/ep_intranode.hip
    examples: [ConvertCombineInputKernel_bf16_p2p]
  - op: '(\b|_)EpCombineSyncBarrier'
    kind: fused_comm
    stage: combine
    traits: only_waits
    source: src/ops/kernels/ep_internode_v1.hip
    examples: [EpCombineSyncBarrier_fp8_fnuz]
  - op: '(\b|_)EpDispatch'
    kind: fused_comm
    stage: dispatch
    source: src/ops/kernels/ep_internode_v1.hip
    examples: [EpDispatchInterNodeV1KernelLowLatency_bf16]
  - op: '(\b|_)EpCombine'
    kind: fused_comm
    stage: combine
    source: src/ops/kernels/ep_intranode.hip
    examples: [EpCombineIntraNodeKernel_bf16_nop2p]
