library: DeepEP, its hybrid branch, and the ports in UCCL and DeepSeek's own traces
repository: deepseek-ai/DeepEP

kernels:
  - op: 'get_dispatch_layout|lb_get_redundancy_mapping'
    stage: routing
    source: csrc/kernels/legacy/layout.cu
    examples: ['void deep_ep::layout::get_dispatch_layout<256, 4, 8>(long const*, int*)']

  # The handshakes before the tokens move. A long one means a late peer.
  - op: '(deep_ep|dpsk::ep|uccl)::.*notify_dispatch$'
    kind: fused_comm
    stage: dispatch
    traits: only_waits
    source: csrc/kernels/legacy/intranode.cu
    examples: ['void deep_ep::intranode::cached_notify_dispatch<8>(int const*)']
  - op: '(deep_ep|dpsk::ep|uccl)::.*notify_combine$'
    kind: fused_comm
    stage: combine
    traits: only_waits
    source: csrc/kernels/legacy/intranode.cu
    examples: ['void deep_ep::intranode::cached_notify_combine<8>(void**)']
  - op: '(deep_ep|dpsk::ep|uccl)::.*cached_notify$'
    kind: fused_comm
    stage: as_next
    traits: only_waits
    source: csrc/kernels/legacy/internode.cu
    examples: ['void deep_ep::internode::cached_notify<false, 8192>(int, int)']
  - op: '(deep_ep|uccl)::.*(barrier|clean_low_latency_buffer)|hybrid_ep::.*(device|rdma)_sync'
    kind: fused_comm
    stage: collective
    traits: only_waits
    source: deep_ep/include/deep_ep/impls/barrier.cuh
    examples: ['void deep_ep::intranode::barrier<8>(int**, int)']

  - op: 'deep_ep::.*pp_send_impl'
    kind: p2p
    stage: collective
    traits: sends
    source: deep_ep/include/deep_ep/impls/pp/pp_send_recv.cuh
    examples: ['void deep_ep::pp::pp_send_impl<4, 8>(ncclDevComm, void*)']
  - op: 'deep_ep::.*pp_recv_impl'
    kind: p2p
    stage: collective
    traits: receives
    source: deep_ep/include/deep_ep/impls/pp/pp_send_recv.cuh
    examples: ['void deep_ep::pp::pp_recv_impl<4, 8>(ncclDevComm, void*)']

  # These only copy or add up what has arrived.
  - op: 'deep_ep::.*dispatch_(copy_epilogue|deterministic_prologue)'
    stage: dispatch
    source: deep_ep/include/deep_ep/impls/dispatch_copy_epilogue.cuh
    examples: ['void deep_ep::elastic::dispatch_copy_epilogue_impl<true, 8>(void*)']
  - op: 'deep_ep::.*combine_reduce_epilogue'
    stage: combine
    source: deep_ep/include/deep_ep/impls/combine_reduce_epilogue.cuh
    examples: ['void deep_ep::elastic::combine_reduce_epilogue_impl<true, 8>(void*)']

  - op: '(deep_ep::|hybrid_ep::|nccl_ep|dpsk::ep::internode|uccl::).*dispatch\w*$'
    kind: fused_comm
    stage: dispatch
    source: csrc/kernels/legacy/internode_ll.cu, deep_ep/include/deep_ep/impls/dispatch.cuh
    examples:
      - void deep_ep::elastic::hybrid_dispatch_impl<true, 8>(void*, ncclDevComm)
      - void dpsk::ep::internode::dispatch_ll<true, 7168>(void*)
  - op: '(deep_ep::|hybrid_ep::|nccl_ep|dpsk::ep::internode|uccl::).*combine\w*$'
    kind: fused_comm
    stage: combine
    source: csrc/kernels/legacy/internode_ll.cu, deep_ep/include/deep_ep/impls/combine.cuh
    examples:
      - void deep_ep::internode::combine<false, 4, __nv_bfloat16>(int4*)
      - void hybrid_ep::combine_kernel<10, 128>(hybrid_ep::combine_kernel_param_t)
  - op: '^(hybrid_ep::)?ag_nvl_kernel'
    kind: comm
    stage: collective
    source: csrc/hybrid_ep/extension/allgather.cu
    examples: ['ag_nvl_kernel(void**, void*, int)']
  - op: '^hybrid_ep::(scan|update_expected_value)|^nccl_ep.*scan|^pad_tokens_per_expert|^permute_preprocessing'
    stage: routing
    source: csrc/hybrid_ep/backend/hybrid_ep_backend.cuh, csrc/hybrid_ep/extension/permute.cu
    examples: ['void hybrid_ep::scan<512, 32, 8>(bool const*)']
  - op: 'deep_ep::.*mask_buffer'
    stage: other
    source: csrc/kernels/legacy/internode_ll.cu
    examples: ['void deep_ep::internode_ll::query_mask_buffer<1024>(int*, int, int*)']
  - op: 'deep_ep::|dpsk::ep::internode'
    kind: fused_comm
    stage: collective
    source: deep_ep/include/deep_ep/impls/engram, deep_ep/include/deep_ep/impls/bucket
    examples: ['void deep_ep::elastic::engram_fetch_impl<8>(ncclDevComm)']
