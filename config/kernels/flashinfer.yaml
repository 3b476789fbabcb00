library: FlashInfer
repository: flashinfer-ai/flashinfer

# A kernel written in the CuTe DSL is named after its Python module, with the dots left out.
kernels:
  - op: 'flashinfer::.*ulysses'
    unless: '(?i)quant|amax|pack'
    kind: comm
    stage: collective
    source: include/flashinfer/comm/ulysses_all_to_all.cuh
    examples: ['void flashinfer::comm::ulysses::ulysses_a2a_kernel<__half, 8, 0>(int)']
  - op: 'flashinfer::(trtllm_\w*allreduce\w*|mixed_comm|comm)::|^kernel_cutlass_\w*flashinfercomm'
    kind: comm
    stage: collective
    source: include/flashinfer/comm
    examples:
      - void flashinfer::trtllm_allreduce::twoShotAllReduceKernel<__half, 4>(int)
      - void flashinfer::comm::pcie_ipc::ipc_rsag_push_param_kernel<__nv_bfloat16, 4, false>(int)
      - void flashinfer::mixed_comm::reducescatter_kernel<__half>(int)
  - op: 'flashinfer::sampling::|flashinfer(::)?logits_processor'
    stage: other
    source: include/flashinfer/sampling.cuh
    examples: ['void flashinfer::sampling::TopKRenormProbKernel<1024u, 4u, float, int>(float*)']
  - op:
      - '(Batch|Single)(Decode|Prefill)With|MergeStates?(InPlace|Large\w*)?Kernel|AppendPagedKV'
      - 'PrefillWithKVCache|POD\w*WithKVCache|flashinfer::(PersistentKernelTemplate|mla::|Rope|MergeState|\w*MLA)|flashinfer(gdn|kda)'
    stage: attention
    source: include/flashinfer/attention
    examples:
      - void flashinfer::BatchPrefillWithRaggedKVCacheKernel<flashinfer::KernelTraits<1> >(int)
      - void flashinfer::MergeStateKernel<8u, __half, __half>(__half*)
      - void flashinfer::mla::BatchMLAPagedAttentionKernel<int>(int)
  - op: 'flashinfer::norm::|^kernel_cutlass_\w*flashinfernorm'
    stage: norm
    source: include/flashinfer/norm.cuh, flashinfer/norm/kernels
    examples: ['void flashinfer::norm::RMSNormQuantKernel<8u, __half>(__half*)']
  - op: '^kernel_cutlass_\w*flashinferfused_moe\w*(gemm|MoE\w*Kernel)'
    stage: expert_matmul
    source: flashinfer/fused_moe/cute_dsl
    examples: [kernel_cutlass_kernel_flashinferfused_moecute_dslblackwellblockscaled_contiguous_grouped_gemm_finalize_fusion]
