library: HCCL

kernels:
  # A table of totals does not say which operators communicate.
  - op: '^hcom_|^Hcom[A-Z]|(?i)^(all_?(reduce|gather|to_?allv?c?)|reduce_?scatter|broadcast)v?_?AicpuKernel'
    kind: comm
    source: the profiler's communication operators
    examples: [hcom_allReduce_, HcomAllGather]

communication:
  - op: '(?i)send_?recv'
    kind: p2p
    traits: [sends, receives]
    source: the profiler's communication operators
    examples: [hcom_batchSendRecv_]
  - op: '(?i)send'
    kind: p2p
    traits: sends
    source: the profiler's communication operators
    examples: [hcom_send_]
  - op: '(?i)receive'
    kind: p2p
    traits: receives
    source: the profiler's communication operators
    examples: [hcom_receive_]
  - op: '(?i)all_?to_?all'
    stage: around_experts
    source: the profiler's communication operators
    examples: [hcom_alltoallv_]
  # For the operators that a profile calls communication.
  - {op: Dispatch, stage: dispatch, source: the naming of CANN, examples: [HcomDispatch]}
  - {op: Combine, stage: combine, source: the naming of CANN, examples: [HcomCombine]}
