description: Say which kernel is worth tuning, and whether compute, memory or latency limits it.

params:
  paths:
    type: paths
    positional: true
    help: Exports of ncu, mcu or msprof, or PyTorch traces. Several are compared as repeated runs.
  device:
    help: The device, such as 910B4, H100 or S5000; the default is detected from the capture.
  devices:
    type: path
    help: A file of further devices, in the form of devices.yaml.
  peak:
    type: list
    help: Peaks in TFLOP/s, as fp16=300,int8=600, or one number for all types.
  bandwidth:
    type: real
    help: The peak of the device's memory in GB/s.
  cores:
    type: real
    help: The device's cube cores, SMs or MPs.
  clock_mhz:
    type: real
    help: The clock of Ascend's cube cores.
  gemm:
    help: M,N,K of a GEMM. Alone it is answered on paper; with a capture it is the work of its kernel.
  flops:
    help: The FLOP of one launch of a captured kernel.
  bytes:
    help: The bytes of one launch of that kernel.
  dtype:
    help: The data type of --gemm (default fp16) or --flops, such as bf16, fp32, tf32, fp8 or int8.
  kernel:
    help: The kernel that --gemm or --flops is for, by its name or a part of it.
  costs:
    type: path
    help: A file of cost rules for further operators and for kernels by name.
  count_bytes:
    default: all
    choices: [all, inputs]
    help: Count the bytes of inputs and outputs, or of inputs alone.
  tokens:
    type: list
    help: The tokens of each local expert in grouped matmuls, as 6,0,12,4, or their total.
  active_experts:
    type: count
    help: How many experts share that total.
  context_length:
    type: count
    help: The mean context length of paged attention in decoding.
  model:
    type: path
    help: The model's config.json, as Hugging Face writes it, for the shapes of kernels inside graphs.
  tp:
    type: count
    help: With --model, the ranks that share an attention layer; the default is the world size over --dp.
  dp:
    type: count
    help: With --model, the replicas of attention that share the experts; the default is 1.
  ep:
    type: count
    help: The ranks that the experts are spread over; the default is 1.
  step_tokens:
    type: count
    help: The tokens of a step, where the trace does not say.
  graph_capture:
    type: path
    help: The trace of graph capture, its folder, or none; the default is to look beside the run.
  details:
    type: count
    default: 5
    help: How many of the top kernels get their metrics and advice.
  latency_below:
    type: real
    default: 60
    help: Latency is the bound when compute and memory are both below this percentage.
  model_latency_below:
    type: real
    default: 30
    help: The same where only the cost model tells.
  balanced_within:
    type: real
    default: 10
    help: Within this many points of each other, the side of the ridge decides.
  saturated_from:
    type: real
    default: 80
    help: A resource is saturated from this percentage.
  scalar_from:
    type: real
    default: 60
    help: The scalar pipe is the cause of latency from this percentage.
  stable_cv:
    type: real
    default: 2
    help: Repeated runs are stable up to this variation, in percent.
  noisy_cv:
    type: real
    default: 5
    help: They are noisy up to this variation, and unstable above it.
  clock_drift:
    type: real
    default: 2
    help: Warn when their clocks differ by more than this percentage.
  steps:
    help: Steps to keep, such as 3 or 0,2,4-7.
  rank:
    help: Ranks to keep, such as 3 or 0,2,4-7.
  top_n:
    type: count
    default: 20
    help: Rows per table in the reports; 0 shows all.

input:
  use: auto
  path: ${paths}
  when: paths
  preferred: true

mappers:
  - {use: device-tasks, when: paths}
  - {use: select, steps: "${steps}", rank: "${rank}", when: paths}

analyzers:
  - use: kernels
    standalone: true
    device: ${device}
    devices: ${devices}
    peak: ${peak}
    bandwidth: ${bandwidth}
    cores: ${cores}
    clock_mhz: ${clock_mhz}
    gemm: ${gemm}
    flops: ${flops}
    bytes: ${bytes}
    dtype: ${dtype}
    kernel: ${kernel}
    costs: ${costs}
    count_bytes: ${count_bytes}
    tokens: ${tokens}
    active_experts: ${active_experts}
    context_length: ${context_length}
    model: ${model}
    tp: ${tp}
    dp: ${dp}
    ep: ${ep}
    step_tokens: ${step_tokens}
    graph_capture: ${graph_capture}
    details: ${details}
    latency_below: ${latency_below}
    model_latency_below: ${model_latency_below}
    balanced_within: ${balanced_within}
    saturated_from: ${saturated_from}
    scalar_from: ${scalar_from}
    stable_cv: ${stable_cv}
    noisy_cv: ${noisy_cv}
    clock_drift: ${clock_drift}
  - {use: rules, optional: true, when: profile}

emitters:
  - kernels-csv
  - {use: csv, instances: false}
  - json
  - {use: markdown, top_n: "${top_n}"}
  - {use: html, top_n: "${top_n}"}
  - {use: png, top_n: "${top_n}", optional: true}
