library: MORI
repository: ROCm/mori

kernels:
  # These copy to and from the buffers that the peers write.
  - op: 'ConvertDispatchOutput|EpDispatch(CopyToStaging|LowLatencyAsync(Send|Recv)Copy)'
    stage: dispatch
    source: src/ops/kernels/ep_intranode.hip, src/ops/kernels/ep_internode_v1.hip
    examples: [EpDispatchCopyToStaging_bf16]
  - op: 'ConvertCombineInput|EpCombineLowLatencyAsync(Send|Recv)Copy'
    stage: combine
    source: src/ops/kernels/ep_intranode.hip, src/ops/kernels/ep_async_ll.hip
    examples: [ConvertCombineInputKernel_bf16_p2p, EpCombineLowLatencyAsyncSendCopy_bf16]
  - op: 'LocalExpertCount'
    stage: routing
    source: src/ops/kernels/ep_local_expert_count.hip
    examples: [LocalExpertCountKernel]

  - op: 'EpCombineSyncBarrier'
    kind: fused_comm
    stage: combine
    traits: only_waits
    source: src/ops/kernels/ep_internode_v1.hip
    examples: [EpCombineSyncBarrier_fp8_fnuz]
  - op: '(?i)^mori.*shmem.*barrier'
    kind: comm
    stage: collective
    traits: only_waits
    source: src/ops/kernels/shmem_kernels.hip
    examples: [mori_shmem_barrier_all_block]
  - op: 'EpDispatch'
    kind: fused_comm
    stage: dispatch
    source: src/ops/kernels/ep_internode_v1.hip
    examples: [EpDispatchInterNodeV1KernelLowLatency_bf16, EpDispatchLowLatencyAsyncRecvTransfer_bf16]
  - op: 'EpCombine'
    kind: fused_comm
    stage: combine
    source: src/ops/kernels/ep_intranode.hip
    examples: [EpCombineIntraNodeKernel_bf16_nop2p]
