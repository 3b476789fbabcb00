name: gpu-moe
description: Kernels of a PyTorch GPU trace (CUDA or ROCm), by the stages of an MoE layer
phases_from: device-tasks
detect:
  cat: '^(kernel|Kernel|gpu_memcpy|gpu_memset)$'
  priority: 10

# docs/device.md explains the keys. `op` is a kernel's qualified function name, without template
# arguments and parameters, whose types would mislead; `name` is the whole name.
device:
  comm: '(?i)nccl|rccl|mccl|cross_device_reduce|all_reduce_kernel'
  fused_comm: '(?i)deep_ep::|dpsk::ep::internode'
  # On the "Collective name". NCCL's SendRecv kernel also runs every all-to-all.
  p2p: '^(send|recv)$'
  peer_waits: '::(cached_)?notify\w*$|::barrier\w*$'

  communication_stages:
    - {stage: dispatch, op: '::\w*dispatch\w*$'}
    - {stage: combine, op: '::\w*combine\w*$'}
    - {stage: as_next, op: '::cached_notify$'}
    - {stage: around_experts, collective: '(?i)all_?to_?all'}
    - {stage: around_experts, op: 'SendRecv|AllToAll', collective: '^$'}

  compute_stages:
    - {stage: fused_moe, op: 'mega_moe'}
    - stage: attention
      op:
        - '(?i)flash|fmha|att(entio)?n|(\b|_)mla|sdpa|mqa_logits|gated_delta'
        - '(?i)rotary|(\b|_)m?rope|reshape_and_cache|concat_and_cache|kv_?cache|^reduce_segments$'
    - stage: routing
      op:
        - '(?i)routing|router|top_?k(?!.*(sampl|top_?p))|bitmatrix|moe_align|moe_fused_gate|moe_?sort'
        - 'count_and_sort_expert|clean_and_count_expert|aux_fi|get_dispatch_layout|get_fused_mapping'
    # Local work that arranges tokens for the experts, and gathers their results.
    - {stage: combine, op: '(?i)::finalize::|finalize_?(matmul|moe)|reduce_fused|moe_sum|unpermute|ep_gather|post_reorder'}
    - {stage: dispatch, op: '(?i)expand_to_fused|expandInputRows|(\b|_)permute_kernel|moe_permute|ep_scatter|pre_reorder'}
    # DeepGEMM's types 0 and 4 are dense and batched; the others are grouped by expert.
    - {stage: expert_matmul, op: 'deep_gemm::', name: 'GemmType\)[12356]\b|GemmType::\w*Grouped'}
    - {stage: expert_matmul, op: 'm_grouped_|^_matmul_ogs|^bmm_\w*(MxE|E2m1|E4m3)|fused_moe_kernel|(?i)moe\w*gemm|fmoe|marlin_moe'}
    # DeepSeek's library has the namespace grouped_gemm for dense products too. Its weight
    # gradients of the experts are told apart only by the range that launches them.
    - {stage: expert_matmul, op: 'dpsk::grouped_gemm::\w+::fp8_dptp', range: '(?i)^(mlp|moe|expert)'}
    - {stage: dense_matmul, op: 'dpsk::grouped_gemm::.*GemmKernel'}
    - {stage: activation_quant, op: 'dpsk::grouped_gemm::.*transpose'}
    - {stage: expert_matmul, op: '(?i)group(ed)?_?(gemm|mm|matmul)|GemmGrouped'}
    - {stage: expert_matmul, op: 'gemm', name: 'GroupProblemShape'}
    - {stage: norm, op: '(?i)(rms|layer|batch|group)_?norm|\bbn_(fw|bw)'}
    - stage: activation_quant
      op: '(?i)swiglu|silu|gelu|act_and_mul|quant|cast_to_fp8|cast_back|cast_(and_)?transpose|batched_transpose'
    - {stage: activation_quant, op: 'elementwise_kernel', name: '(?i)silu|gelu'}
    - {stage: convolution, op: '(?i)conv(?!ert)|[dw]grad|fprop|winograd|scudnn'}
    - {stage: dense_matmul, op: '(?i)gemm|gemv|matmul|^nvjet|^Cijk_|cublas|marlin|splitk'}
    - {stage: optimizer, op: '(?i)adam|multi_tensor_apply|(\b|_)sgd'}

  graph_launches: 'GraphLaunch'
  syncs: '(Stream|Device|Event|Ctx)Synchronize|^(cuda|hip)(Memcpy|MemcpyWithStream|Free)$'

  # The groups count requests (prefill, decode, mixed) and tokens (tokens, or prefill_tokens).
  serving_steps:
    # vLLM
    - '^execute_((?<tokens>\d+)_)?context_(?<prefill>\d+)(\((?<prefill_tokens>\d+))?.*_generation_(?<decode>\d+)'
    # SGLang
    - '^step\[(DECODE|TARGET_VERIFY)\b.*\bbs=(?<decode>\d+)'
    - '^step\[(EXTEND|PREFILL)\b.*\bbs=(?<prefill>\d+)(.*\btoks=(?<tokens>\d+))?'
    - '^step\[MIXED\b.*\bbs=(?<mixed>\d+)(.*\btoks=(?<tokens>\d+))?'
