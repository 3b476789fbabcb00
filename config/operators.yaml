# The work of each operator: FLOP, and the fewest bytes that it can move. docs/kernels.md
# explains the keys and the formulas, and --costs FILE puts rules in the same form before these.
#
# The first rule whose `op` fits is used. Unless it says otherwise, an operator reads all of its
# inputs and writes all of its outputs once. The operators of one `family` are compared with each other.

operators:
  # Ascend
  - op: [MatMul, MatMulV2, MatMulV3, MatMulCommon, BatchMatMul*]
    model: matmul
    family: matmul
  - op: [QuantBatchMatmulV*, WeightQuantBatchMatmul*]
    model: quantized_matmul
    family: matmul
  - op: GroupedMatmul
    model: grouped_matmul
  - op: GroupedMatmulSwigluQuant*
    model: grouped_matmul_swiglu
  - op: FlashAttentionScore
    model: attention
    family: attention
  - op: FlashAttentionScoreGrad
    model: attention_grad

  # Paged decoding. K and V are the whole cache, so the work depends on --context-length.
  - op: FusedInferAttentionScore
    let:
      requests: dim(in14, 0)
      k_per_token: if(rank(in1) == 3, dim(in1, 2), dim(in1, 1) * dim(in1, 3))
      v_per_token: if(rank(in2) == 3, dim(in2, 2), dim(in2, 1) * dim(in2, 3))
    when:
      - dim(in0, 0) == requests
      - rank(in1) <= 4
    flops: 2 * context * (numel(in0) + numel(out0))
    reads: bytes(in0) + requests * context * (k_per_token * size(in1) + v_per_token * size(in2))
    writes: bytes(out0)

  # Four products: the query's two, its absorbed key weights, and the compressed keys and values.
  # The caches are written only at the new tokens.
  - op: MlaProlog*
    let:
      tokens: numel(in0) / dim(in0, -1)
      weights: bytes(in1) + bytes(in2) + bytes(in3) + bytes(in4)
    flops: 2 * tokens * (numel(in1) + numel(in2) + numel(in3) + numel(in4))
    reads: bytes(in0) + weights
    writes: bytes(out0) + bytes(out1) + tokens * numel(in4) / dim(in0, -1) * size(in3)

  # Each query is scored against its whole context. The keys are the whole cache.
  - op: LightningIndexer
    flops: 2 * numel(in0) * context
    reads: bytes(in0) + bytes(in2) + dim(in3, 0) * context * dim(in1, -1) * size(in1)
  - op: [QuantLightningIndexer, LightningIndexerQuant]
    flops: 2 * numel(in0) * context
    reads: bytes(in0) + bytes(in2) + dim(in5, 0) * context * dim(in1, -1) * size(in1)

  # Each query attends to the keys that its indices pick, which are fewer in a short context. The
  # keys are also the values, and the queries of one request may pick the same ones.
  - op: SparseFlashAttention
    let:
      picks: if(known(context), min(context, dim(in3, -1)), dim(in3, -1))
      tokens: numel(in0) / dim(in0, -1) / dim(in0, -2)
      rope: if(has(in7), dim(in7, -1), 0)
      keys: if(has(in4), dim(in4, 0), tokens) * picks
    flops: 2 * picks * (numel(in0) / dim(in0, -1) * (dim(in0, -1) + rope) + numel(out0))
    reads: bytes(in0) + bytes(in7) + bytes(in3) + keys * (dim(in1, -1) + rope) * size(in1)
    writes: bytes(out0)
    upper_bound_if: known(context) == 0

  - {op: SwiGlu, flops: 5 * numel(out0), quality: nominal}
  - {op: RmsNorm, flops: 4 * numel(in0), quality: nominal}
  - {op: [AddRmsNorm*, LayerNormV*], flops: 5 * numel(in0), quality: nominal}
  - op: [Add, Sub, Mul, Muls, RealDiv, Cast, Square, Pows, Cos, Sin, Exp, Log]
    flops: numel(out0)
    quality: nominal
  # They read only what they pick.
  - op: [GatherV2, GatherV3, Slice, StridedSliceD, AsStrided]
    flops: 0
    reads: bytes(outputs)
    quality: nominal

  # PyTorch, whose traces record no outputs.
  - op: [aten::mm, aten::bmm]
    family: matmul
    require:
      - dim(in0, -1) == dim(in1, -2)
      - numel(in0) / dim(in0, -1) / dim(in0, -2) == numel(in1) / dim(in1, -1) / dim(in1, -2)
    flops: 2 * numel(in0) * dim(in1, -1)
    writes: numel(in0) / dim(in0, -1) * dim(in1, -1) * size(in0)
  - op: aten::addmm
    family: matmul
    let:
      result: dim(in1, 0) * dim(in2, 1)
    require: dim(in1, 1) == dim(in2, 0)
    flops: result * (2 * dim(in1, 1) + 1)
    writes: result * size(in1)
    dtype: in1
  - op: aten::baddbmm
    family: matmul
    let:
      result: numel(in1) / dim(in1, 2) * dim(in2, 2)
    require: ["dim(in1, 2) == dim(in2, 1)", "dim(in1, 0) == dim(in2, 0)"]
    flops: result * (2 * dim(in1, 2) + 1)
    writes: result * size(in1)
    dtype: in1
  # The result is taken to have 16 bits.
  - op: [aten::_scaled_mm, aten::_scaled_mm_v2]
    family: matmul
    require: dim(in0, 1) == dim(in1, 0)
    flops: 2 * numel(in0) * packing(in0) * dim(in1, 1)
    writes: 2 * dim(in0, 0) * dim(in1, 1)
  - op: [_C::cutlass_scaled_mm] # result, A, B, scales
    family: matmul
    require: dim(in1, -1) == dim(in2, 0)
    flops: 2 * numel(in1) * dim(in2, 1)
    reads: bytes(inputs) - bytes(in0)
    writes: bytes(in0)
    dtype: in1
  - op: [sgl_kernel::fp8_scaled_mm, sgl_kernel::int8_scaled_mm, sgl_kernel::fp8_blockwise_scaled_mm]
    as: aten::_scaled_mm
  # Offsets split the rows of A, the columns of B, or with two matrices the inner axis, which gives
  # a result for each group. Every group is taken to have tokens, while there are enough.
  - op: [aten::_grouped_mm, aten::_scaled_grouped_mm]
    let:
      groups: if(rank(in1) == 3, dim(in1, 0), if(rank(in0) == 3, dim(in0, 0), 1))
      results: if(rank(in0) + rank(in1) == 4, if(has(in4), dim(in4, 0), dim(in2, 0)), 1)
      rows: if(rank(in1) == 3, numel(in0) / dim(in0, -1), dim(in0, -2))
    require: dim(in0, -1) == dim(in1, -2)
    flops: 2 * rows * dim(in0, -1) * packing(in0) * dim(in1, -1)
    reads: bytes(inputs) - bytes(in1) * (1 - min(1, rows / groups))
    writes: results * rows * dim(in1, -1) * max(size(in0), 2)
    quality: estimated

  # A causal mask halves the work where queries and keys are equally long. Otherwise the share that
  # it leaves depends on the corner that it starts from.
  - &attention
    op: aten::_scaled_dot_product_flash_attention
    family: attention
    let:
      result: numel(in0) / dim(in0, 3) * dim(in2, 3)
      causal: value(in4, -1)
    require:
      - dim(in0, 3) == dim(in1, 3)
      - dim(in1, 2) == dim(in2, 2)
    flops: >-
      2 * dim(in1, 2) * (numel(in0) + result) / if((causal == 1) * (dim(in0, 2) == dim(in1, 2)), 2, 1)
    reads: bytes(in0) + bytes(in1) + bytes(in2)
    writes: result * size(in0)
    upper_bound_if: (causal == -1) + (causal == 1) * (dim(in0, 2) != dim(in1, 2))
  - <<: *attention
    op: [aten::_scaled_dot_product_cudnn_attention, aten::_scaled_dot_product_efficient_attention]
    let:
      result: numel(in0) / dim(in0, 3) * dim(in2, 3)
      causal: value(in6, -1)
  # The gradient of the result comes first.
  - &attention_gradient
    op: aten::_scaled_dot_product_flash_attention_backward
    let:
      causal: value(in11, -1)
    require: dim(in1, 3) == dim(in2, 3)
    flops: >-
      2 * dim(in2, 2) * (3 * numel(in1) + 2 * numel(in0))
      / if((causal == 1) * (dim(in1, 2) == dim(in2, 2)), 2, 1)
    writes: bytes(in1) + bytes(in2) + bytes(in3)
    upper_bound_if: (causal == -1) + (causal == 1) * (dim(in1, 2) != dim(in2, 2))
  - <<: *attention_gradient
    op: aten::_scaled_dot_product_cudnn_attention_backward
    let:
      causal: value(in14, -1)

  - op: [aten::add, aten::mul, aten::silu, aten::pow, aten::neg, aten::rsqrt, aten::sub, aten::div,
         aten::exp, aten::log, aten::sqrt, aten::sigmoid, aten::tanh, aten::gelu, aten::cos, aten::sin,
         aten::reciprocal, aten::where, aten::silu_backward, aten::gelu_backward,
         aten::sigmoid_backward, aten::_softmax, aten::_log_softmax, aten::_softmax_backward_data,
         aten::_log_softmax_backward_data]
    flops: broadcast(inputs)
    writes: broadcast(inputs) * size(inputs)
    quality: nominal
  - op: [aten::add_, aten::mul_, aten::sub_, aten::div_, aten::exp_, aten::addcmul_, aten::addcdiv_,
         aten::lerp_, aten::masked_fill_]
    flops: numel(in0)
    writes: bytes(in0)
    quality: nominal
  # The result is small beside the input, and is taken to lack the last axis.
  - op: [aten::mean, aten::sum, aten::amax]
    flops: numel(in0)
    writes: bytes(in0) / dim(in0, -1)
    quality: nominal
  - {op: aten::copy_, flops: numel(in0), reads: bytes(in1), writes: bytes(in0), quality: nominal}
  - op: [aten::layer_norm, aten::native_layer_norm]
    flops: 5 * numel(in0)
    writes: bytes(in0)
    quality: nominal

  # Calls that tell the sizes of a layer of experts to the expert matmuls launched in or after them.
  - op: [vllm::moe_forward*] # tokens, router logits
    experts: {tokens: "dim(in0, 0)", hidden: "dim(in0, 1)", routed: "dim(in1, 1)"}
  - op: TopK # of triton_kernels
    experts: {top_k: value(in1)}
  - op: [SortTokens, "*::topk_softmax", "*::topk_sigmoid", "*::moe_align_block_size"]
    when: rank(in0) == 2
    experts: {top_k: "dim(in0, 1)"}
  # Tokens, both weights, and a weight for each choice. Narrow weights may be packed.
  - op: ["*::inplace_fused_experts", "*::outplace_fused_experts", vllm::rocm_aiter_fused_moe,
         aiter::fused_moe_]
    let:
      gates: numel(in1) / numel(in2)
      width: dim(in1, 1) / gates
    when: ["rank(in1) == 3", "dim(in2, 1) == dim(in0, 1)"]
    experts:
      tokens: dim(in0, 0)
      hidden: dim(in0, 1)
      width: width
      local: dim(in1, 0)
      top_k: dim(in3, 1)
      gates: gates
      weight_bytes: bytes(in2) / dim(in2, 0) / dim(in2, 1) / width

  # moeflow describes such a matmul as: tokens, the weights [local experts, N, K], top k, all experts.
  # Routing is taken to be even, and only the weights of the active experts are read.
  - &experts
    op: experts::gate_up
    let:
      share: value(in2) / value(in3)
      rows: dim(in0, 0) * share * dim(in1, 0)
      weights: bytes(in1) * (1 - pow(1 - share, dim(in0, 0)))
    flops: 2 * rows * dim(in1, 1) * dim(in1, 2)
    reads: weights + min(rows, dim(in0, 0)) * dim(in0, 1) * size(in0)
    writes: rows * dim(in1, 1) # half as many columns, of 16 bits
    quality: estimated
  - <<: *experts
    op: experts::down
    reads: weights + rows * dim(in0, 1) * size(in0)
    writes: 2 * rows * dim(in1, 1)
  - <<: *experts
    op: experts::both
    writes: 2 * numel(in0)

  # The dense matmuls of a layer, from --model: tokens and weights.
  - op: model::*
    family: matmul
    flops: 2 * numel(in0) * dim(in1, 1)
    writes: 2 * dim(in0, 0) * dim(in1, 1)
    quality: estimated
