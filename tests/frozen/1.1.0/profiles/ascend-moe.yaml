name: ascend-moe
description: Tasks of an Ascend NPU profile, by the stages of an MoE layer
phases_from: device-tasks
detect:
  process: '^Ascend Hardware$'
  cat: '^comm_op$'
  priority: 20

# The names are in ../kernels. A profile adds its own under `device:`; see docs/kernel-names.md.
