library: vLLM, whose kernels SGLang shares
repository: vllm-project/vllm

kernels:
  - op: 'cross_device_reduce|^quickreduce::'
    kind: comm
    stage: collective
    source: csrc/custom_all_reduce.cuh, csrc/quickreduce/quick_reduce.h
    examples: ['void sglang::cross_device_reduce_2stage<__half, 4>(sglang::RankData*)']
  - op: 'moe_align|count_and_sort_expert|count_expert_num_tokens|topkGating|grouped_topk|moeSoftmax|compute_(problem_sizes|expert_offsets|arg_sorts)|get_group_gemm_starts'
    stage: routing
    source: csrc/moe/moe_align_sum_kernels.cu, csrc/moe/topk_softmax_kernels.cu
    examples: ['void vllm::moe::moe_align_block_size_kernel<int>(int const*)']
  - op: 'moe_sum|ep_gather|post_reorder|apply_shuffle_mul_sum'
    stage: combine
    source: csrc/moe/moe_align_sum_kernels.cu, vllm/model_executor/layers/fused_moe/deep_gemm_utils.py
    examples: ['void vllm::moe::moe_sum_kernel<c10::BFloat16, 4>(c10::BFloat16*)', _fwd_kernel_ep_gather]
  - op: 'ep_scatter|pre_reorder|shuffleInputRows'
    stage: dispatch
    source: vllm/model_executor/layers/fused_moe/deep_gemm_utils.py
    examples: [_fwd_kernel_ep_scatter_1]
  - op: 'fused_moe_kernel|marlin_moe|moe_wna16|^batched_triton_kernel|^(_p)?_matmul_(ogs|NN|NT)|^moe_vec_q'
    stage: expert_matmul
    source: vllm/model_executor/layers/fused_moe/fused_moe.py
    examples: [fused_moe_kernel_gptq_awq, _matmul_ogs_NNT_bf16xbf16xmxfp4_16x256x128x1_swiglu]
  - op: 'reshape_and_cache|concat_and_cache|gather_and_maybe_dequant_cache|cp_gather_\w*cache|indexer_k_quant|^reduce_segments$'
    stage: attention
    source: csrc/cache_kernels.cu
    examples: ['void vllm::indexer_k_quant_and_cache_kernel<__nv_bfloat16, unsigned char>(int)']
  - op: 'wvSplitK|^LL(Gemm|MM)1|_scaled_mm|block_fp8_matmul'
    stage: dense_matmul
    source: csrc/rocm/skinny_gemms.cu
    examples: ['void wvSplitKQ_hf_<__half, 64>(int, int)', _w8a8_triton_block_scaled_mm]
