library: The collectives of torch.distributed, by their "Collective name" or their span
repository: pytorch/pytorch

communication:
  - collective: '^(\w+:)?send\b'
    kind: p2p
    stage: collective
    traits: sends
    source: torch/csrc/distributed/c10d/ProcessGroupNCCL.cpp
    examples: [{name: ncclDevKernel_SendRecv(ncclDevComm*), collective: send}]
  - collective: '^(\w+:)?recv'
    kind: p2p
    stage: collective
    traits: receives
    source: torch/csrc/distributed/c10d/ProcessGroupNCCL.cpp
    examples: [{name: ncclDevKernel_SendRecv(ncclDevComm*), collective: recv}]
  - collective: '(?i)all_?to_?all'
    stage: around_experts
    source: torch/csrc/distributed/c10d/ProcessGroupNCCL.cpp
    examples: [{name: ncclDevKernel_Generic(ncclDevComm*), collective: all_to_allv}]
  # NCCL's SendRecv kernel also runs every all-to-all.
  - op: '(?i)SendRecv|All_?(To|2)_?All'
    collective: '^$'
    stage: around_experts
    source: NVIDIA/nccl src/device/sendrecv.h
    examples: [ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t(ncclDevComm*)]
  # For the kernels that a profile calls communication.
  - op: '::\w*dispatch\w*$'
    stage: dispatch
    source: the naming of deepseek-ai/DeepEP
    examples: ['my_nccl::dispatch_tokens(int)']
  - op: '::\w*combine\w*$'
    stage: combine
    source: the naming of deepseek-ai/DeepEP
    examples: ['my_nccl::combine_tokens(int)']
  - op: '::(cached_)?notify\w*$|::barrier\w*$'
    traits: only_waits
    source: the naming of deepseek-ai/DeepEP
    examples: ['my_nccl::barrier(int)']
