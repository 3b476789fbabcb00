library: The annotations with which serving engines mark a step

serving_steps:
  # The figures in brackets are tokens. A request has several when it verifies a draft.
  - name: '^execute_((?<tokens>\d+)_)?context_(?<prefill>\d+)(\((sq)?(?<prefill_tokens>\d+))?.*_generation_(?<decode>\d+)(\((sq)?(?<decode_tokens>\d+))?'
    source: vllm-project/vllm vllm/v1/worker/gpu_worker.py
    examples:
      - {name: execute_context_0(0)_generation_4(12), mode: decode, batch: 4, tokens: 12}
      - {name: execute_context_2(300)_generation_4(12), mode: mixed, batch: 6, tokens: 312}
      - {name: execute_512_context_1(sq512sk512)_generation_0(sq0sk0), mode: prefill, batch: 1, tokens: 512}
  - name: '^step\[(DECODE|TARGET_VERIFY)\b.*\bbs=(?<decode>\d+)(.*\btoks=(?<tokens>\d+))?'
    source: sgl-project/sglang python/sglang/srt/model_executor/model_runner.py
    examples: [{name: 'step[TARGET_VERIFY bs=16]', mode: decode, batch: 16}]
  - name: '^step\[(EXTEND|PREFILL|SPLIT_PREFILL|DLLM_EXTEND)\b.*\bbs=(?<prefill>\d+)(.*\btoks=(?<tokens>\d+))?'
    source: sgl-project/sglang python/sglang/srt/model_executor/forward_batch_info.py
    examples:
      - {name: 'step[EXTEND bs=2 toks=900]', mode: prefill, batch: 2, tokens: 900}
      - {name: 'step[SPLIT_PREFILL bs=3]', mode: prefill, batch: 3}
  - name: '^step\[MIXED\b.*\bbs=(?<mixed>\d+)(.*\btoks=(?<tokens>\d+))?'
    source: sgl-project/sglang python/sglang/srt/model_executor/forward_batch_info.py
    examples: [{name: 'step[MIXED bs=9]', mode: mixed, batch: 9}]
  # A rank without requests still takes part in its peers' exchanges.
  - name: '^step\[(?<idle>IDLE)\b'
    source: sgl-project/sglang python/sglang/srt/model_executor/forward_batch_info.py
    examples: [{name: 'step[IDLE bs=0]', mode: idle, batch: 0}]
  - name: '_forward_step( \d+)?: (?<prefill>\d+) ctx reqs, ((?<prefill_tokens>\d+) ctx tokens, )?(?<decode>\d+) gen reqs'
    source: NVIDIA/TensorRT-LLM tensorrt_llm/_torch/pyexecutor/py_executor.py
    examples: [{name: '[Executor] _forward_step 12: 0 ctx reqs, 64 gen reqs', mode: decode, batch: 64}]
