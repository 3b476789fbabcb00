library: NCCL and its relatives
repository: NVIDIA/nccl

kernels:
  # The "Collective name" refines these; see pytorch-collectives.yaml.
  - op: '[nrm]ccl|NCCL|msccl|oneccl|^ccl::'
    unless: 'deep_ep|hybrid_ep|nccl_ep'
    kind: comm
    source: src/device/generate.py, src/device/symmetric/generate.py
    examples:
      - ncclDevKernel_AllGather_RING_LL(ncclDevKernelArgsStorage<4096ul>)
      - ncclSymkDevKernel_ReduceScatter_LL_sum_bf16(ncclSymkDevWorkArgs4K)
      - mscclKernel_Sum_half_Simple(ncclDevComm*)
  - op: '^(nvshmemi?_)?(barrier|sync)_on_stream_kernel'
    kind: comm
    stage: collective
    traits: only_waits
    source: NVIDIA/nvshmem src/host/stream/coll/barrier/barrier.cu
    examples: ['void barrier_on_stream_kernel_threadgroup<(threadgroup_t)1>(int, int)']
  - op: '^nvshmem|^rocshmem'
    kind: comm
    source: NVIDIA/nvshmem src/host/comm
    examples: ['nvshmemi_proxy_rma_entrypoint(void*, void*)']
