library: CANN's operators and runtime
repository: cann/ops-transformer (docs/zh/op_list.md) and cann/ops-nn on GitCode

kernels:
  # The profiler lists the operators that communicate (mc2) as ordinary kernels.
  - op: '(?i)Mega_?Moe'
    stage: fused_moe
    traits: meets_peers
    source: mc2/mega_moe
    examples: [MegaMoe]
  - op: 'DistributeBarrier'
    kind: fused_comm
    stage: collective
    traits: only_waits
    source: mc2/distribute_barrier
    examples: [DistributeBarrier]
  - op: '(?i)Moe(Distribute|Ep)\w*Dispatch|All_?to_?Allv\w*GroupedMatMul|AllToAllAllGatherBatchMatMul|AttentionToFFN'
    kind: fused_comm
    stage: dispatch
    source: mc2/moe_distribute_dispatch_v2, mc2/allto_allv_grouped_mat_mul
    examples: [MoeDistributeDispatchV2, MoeDistributeDispatchSetup, AlltoAllvGroupedMatMul]
  - op: '(?i)Moe(Distribute|Ep)\w*Combine|GroupedMatMulAll_?to_?All|BatchMatMulReduceScatterAlltoAll|FFNToAttention'
    kind: fused_comm
    stage: combine
    source: mc2/moe_distribute_combine_v2, mc2/grouped_mat_mul_allto_allv
    examples: [MoeDistributeCombineAddRmsNorm, GroupedMatMulAlltoAllv]
  - op: '(?i)MoeDistribute|EngramFetch|all_?(reduce|gather|to_?all)|reduce_?scatter'
    kind: fused_comm
    stage: collective
    source: mc2/matmul_all_reduce, mc2/all_gather_matmul, mc2/matmul_reduce_scatter
    examples: [MatmulAllReduce, AllGatherMatmulV2, MatmulReduceScatter, MatmulAllreduceAddRmsnorm]

  - op: '(?i)attention|attn|^(ring)?mla|FlashMla|^Nsa|rotary|rope|ReshapeAndCache|Kv_?Cache|ScaledMaskedSoftmax'
    stage: attention
    source: attention, posembedding
    examples: [FusedInferAttentionScore, MlaPrologV3, KvRmsNormRopeCache, ScatterPaKvCache]
  - op: '(?i)Group(ed)?_?(MatMul|Gemm)|^Gmm'
    stage: expert_matmul
    source: gmm
    examples: [GroupedMatmul, GroupedMatmulFinalizeRouting, GroupedMatmulSwigluQuantV2]
  # Local work that gathers the experts' results, and that arranges tokens for them.
  - op: '^Moe(FinalizeRouting|TokenUnpermute)'
    stage: combine
    source: moe/moe_finalize_routing_v2, moe/moe_token_unpermute
    examples: [MoeFinalizeRoutingV2, MoeTokenUnpermuteWithRoutingMap]
  - op: '^MoeTokenPermute'
    stage: dispatch
    source: moe/moe_token_permute
    examples: [MoeTokenPermuteGrad]
  - op: '(?i)MoeGating|^TopK|Moe\w*TopK|MoeInitRouting|MoeComputeExpertTokens|MoeReRouting|MoeUpdateExpert|FfnWorkerBatching'
    stage: routing
    source: moe
    examples: [MoeGatingTopKSoftmax, MoeInitRoutingV3, MoeFusedTopk]
  - {op: '(?i)matmul|gemm(?!a)|^FFN(V\d)?$', stage: dense_matmul, source: matmul, examples: [QuantBatchMatmulV3]}
  - op: '(?i)(rms|layer|batch|group|deep)_?norm|^BN(Training|Infer)'
    stage: norm
    source: norm
    examples: [AddRmsNormDynamicQuant, GemmaRmsNorm]
  - op: '(?i)swiglu|swish|silu|gelu|geglu|(?<!no|no_|un)quant'
    stage: activation_quant
    source: activation, quant
    examples: [DequantSwigluQuant, DynamicMxQuant]
  - {op: '^(Depthwise)?Conv(\dD|olution)', stage: convolution, source: conv, examples: [Conv2DBackpropInput]}
  - {op: '(?i)adam|ApplyMomentum|^Lamb|^SGD', stage: optimizer, source: optim, examples: [ApplyAdamWV2]}
  - op:
      - '^(Inplace)?(Abs|Adds?|Axpy|Cast|Ceil|Clip\w*|Cos|Sin|Div|RealDiv|Floor\w*|Exp|Log|Muls?|Neg|Pows?|Reciprocal|R?[sS]qrt|Square|Subs?|Tanh|Sigmoid|Relu|(Not)?Equal|(Greater|Less)(Equal)?|Logical\w+|Maximum|Minimum|Select|MaskedFill)(Grad)?(V\d)?$'
      - '^(Reduce|Arg(Max|Min)|Concat|Split|(Strided)?Slice|Gather|Scatter|Index|Trans(pose|Data)|TensorMove|AsStrided|ViewCopy|BroadcastTo|Tile|Pad|Pack|Fill|(Zeros|Ones)Like|MemSet|Range|Tri[lu]|Sort|Cumsum|NonZero|OneHot|Embedding|(Log)?Softmax|NLLLoss|LpNorm|Foreach|DSA|(Stateless)?DropOut|(Adaptive)?(Max|Avg)Pool)'
    stage: other
    source: cann/ops-math
    examples: [RealDiv, GatherV2]

graph_launches:
  - name: 'aclmdlRIExecute|aclmdlExecute|@ModelExecute'
    source: acl/acl_mdl.h, acl/acl_rt.h
    examples: [AscendCL@aclmdlRIExecuteAsync]
syncs:
  - name: '^(AscendCL@)?aclrt(Synchronize|Memcpy(2d)?(Impl)?$)'
    source: acl/acl_rt.h
    examples: [AscendCL@aclrtSynchronizeStreamWithTimeout, AscendCL@aclrtMemcpy]
stream_waits:
  - name: '(?i)(event|notify)[ _]wait'
    source: the profiler's task types
    examples: [EVENT_WAIT]
