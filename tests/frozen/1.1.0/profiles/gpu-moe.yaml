name: gpu-moe
description: Kernels of a PyTorch GPU trace (CUDA or ROCm), by the stages of an MoE layer
phases_from: device-tasks
detect:
  cat: '^(kernel|Kernel|gpu_memcpy|gpu_memset)$'
  priority: 10

# The names are in ../kernels. A profile adds its own under `device:`; see docs/kernel-names.md.
