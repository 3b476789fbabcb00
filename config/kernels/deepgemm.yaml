library: DeepGEMM, and the kernels of DeepSeek's published traces
repository: deepseek-ai/DeepGEMM

kernels:
  - op: 'mega_?moe|MegaMo[eE]'
    stage: fused_moe
    traits: meets_peers
    source: deep_gemm/include/deep_gemm/impls/sm100_fp8_fp4_mega_moe.cuh
    examples: ['void deep_gemm::sm100_fp8_fp4_mega_moe_impl<8192u, 7168u>(void*)']
  - op: 'mqa_logits|clean_logits'
    stage: attention
    source: deep_gemm/include/deep_gemm/impls/sm90_fp8_mqa_logits.cuh
    examples: ['void deep_gemm::sm100_fp8_mqa_logits<64u, 128u>(unsigned int)']
  - op: 'deep_gemm::(transpose|pack_fp32)|dpsk::grouped_gemm::(?!.*GemmKernel).*transpose'
    stage: activation_quant
    source: deep_gemm/include/deep_gemm/impls/smxx_layout.cuh
    examples: ['void deep_gemm::transpose_fp32<512u, 64u, 56u>(float const*, float*, unsigned int)']
  # The types 0 and 4 are dense and batched; the others are grouped by expert.
  - op: 'deep_gemm::'
    name: 'GemmType\)[12356]\b|GemmType::\w*Grouped|GemmTypeE[12356]E|::Grouped\w*Scheduler'
    stage: expert_matmul
    source: deep_gemm/include/deep_gemm/common/types.hpp
    examples: ['void deep_gemm::sm100_fp8_gemm_1d1d_impl<128u, (deep_gemm::GemmType)1>(int*)']
  # The namespace grouped_gemm has dense products too. The weight gradients of the experts are told
  # apart only by the range that launches them.
  - op: 'dpsk::grouped_gemm::\w+::fp8_dptp'
    range: '(?i)^(mlp|moe|expert)'
    stage: expert_matmul
    source: deepseek-ai/profile-data train.json
    examples:
      - {name: 'void cutlass::device_kernel<dpsk::grouped_gemm::cuda::fp8_dptp128c_acc::GemmKernel>(int)', range: mlp(W)}
  - op: 'dpsk::grouped_gemm::(?!.*m_grouped_).*GemmKernel'
    stage: dense_matmul
    source: deepseek-ai/profile-data train.json
    examples: ['void cutlass::device_kernel<dpsk::grouped_gemm::cuda::fp8_ptp128c::GemmKernel>(int)']
  - op: 'clean_and_count_expert|aux_fi|get_fused_mapping'
    stage: routing
    source: deepseek-ai/profile-data train.json
    examples: ['void get_fused_mapping_kernel<256>(long const*)']
  - op: 'expand_to_fused'
    stage: dispatch
    source: deepseek-ai/profile-data train.json
    examples: ['void expand_to_fused_with_scales_impl<8>(int4*)']
  - op: 'reduce_fused'
    stage: combine
    source: deepseek-ai/profile-data train.json
    examples: ['void reduce_fused_impl<8>(int4*)']
