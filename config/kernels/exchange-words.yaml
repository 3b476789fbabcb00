library: Words that name an exchange in any library

# Inductor names a fused kernel after the operators around it, a collective among them.
kernels:
  - op: '(?i)all_?(to|2)_?all|(?<![a-z])a2a(?![a-z])'
    unless: &inductor '^triton_(poi|red|per|tem|for)_'
    kind: comm
    stage: around_experts
    source: ByteDance-Seed/Triton-distributed python/triton_dist/kernels/nvidia/low_latency_all_to_all.py
    examples: [all_to_all_kernel]
  - op: '(?i)(?<!sm)all_?(reduce|gather)|reduce_?scatter'
    unless: *inductor
    kind: comm
    stage: collective
    source: ByteDance-Seed/Triton-distributed python/triton_dist/kernels/nvidia/allreduce.py
    examples: [allreduce_one_shot_push_intra_node_kernel]
  - name: '\bnccl(DevComm|Window)'
    kind: comm
    source: NVIDIA/nccl src/include/nccl_device/comm.h
    examples: ['my_ring_kernel(ncclDevComm, float*)']
