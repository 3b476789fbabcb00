library: vllm-ascend
repository: vllm-project/vllm-ascend

kernels:
  - op: 'Dispatch(Gmm|FFN|Ffn)Combine'
    stage: fused_moe
    traits: meets_peers
    source: csrc/mc2
    examples: [DispatchFFNCombine, DispatchGmmCombineDecode]
  - op: '(?i)^Compressor|^StoreKV|Indexer|Shared_?kv|gated_?delta|causal_?conv1d|(\b|_)gdn|^Chunk(Fwd|Kda)|Kda'
    stage: attention
    source: csrc/attention
    examples: [Compressor, QuantLightningIndexer, RecurrentGatedDeltaRule, CausalConv1d]
  - op: '(?i)TopKTopP|sampl(e|ing)(?!r|.*\dd)(?<!upsample)'
    stage: other
    source: csrc/moe/apply_top_k_top_p_custom
    examples: [ApplyTopKTopPCustom]
