# What `moeflow kernels` reads from names, beyond the stages of the catalogue in kernels/.
# Each value is a regular expression or a list of alternatives. docs/kernel-gains.md has the method.

# Graph capture
capture_folders: '^(capture_traces|graph_capture_profile)$'
capture_files: '(?i)graph_capture.*\.json'
file_rank: '(?:rank_?|TP-)(?<number>\d+)'
file_requests: '(?:^|_)bs_?(?<number>\d+)'
capture_tokens: '^capture_(?<number>\d+)_'
capture_begins: 'StreamBeginCapture'
capture_ends: 'StreamEndCapture'
kernel_launches: 'Launch(Cooperative)?Kernel'
# A runtime may replay a graph's copies and fills as kernels of its own.
copy_kernels: '^__amd_rocclr_|^mem(cpy|set)\d+'
modules: '^nn\.Module: (?<name>.+?)(_\d+)?$'

# The two matmuls of the experts
between_projections: '^(activation_quant|other)$' # stages
gated: '(?i)[sg][wei]+glu|silu|(act|gelu)_and_mul|doActivation|activationDeepSeek'
backward: '(?i)backward|bwd|grad'
both_projections: '(?i)(\b|_|\d)fmoe'
# Kernels that name their tile and start a block for each tile, so that their grids tell widths.
tiled:
  - '^_matmul_ogs_.*_(?<tile>\d+x\d+x\d+x\d+)'
  - '^bmm_.*?_t(?<tile>\d+x\d+)x'
# They finish a matmul that another kernel began.
matmul_helpers: '(?i)splitK_?reduce|PostGSU'

# The types that an expert kernel's name states. The first that fits is used.
expert_types:
  - {name: '_E2m1E2m1_|MxE2m1MxE2m1', weights: fp4, inputs: fp4}
  - {name: 'E2m1(Mx)?E4m3|fp8\w*xmxfp4', weights: fp4, inputs: fp8}
  - {name: '(?i)mxfp4|E2m1', weights: fp4, inputs: bf16}
  - {name: '(?i)E4m3|fp8', weights: fp8, inputs: fp8}
  - {name: 'bf16xbf16xbf16|Bfloat16Bfloat16', weights: bf16, inputs: bf16}

# Kernels that pass over a tensor once, and so can be fused with their neighbours.
elementwise_kernels: 'at::native::.*(elementwise_kernel|reduce_kernel|CatArrayBatchedCopy|[sS]oft[mM]ax|nll_loss)|softmax_warp_'
elementwise_operators: # Ascend
  - '^(Add|Adds|Sub|Mul|Muls|RealDiv|Div|Neg|Abs|Square|Sqrt|Rsqrt|Reciprocal|Pows?|Exp|Log|Cos|Sin)$'
  - '^(Tanh|Sigmoid|Swish|Silu|Relu|Gelu|FastGelu|Softmax|LogSoftmax)(Grad)?(V\d)?$'
  - '^(Cast|Axpy|Addcmul|Addcdiv|Lerp|Select|MaskedFill|ClipByValue|Maximum|Minimum|DropOutDoMask)(V\d)?$'
  - '^(Less|Greater|Equal|NotEqual|Logical(Not|Or|And)|Index|GatherElements)(Equal)?(V\d)?$'
  - '^(Reduce(Sum|Mean|Max)|ArgMaxWithValue|BroadcastTo|Concat|Slice|StridedSlice|NLLLoss(Grad)?)(V\d)?D?$'
# What such a GPU kernel does, where no operator says it.
operations:
  - '(?<name>Mul|Div)Functor'
  - 'CUDAFunctor(OnSelf|OnOther)?_(?<name>[a-z]+)'
  - '(?<name>Mean|Max|Min|Norm)(Ops|NanFunctor)'
  - '(?<name>Cat)ArrayBatchedCopy'
  - '(?<name>Fill)Functor'
  - '(?<name>LogSoftMax|[sS]oft[mM]ax|nll_loss|pow|sum(?=_functor)|copy(?=_kernel))'
  - '::(?!gpu_kernel)(?<name>[A-Za-z0-9_]+?)(_kernel_cuda|_cuda_kernel|_kernel_impl|CUDAKernelImpl|(?<!elementwise|reduce)_kernel\()'

# A chain takes the name of the first entry that has all its `has` among the chain's operations.
chains:
  - name: RMSNorm
    has: ['^(pows?|square)$', 'mean', '^r?sqrt$']
    fused: torch.nn.functional.rms_norm, torch_npu.npu_rms_norm
  - name: RoPE
    has: ['^neg$', '^(con)?cat', '^mul$']
    fused: flash_attn.layers.rotary.apply_rotary_emb, torch_npu.npu_rotary_mul
  - name: cross-entropy
    has: ['^(exp|log_?softmax.*)$', '^(log|nll_?loss.*)$']
    fused: &cross_entropy liger_kernel's LigerFusedLinearCrossEntropyLoss, torch_npu.npu_cross_entropy_loss
  - name: cross-entropy
    has: ['^(reducemax.*|argmaxwithvalue|a?max)$', '^sub$', '^exp$', 'sum']
    fused: *cross_entropy
  - name: Adam
    has: ['^sqrt$', '^addc(mul|div)']
    fused: torch.optim.AdamW(fused=True), torch_npu.optim.NpuFusedAdamW
  - name: SwiGLU
    has: ['^(silu|swish)$', '^mul$']
    fused: liger_kernel's LigerSiLUMulFunction, torch_npu.npu_swiglu
