library: SGLang
repository: sgl-project/sglang

kernels:
  - op: 'all_reduce_(one_|two_|1|2)shot|^parallel_qknorm'
    kind: comm
    stage: collective
    source: python/sglang/jit_kernel/csrc/distributed
    examples:
      - void (anonymous namespace)::all_reduce_2shot_pull_kernel<__nv_bfloat16, 8u, true>(int)
      - void (anonymous namespace)::parallel_qknorm_across_head<int>(int)
  - op: 'moe_fused_gate|compute_(seg_indptr|src2dst|masked_m)|deepep_compute_src2dst'
    stage: routing
    source: sgl-kernel/csrc/moe/moe_fused_gate.cu, python/sglang/srt/layers/moe/ep_moe/kernels.py
    examples: [compute_seg_indptr_triton_kernel]
  - op: 'deepep_permute|fill_gateup_input|mega_moe_pre_dispatch'
    stage: dispatch
    source: python/sglang/srt/layers/moe/ep_moe/kernels.py
    examples: [deepep_permute_triton_kernel]
  - op: '^_fwd_(grouped_)?kernel(_stage[12])?$|kv_indices|kv_buffer|store_kv'
    stage: attention
    source: python/sglang/srt/layers/attention/triton_ops
    examples: [_fwd_grouped_kernel_stage1, create_flashinfer_kv_indices_triton]
