name: ascend-moe
description: Tasks of an Ascend NPU profile, by the stages of an MoE layer
phases_from: device-tasks
detect:
  process: '^Ascend Hardware$'
  cat: '^comm_op$'
  priority: 20

# docs/device.md explains the keys. `op` is the operator type, such as GroupedMatmul.
device:
  # The profiler lists these as ordinary kernels.
  fused_comm: '^(Cam)?(MoeDistribute\w+|NotifyDispatch\w*|(Moe)?(Dispatch|Combine)Normal\w*|DistributeBarrier)$'
  p2p: '(?i)send|receive'
  peer_waits: 'NotifyDispatch|DistributeBarrier'

  communication_stages:
    - {stage: dispatch, op: Dispatch}
    - {stage: combine, op: Combine}
    - {stage: around_experts, op: '(?i)all_?to_?all'}

  compute_stages:
    - {stage: fused_moe, op: 'FusedDeepMoe|Dispatch(Gmm|FFN)Combine'}
    - stage: attention
      op: '(?i)attention|^(ring)?mla|rotary|rope|ReshapeAndCache|KvCache|LightningIndexer|GatedDelta'
    - {stage: routing, op: '(?i)MoeGating|^TopK|MoeInitRouting|MoeComputeExpertTokens|MoeReRouting|DispatchLayout'}
    # Local work that arranges tokens for the experts, and gathers their results.
    - {stage: combine, op: '^Moe(FinalizeRouting|TokenUnpermute)'}
    - {stage: dispatch, op: '^MoeTokenPermute'}
    - {stage: expert_matmul, op: '(?i)GroupedMatMul|^Gmm'}
    - {stage: dense_matmul, op: '(?i)matmul|gemm'}
    - {stage: norm, op: '(?i)(rms|layer|batch|group|deep)norm|^BN(Training|Infer)'}
    - {stage: activation_quant, op: '(?i)swiglu|swish|silu|gelu|geglu|quant'}
    - {stage: convolution, op: '^(Depthwise)?Conv(\dD|olution)'}
    - {stage: optimizer, op: '(?i)adam|ApplyMomentum|^Lamb|^SGD'}

  graph_launches: 'aclmdlRIExecute|aclmdlExecute|@ModelExecute'
  syncs: '^AscendCL@aclrt(Synchronize|Memcpy$)'
  stream_waits: '(?i)(event|notify)[ _]wait'

  # The groups count requests (prefill, decode, mixed) and tokens (tokens, or prefill_tokens).
  serving_steps:
    # vLLM
    - '^execute_((?<tokens>\d+)_)?context_(?<prefill>\d+)(\((?<prefill_tokens>\d+))?.*_generation_(?<decode>\d+)'
    # SGLang
    - '^step\[(DECODE|TARGET_VERIFY)\b.*\bbs=(?<decode>\d+)'
    - '^step\[(EXTEND|PREFILL)\b.*\bbs=(?<prefill>\d+)(.*\btoks=(?<tokens>\d+))?'
    - '^step\[MIXED\b.*\bbs=(?<mixed>\d+)(.*\btoks=(?<tokens>\d+))?'
