# The work of each operator: FLOP, and the fewest bytes that it can move. docs/kernel-costs.md
# explains the keys and the formulas, and --costs FILE puts rules in the same form before these.
#
# The first rule whose `op` fits is used. Unless it says otherwise, an operator reads all of its
# inputs and writes all of its outputs once.

operators:
  # Their time is mostly spent waiting for other ranks.
  - op: [hcom_*, MoeDistribute*, nccl*, mccl*, "*deep_ep::*"]
    model: communication

  # Ascend
  - op: [MatMul, MatMulV2, MatMulV3, MatMulCommon, BatchMatMul*]
    model: matmul
  - op: [QuantBatchMatmulV3, WeightQuantBatchMatmul*]
    model: quantized_matmul
  - op: GroupedMatmul
    model: grouped_matmul
  - op: GroupedMatmulSwigluQuant
    model: grouped_matmul_swiglu
  - op: FlashAttentionScore
    model: attention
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
    require:
      - dim(in0, -1) == dim(in1, -2)
      - numel(in0) / dim(in0, -1) / dim(in0, -2) == numel(in1) / dim(in1, -1) / dim(in1, -2)
    flops: 2 * numel(in0) * dim(in1, -1)
    writes: numel(in0) / dim(in0, -1) * dim(in1, -1) * size(in0)
  - op: aten::addmm
    let:
      result: dim(in1, 0) * dim(in2, 1)
    require: dim(in1, 1) == dim(in2, 0)
    flops: result * (2 * dim(in1, 1) + 1)
    writes: result * size(in1)
    dtype: in1
  - op: aten::_scaled_dot_product_flash_attention
    let:
      result: numel(in0) / dim(in0, 3) * dim(in2, 3)
      causal: value(in4, -1)
    require:
      - dim(in0, 3) == dim(in1, 3)
      - dim(in1, 2) == dim(in2, 2)
    flops: 2 * dim(in1, 2) * (numel(in0) + result) / if(causal == 1, 2, 1)
    writes: result * size(in0)
    upper_bound_if: causal == -1
  - op: [aten::add, aten::mul, aten::silu, aten::pow, aten::neg, aten::rsqrt]
    flops: broadcast(inputs)
    writes: broadcast(inputs) * size(inputs)
    quality: nominal
  - op: [aten::add_, aten::mul_]
    flops: numel(in0)
    writes: bytes(in0)
    quality: nominal
  - {op: aten::copy_, flops: numel(in0), reads: bytes(in1), writes: bytes(in0), quality: nominal}
  - op: [aten::layer_norm, aten::native_layer_norm]
    flops: 5 * numel(in0)
    writes: bytes(in0)
    quality: nominal
