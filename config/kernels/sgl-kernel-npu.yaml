library: sgl-kernel-npu and CAM
repository: sgl-project/sgl-kernel-npu

kernels:
  - op: '(?i)Fused_?Deep_?Moe'
    stage: fused_moe
    traits: meets_peers
    source: csrc/deepep/ops/op_host
    examples: [FusedDeepMoe]
  - op: 'DispatchLayout'
    stage: routing
    source: csrc/deepep/ops/op_host
    examples: [DispatchLayout]
  - op: 'NotifyDispatch'
    kind: fused_comm
    stage: dispatch
    traits: only_waits
    source: csrc/deepep/ops/op_host
    examples: [NotifyDispatch, NotifyDispatchA2]
  - op: 'MoeLowLatency\w*Dispatch|DispatchNormal|^(Cam|Shmem)Moe\w*Dispatch'
    kind: fused_comm
    stage: dispatch
    source: csrc/deepep/deep_ep.cpp
    examples: [MoeLowLatencyDispatchV2, ShmemMoeDispatchNormal]
  - op: 'MoeLowLatency\w*Combine|CombineNormal|^(Cam|Shmem)Moe\w*Combine'
    kind: fused_comm
    stage: combine
    source: csrc/deepep/deep_ep.cpp
    examples: [MoeLowLatencyCombineV2, CamMoeCombineNormal]
