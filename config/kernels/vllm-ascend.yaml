library: vllm-ascend
repository: vllm-project/vllm-ascend

kernels:
  - op: 'Dispatch(Gmm|FFN|Ffn)Combine'
    stage: fused_moe
    traits: meets_peers
    source: csrc/mc2
    examples: [DispatchFFNCombine, DispatchGmmCombineDecode]
  - op:
      - '(?i)Compress(or|Epilog)|^StoreKV|Indexer|IndexScore|Shared_?kv|^K2qCsr|^KeyPool|FlashMla'
      - '(?i)delta_?rule|causal_?conv1d|gdn|kda|^Chunk_?(Fwd|Local|Scaled)|Recompute_?W_?U|Solve_?Tri'
    stage: attention
    source: csrc/attention, csrc/build_aclnn.sh
    examples: [Compressor, QuantLightningIndexer, RecurrentGatedDeltaRule, CausalConv1d, KvCompressEpilog, MsaIndexScore]
  - op: '(?i)TopKTopP|sampl(e|ing)|EagleInputs|^Hc(Pre|Post)'
    stage: other
    source: csrc/build_aclnn.sh
    examples: [ApplyTopKTopPCustom, CopyAndExpandEagleInputs, HcPre]
