library: pplx-kernels and pplx-garden
repository: perplexityai/pplx-kernels

kernels:
  # They stand in an anonymous namespace.
  - op: '^(pplx::)?dispatchKernel$|a2a_dispatch_(send|recv)'
    kind: fused_comm
    stage: dispatch
    source: csrc/all_to_all/internode_dispatch.cu; perplexityai/pplx-garden p2p-all-to-all/a2a-kernels
    examples:
      - void (anonymous namespace)::dispatchKernel<16u, true, false>(int*)
      - void a2a_dispatch_recv_kernel<16u, 8u>(unsigned long)
  - op: '^(pplx::)?combineKernel$|a2a_combine_(send|recv)'
    kind: fused_comm
    stage: combine
    source: csrc/all_to_all/internode_combine.cu; perplexityai/pplx-garden p2p-all-to-all/a2a-kernels
    examples:
      - void (anonymous namespace)::combineKernel<__nv_bfloat16, __nv_bfloat16, 32ul, true, true>(int*)
      - void a2a_combine_send_kernel<16u, 8u>(unsigned long)
