library: PyTorch's operators, which are the tasks of a worker without an accelerator
repository: pytorch/pytorch

# The `op` of "autograd::engine::evaluate_function: MmBackward0" is MmBackward0.
kernels:
  - op: '^(gloo|mpi|ucc|ccl):send$'
    kind: p2p
    stage: collective
    traits: sends
    source: torch/csrc/distributed/c10d/ProcessGroupGloo.cpp
    examples: ['gloo:send']
  - op: '^(gloo|mpi|ucc|ccl):recv'
    kind: p2p
    stage: collective
    traits: receives
    source: torch/csrc/distributed/c10d/ProcessGroupGloo.cpp
    examples: ['gloo:recv', 'gloo:recvAnysource']
  - op: '^(gloo|mpi|ucc|ccl):(monitored_)?barrier'
    kind: comm
    stage: collective
    traits: only_waits
    source: torch/csrc/distributed/c10d/ProcessGroupGloo.cpp
    examples: ['gloo:barrier']
  - op: '^(gloo|mpi|ucc|ccl):(?!:)'
    kind: comm
    source: torch/csrc/distributed/c10d/ProcessGroupGloo.cpp
    examples: ['gloo:all_reduce', {name: 'gloo:all_to_all', stage: around_experts}]
  # They hand the work to the backend's thread.
  - op: '^_?c10d(_functional\w*)?::|^record_param_comms$'
    stage: other
    source: torch/csrc/distributed/c10d/Ops.cpp
    examples: ['c10d::alltoall_base_']

  - op: '^aten::_(scaled_)?grouped_mm|^GroupedMmBackward'
    stage: expert_matmul
    source: aten/src/ATen/native/native_functions.yaml
    examples: ['aten::_grouped_mm']
  # A product is what the range or the module around it is.
  - op: &product '^(aten|mkldnn|mkl|onednn)::_?(\w*_)?(mm|bmm|addmm|baddbmm|addbmm|mv|addmv|matmul|linear|einsum)(_\w*)?$|^(Mm|Bmm|Addmm|Baddbmm|Addbmm|Mv|Addmv|Matmul|Linear)Backward'
    range: '(?i)router|routing|(\b|_|moe|top_?k)gat(e|ing)(?!_?(up|proj))(\b|_)'
    stage: routing
    source: aten/src/ATen/native/native_functions.yaml
    examples: [{name: 'aten::linear', range: 'nn.Module: MoEGate_0'}, {name: 'aten::mm', range: moe.router}]
  - op: *product
    range: '(?i)^(?!.*shared_?expert).*(expert|GroupedMLP|FusedMoE)'
    stage: expert_matmul
    source: aten/src/ATen/native/native_functions.yaml
    examples: [{name: 'aten::bmm', range: experts}, {name: 'aten::addmm', range: 'nn.Module: Expert_3'}]
  - op: *product
    range: '(?i)att(entio)?n|(\b|_)m[lh]a(\b|_)'
    stage: attention
    source: aten/src/ATen/native/native_functions.yaml
    examples: [{name: 'aten::matmul', range: 'nn.Module: SelfAttention_1'}]
  - op: *product
    stage: dense_matmul
    source: aten/src/ATen/native/native_functions.yaml, tools/autograd/derivatives.yaml
    examples: ['aten::mm', 'aten::_scaled_mm', 'autograd::engine::evaluate_function: AddmmBackward0']

  - op: '^aten::(relu|leaky_relu|glu|mish|hardswish|threshold_backward)|^(Relu|LeakyRelu|Glu|Mish)Backward'
    stage: activation_quant
    source: aten/src/ATen/native/native_functions.yaml
    examples: ['aten::relu_']
  - op: '^aten::_(foreach|fused_(adam|sgd|adagrad))|^Optimizer\.'
    stage: optimizer
    source: torch/optim/optimizer.py
    examples: ['aten::_foreach_addcdiv_']
  - op: '^aten::'
    range: '^Optimizer\.step'
    stage: optimizer
    source: torch/optim/optimizer.py
    examples: [{name: 'aten::addcdiv_', range: 'Optimizer.step#AdamW.step'}]
  - op: '^aten::'
    range: '(?i)(rms|layer)_?norm'
    stage: norm
    source: torch/nn/modules/normalization.py
    examples: [{name: 'aten::rsqrt', range: 'nn.Module: LlamaRMSNorm_0'}]
  - op: '^aten::'
    range: '(?i)router|routing|(\b|_|moe|top_?k)gat(e|ing)(?!_?(up|proj))(\b|_)'
    stage: routing
    source: aten/src/ATen/native/native_functions.yaml
    examples: [{name: 'aten::softmax', range: router}]
  - op: '^aten::'
    range: '(?i)(?<![a-z])(combine|unpermute)(?![a-z])'
    stage: combine
    source: aten/src/ATen/native/native_functions.yaml
    examples: [{name: 'aten::index_add_', range: moe.combine}]
  - op: '^aten::'
    range: '(?i)(?<![a-z])(dispatch|permute)(?![a-z])'
    stage: dispatch
    source: aten/src/ATen/native/native_functions.yaml
    examples: [{name: 'aten::index_select', range: token_dispatch}]
  - op: '^(?!.*(?i:attention|norm|silu|gelu|topk|conv))\w+Backward\d$|AccumulateGrad$'
    stage: other
    source: tools/autograd/derivatives.yaml
    examples: ['autograd::engine::evaluate_function: MulBackward0']
