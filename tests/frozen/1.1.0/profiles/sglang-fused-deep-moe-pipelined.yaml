description: Later builds of SGLang's FusedDeepMoe, which quantize expert by expert.
extends: sglang-fused-deep-moe
operator: [fused_deep_moe]

detect:
  name: '^quant\[group=\d+\]|^weight_sum_(all_to_all_send|reduce_permute|clean)'
  mapped_share: null
  priority: 55

# weight_sum is in three parts here. The even vector cores send, and the odd ones wait and reduce.
phases:
  weight_sum: ['^weight_sum(_reduce_permute)?\b']
  weight_sum_send: ['^weight_sum_all_to_all_send\b']
  weight_sum_clean: ['^weight_sum_clean\b']

phase_categories:
  weight_sum_send: communication
  weight_sum_clean: cleanup

waits:
  quant: {for: swiglu, same: seq}
  gmm2: {for: quant, same: seq}
  weight_sum: {for: [combine, weight_sum_send], scope: all_ranks}
  weight_sum_clean: {for: weight_sum}

experts:
  by_seq: [dispatch_recv, gmm1, swiglu, quant, gmm2, combine]
