library: Words that name a stage in any library

kernels:
  - op: '(?i)sampl(e|ing)|top_?p(?![a-z])|top_?k_?top_?p|gumbel|penalt(y|ies)'
    stage: other
    source: vllm-project/vllm vllm/v1/sample
    examples: [_topk_topp_kernel, rejection_greedy_sample_kernel]
  - op:
      - '(?i)flash(?!infer)|fmha|att(entio)?n|(?<![a-z])mla|sdpa|scaled_?dot_?product|rotary|(?<![a-z])m?rope|kv_?cache'
      - '(?i)delta_rule|(?<![a-z])(gdn|kda)(?![a-z])|causal_conv1d|^chunk_(fwd|bwd|local|scaled)|recompute_w_u|indexer|top_?k_?per_?row|merge_state|merge_16x16|solve_tril|selective_(state|scan)|^l2norm_fwd'
    stage: attention
    source: Dao-AILab/flash-attention, deepseek-ai/FlashMLA, fla-org/flash-linear-attention
    examples:
      - void cutlass::device_kernel<flash::FlashAttnFwdCombine<int> >(int)
      - fused_recurrent_gated_delta_rule_fwd_kernel
  - op: '(?i)routing|router|top_?k|bitmatrix|moe_?sort|moe_?gat(e|ing)|row_id_map|moe_aux_loss'
    stage: routing
    source: triton-lang/triton python/triton_kernels; NVIDIA/TransformerEngine transformer_engine/common/fused_router
    examples: [_combined_routing_compute, 'void at::native::sbtopk::gatherTopK<float, unsigned int, 2>(int)']
  # Local work that gathers the experts' results, and that arranges tokens for them.
  - op: '(?i)finalize_?(matmul|moe)|moe_?finalize|unpermute'
    stage: combine
    source: NVIDIA/TransformerEngine transformer_engine/common/permutation/permutation.cu
    examples: [_unpermute_kernel, _finalize_matmul_scatter_bf16]
  - op: '(?i)(?<![a-z])permute_kernel|moe_permute|sort_chunks_by'
    stage: dispatch
    source: NVIDIA/TransformerEngine transformer_engine/common/permutation/permutation.cu
    examples: ['void moe_permute_kernel<float, float, 8, false>(float const*)']
  - op: '(?i)m_grouped_|group(ed)?_?(gemm|mm|matmul)|GemmGrouped|^_?t?gmm|moe_?(ffn|mlp)|fused_?experts'
    stage: expert_matmul
    source: NVIDIA/cutlass include/cutlass/gemm/kernel/gemm_grouped.h
    examples: ['void cutlass::Kernel<cutlass::gemm::kernel::GemmGrouped<int> >(int)']
  - op: '(?i)gemm'
    name: 'GroupProblemShape|MoEProblemShape'
    stage: expert_matmul
    source: NVIDIA/cutlass include/cutlass/gemm/group_array_problem_shape.hpp
    examples: ['void cutlass::device_kernel<cutlass::gemm::kernel::GemmUniversal<cutlass::gemm::GroupProblemShape<int> > >(int)']
  - op: '(?i)(rms|layer|batch|group|qk)_?norm|\bbn_(fw|bw)|\bln_(fwd|bwd)_|fused_rms_'
    stage: norm
    source: pytorch/pytorch aten/src/ATen/native/cuda/layer_norm_kernel.cu
    examples: ['void at::native::(anonymous namespace)::vectorized_layer_norm_kernel<float, float>(int)']
  # A product with its activation or its scaling built in is still a product.
  - op: '(?i)swiglu|silu|gelu|geglu|act_and_mul|(?<!no|no_|un)quant|cvt_fp\d+_to_fp|cast_to_fp8|cast_back|cast_(and_)?transpose|batched_transpose'
    unless: '(?i)(?<!deep_|deep)(gemm(?!(?-i)a)|gemv|matmul)(?!.*::)'
    stage: activation_quant
    source: vllm-project/vllm csrc/activation_kernels.cu, csrc/quantization
    examples: ['void vllm::dynamic_per_token_scaled_fp8_quant_kernel<c10::Half>(int)', _silu_mul_fp8_quant_deep_gemm]
  - op: '(?i)conv(?!ert)|[dw]grad|fprop|winograd|scudnn'
    stage: convolution
    source: cuDNN, as seen in traces
    examples: [sm80_xmma_fprop_implicit_gemm_tf32f32_tf32f32_f32_nhwckrsc_nchw]
  - op: '(?i)(?<!deep_)gemm(?!(?-i)a)|gemv|matmul|^nvjet|^Cijk_|cublas|marlin|machete|splitk|flatmm|^triton_tem_\w*mm'
    stage: dense_matmul
    source: cuBLAS and hipBLASLt, as seen in traces
    examples: [nvjet_tst_128x64_64x8_2x1_v_bz_TNT, Cijk_Alik_Bljk_BBS_BH_MT64x16x128, _gemm_a8w8_noquant_kernel]
  - op: '(?i)adam|multi_tensor_apply|(?<![a-z])sgd'
    stage: optimizer
    source: pytorch/pytorch aten/src/ATen/native/cuda/MultiTensorApply.cuh
    examples: ['void at::native::(anonymous namespace)::multi_tensor_apply_kernel<int>(int)']
  - op: '^(at|at_cuda_detail|cub|thrust|rocprim|aten)::|^triton_(poi|red|per|for)_|^__amd_rocclr_|elementwise|(?i)soft_?max'
    stage: other
    source: pytorch/pytorch aten/src/ATen/native/cuda, torch/_inductor/codegen/triton.py
    examples: [triton_red_fused__to_copy_add_all_reduce_mean_0, 'void at::native::index_put_kernel<4>(int)']
