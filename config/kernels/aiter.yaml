library: AITER and Composable Kernel
repository: ROCm/aiter

kernels:
  - op: '^aiter::local_device_load_rmsnorm'
    stage: norm
    source: csrc/include/custom_all_reduce.cuh
    examples: ['void aiter::local_device_load_rmsnorm<__hip_bfloat16, 512, 2>(int)']
  - op: '^aiter::\w*(cross_device|allreduce|allgather|reduce_scatter)'
    kind: comm
    stage: collective
    source: csrc/include/custom_all_reduce.cuh
    examples: ['void aiter::allgather_vec<__hip_bfloat16, 8>(aiter::RankData*)']
  - op: '(?i)moe_?sorting'
    stage: routing
    source: csrc/py_itfs_ck/moe_sorting_kernels.cu
    examples: ['void ck_tile::kentry<256, 1, ck_tile::MoeSortingKernel<int>, int>(int)']
  - op: '(?i)fmoe|moe\w*(gemm|flatmm)|moe_?stage[12]|^mfma_moe'
    unless: '(?i)(router|gate|gating)_?gemm'
    stage: expert_matmul
    source: hsa/gfx942/fmoe, csrc/ck_gemm_moe_2stages_codegen
    examples:
      - aiter::fmoe_bf16_blockscaleFp8_g1u1_vs_silu_1tg_ps_32x256
      - void ck_tile::kentry<(int)1, ck_tile::MoeFlatmmKernel<int>, int>(T3)
  - op: '(?i)^(aiter::)?_?pa_|^kn_(get_mla_metadata|mla_reduce)'
    stage: attention
    source: hsa/gfx942/pa
    examples: [_ZN5aiter32pa_bf16_pertokenFp8_gqa8_2tg_4wE]
