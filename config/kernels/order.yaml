# The files of this folder that are tried for each kind of worker, in this order. The first entry
# that fits a name decides. docs/kernel-names.md explains the entries.
gpu: [nccl, deepep, pplx, mori, tensorrt-llm, flashinfer, pytorch, vllm, sglang, aiter,
      exchange-words, deepgemm, compute-words, pytorch-collectives, runtimes, engines]
ascend: [hccl, sgl-kernel-npu, vllm-ascend, cann, engines]
cpu: [pytorch-operators, compute-words, pytorch-collectives, engines]
