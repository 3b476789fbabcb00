library: TensorRT-LLM, whose kernels FlashInfer ships too
repository: NVIDIA/TensorRT-LLM

kernels:
  - op: 'moeA2A\w*(PrepareDispatch|SanitizeExpertIds)'
    stage: dispatch
    source: cpp/tensorrt_llm/kernels/communicationKernels/moeAlltoAllKernels.cu
    examples: ['tensorrt_llm::kernels::moe_comm::moeA2APrepareDispatchKernel(int*, int*)']
  - op: 'moeA2A\w*PrepareCombine'
    stage: combine
    source: cpp/tensorrt_llm/kernels/communicationKernels/moeAlltoAllKernels.cu
    examples: ['void tensorrt_llm::kernels::moe_comm::moeA2APrepareCombineKernel<true>(int)']
  - op: 'moeA2A\w*Dispatch'
    kind: fused_comm
    stage: dispatch
    source: cpp/tensorrt_llm/kernels/communicationKernels/moeAlltoAllKernels.cu
    examples:
      - void tensorrt_llm::_v1::kernels::moe_comm::moeA2ADispatchKernel<4>(int const*)
      - void moeA2ALamportDispatchKernel<8>(DispatchParams)
  - op: 'moeA2A\w*Combine'
    kind: fused_comm
    stage: combine
    source: cpp/tensorrt_llm/kernels/communicationKernels/moeAlltoAllKernels.cu
    examples: ['void tensorrt_llm::kernels::moe_comm::moeA2ACombineKernel<__half, 8>(void*)']
  # The two-sided exchange has one kernel for both directions.
  - op: 'moeAllToAllKernel'
    kind: fused_comm
    stage: around_experts
    source: cpp/tensorrt_llm/kernels/fusedMoeCommKernels.cu
    examples: ['void tensorrt_llm::kernels::moeAllToAllKernel<1, false>(int)']
  - op: 'moe_prepare::(computeCountAndIndice|allToAllMetadata)'
    kind: fused_comm
    stage: dispatch
    traits: only_waits
    source: cpp/tensorrt_llm/kernels/moePrepareKernels.cu
    examples: ['void tensorrt_llm::kernels::moe_prepare::computeCountAndIndiceDevice<2>(int*)']
  - op: 'moe_prepare::|trtllm_alltoall::(?!moeLocalGather)|computeSendRecv(RankCount|Indices)|inplaceSendRecvRankCumSum'
    stage: routing
    source: cpp/tensorrt_llm/kernels/moePrepareKernels.cu
    examples: ['tensorrt_llm::kernels::moe_prepare::computeCumsumDevice(int*, int*)']
  - op: '(?i)lamport_?(initialize|clear)'
    stage: other
    source: cpp/tensorrt_llm/kernels/customAllReduceKernels.cu
    examples: ['void tensorrt_llm::kernels::reduce_fusion::lamport_initialize_kernel<float>(float*)']
  - op: 'reduce_fusion::rms_(pre_post_)?norm_kernel'
    stage: norm
    source: cpp/tensorrt_llm/kernels/customAllReduceKernels.cu
    examples: ['void flashinfer::trtllm_allreduce::reduce_fusion::rms_norm_kernel<__half, false>(int)']
  - op: 'userbuffers_fp|kuserbuffers_|helixAllToAll|ar_fusion::|mnnvl(_allreduce)?::|minimax_reduce_\w*rms|_lamport$'
    kind: comm
    stage: collective
    source: cpp/tensorrt_llm/kernels/userbuffers/userbuffers.cu, cpp/tensorrt_llm/kernels/communicationKernels
    examples:
      - void tensorrt_llm::kernels::ub::userbuffers_fp16_sum_inplace_gpu_mc<__half, 8>(int)
      - void tensorrt_llm::kernels::ar_fusion::allreduce_fusion_kernel_twoshot_sync<0, __half>(int)
      - void tensorrt_llm::kernels::minimax_ar::minimax_reduce_rms_kernel_lamport<__half, 8>(int)
      - void tensorrt_llm::kernels::mnnvl::rmsNormLamport<__half, 8>(int)

  - op: 'finalizeMoeRouting|::finalize::|moeUnpermute|moeLocalGather'
    stage: combine
    source: cpp/tensorrt_llm/kernels/cutlass_kernels/moe_gemm/moe_kernels.cu
    examples: ['void tensorrt_llm::kernels::cutlass_kernels::finalizeMoeRoutingNoFillingKernel<float>(int)']
  - op: 'expandInputRows|moe::dev::permute::|moePermute'
    stage: dispatch
    source: cpp/tensorrt_llm/kernels/cuteDslKernels/moeUtils.cu
    examples: ['void tensorrt_llm::kernels::cute_dsl::moePermuteKernel<__half>(int)']
  - op: 'do(Gated)?ActivationKernel|moeActivationKernel|moe::dev::(activation|convertsf)::|scale_(1|128)x128|block_scale_interleave'
    stage: activation_quant
    source: cpp/tensorrt_llm/kernels/trtllmGenKernels/blockScaleMoe/DevKernel.cu
    examples: ['void moe::dev::convertsf::convertSf128x4Kernel<int>(int)']
  - op: 'BuildExpertMaps|ExpertPrefixSum|computeStridesTmaWarp|noaux_tc|moe(Statistic|ComputeRoute)'
    stage: routing
    source: cpp/tensorrt_llm/kernels/cutlass_kernels/moe_gemm/moe_kernels.cu
    examples: ['void tensorrt_llm::kernels::cutlass_kernels::blockExpertPrefixSumKernel<256>(int const*)']
  # The generated batched products are those of the experts.
  - op: '^bmm_\w*(MxE|E2m1|E4m3|MxInt4|_t\d+x\d+x\d+)|fused_moe::run_global'
    stage: expert_matmul
    source: cpp/tensorrt_llm/kernels/trtllmGenKernels/batchedGemm
    examples: [bmm_E2m1_E2m1E2m1_Fp32_t128x8x512_s5_et128x8_m128x8x64_swiGlu_dynBatch_sm100f]
  - op: '^kernel_mha$|^xqa_kernel|applyBiasRopeUpdateKVCache|fusedQKNormRope'
    stage: attention
    source: cpp/kernels/xqa/mha.cu
    examples: [kernel_mha]
