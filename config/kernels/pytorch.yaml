library: PyTorch's own kernels and its symmetric memory
repository: pytorch/pytorch

kernels:
  - op: '^(c10d::symmetric_memory::)?(barrier|put_signal|wait_signal)_kernel$'
    kind: comm
    stage: collective
    traits: only_waits
    source: torch/csrc/distributed/c10d/symm_mem/CUDASymmetricMemory.cu
    examples: ['c10d::symmetric_memory::barrier_kernel(unsigned int**, int, int, int, unsigned long)']
  - op: '^(c10d::\w+::)?(multimem_\w+|(one|two)_shot_all_reduce\w*)$'
    kind: comm
    stage: collective
    source: torch/csrc/distributed/c10d/symm_mem/CUDASymmetricMemoryOps.cu
    examples:
      - void (anonymous namespace)::two_shot_all_reduce_kernel_inplace<c10::BFloat16, 16, 8>(int)
      - void (anonymous namespace)::multimem_one_shot_reduce_kernel<float, 16>(float*)
  - op: 'c10d::\w*shmem\w*::(exchangeSplitAndOffset|allToAllV)'
    kind: comm
    stage: around_experts
    source: torch/csrc/distributed/c10d/symm_mem/nvshmem_extension.cu
    examples: ['c10d::nvshmem_extension::allToAllV_2d(void*, void*, long*)']
  - op: 'elementwise_kernel'
    name: '(?i)silu|gelu'
    stage: activation_quant
    source: aten/src/ATen/native/cuda/ActivationSiluKernel.cu
    examples: ['void at::native::vectorized_elementwise_kernel<4, at::native::silu_kernel(at::TensorIteratorBase&)>(int)']
  # The commonest names of all, so that they skip the patterns that follow.
  - op: '^at::native::(\w*elementwise_kernel\w*|reduce_kernel|CatArrayBatchedCopy\w*)$'
    stage: other
    source: aten/src/ATen/native/cuda/CUDALoops.cuh
    examples: ['void at::native::unrolled_elementwise_kernel<at::native::FillFunctor<int> >(int)']
