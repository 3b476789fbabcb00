# The causes to which `wait-graph` books time. docs/causes.md explains the keys; a profile adds or
# changes entries under its own `causes:`.
#
# Host time goes to the first entry whose `names` fit any span that is open on the thread.
causes:
  - id: garbage_collection
    meaning: garbage collection
    names: ['^(Python )?GC$', '^<built-in function collect>$', '^gc\.collect$']
    stops_process: true
    advice: >-
      Call gc.freeze() after start-up, or turn the collector off and call gc.collect() on all ranks
      in the same step.

  - id: no_requests
    meaning: waiting for requests
    names:
      - '\): (_process_input_queue|maybe_sleep_on_idle|maybe_sleep|self_check_during_idle)$'
      - 'shm_broadcast\.py\(\d+\): (acquire_read|dequeue)$'
    is_fault: false
    advice: The server had nothing to do. Profile it under load.

  - id: compilation
    meaning: compilation
    names:
      - '(?i)\((dynamo|inductor)_timed\)$|^(entire_frame|backend)_compile|^compile_fx|^_compile\.compile_inner'
      - 'torch/_dynamo/convert_frame\.py\(\d+\): (_compile|compile_inner)$'
      - 'torch/_inductor/(compile_fx|async_compile|codecache)\.py'
      - 'triton/(compiler/compiler\.py\(\d+\): compile|runtime/autotuner\.py\(\d+\): _bench)$'
      - '(deep_gemm|flashinfer|aiter)/jit/.*\): (build\w*|compile)$|cpp_extension\.py\(\d+\): _jit_compile$'
      - '^(cu|hip)(ModuleLoad|LibraryLoad|LinkComplete)|^(nvrtc|hiprtc)Compile'
      - '(Module|Function) Loading$|^JIT Cache|aclopCompile'
    advice: >-
      Warm up every shape before measuring, keep shapes fixed or mark them dynamic, and keep the
      compile cache. On Ascend, set torch.npu.set_compile_mode(jit_compile=False).

  - id: data_loading
    meaning: data loading
    names:
      - '^enumerate\(DataLoader\)|^enumerate\(DataPipe\)'
      - 'utils/data/dataloader\.py\(\d+\): (__next__|__iter__|_next_data)$'
    advice: >-
      Give the DataLoader more workers (num_workers, prefetch_factor, persistent_workers), pin its
      memory, and move decoding and tokenizing out of the step.

  - id: allocator
    meaning: device memory allocation
    names:
      - '^(cuda|hip|musa)(Malloc|Free|HostAlloc|HostMalloc|MallocHost|FreeHost|HostFree|HostRegister)$'
      - '^(cu|hip)Mem(Alloc|Free|Create|Release|Map|Unmap|SetAccess)(_v\d)?$'
      - '(^|@)aclrt(Malloc|Free|MapMem|UnmapMem)'
    needs_device: true
    advice: >-
      The caching allocator goes back to the driver in steady state. Set expandable_segments:True in
      PYTORCH_CUDA_ALLOC_CONF (PYTORCH_NPU_ALLOC_CONF on Ascend), drop calls of empty_cache(), or use
      less memory.

  - id: read_back
    meaning: reading values back from the device (device-to-host syncs)
    names:
      - '^aten::(item|is_nonzero|_local_scalar_dense|nonzero|masked_select|equal|_unique2?|unique_\w+|bincount)$'
      - '^<built-in method (item|tolist|cpu|numpy|nonzero) of '
    needs_device: true
    needs_sync: true
    frees_host: true
    advice: >-
      While it waits, the host cannot launch ahead. Keep the value on the device, or read many at
      once and later.

  # The graph books these by what it sees.
  - id: blocking_copy
    meaning: copies that block the host
    frees_host: true
    advice: Pin the host's memory, pass non_blocking=True, and copy a step ahead on a stream of its own.
  - id: eager_launches
    meaning: launching kernels one by one (eager mode, without a graph)
    advice: >-
      Capture these kernels in a graph, or fuse them. Recording stacks and shapes slows each launch, so
      check the gain without them.
  - id: host_code
    meaning: host code
    advice: >-
      Make that code faster, run it less often, or move it to another thread or process, so that the
      next step need not wait for it.
  - id: contention
    meaning: kernels that run slower while communication overlaps them
    advice: >-
      Give the communication fewer SMs (NCCL_MAX_CTAS, or DeepEP's num_sms), or overlap it with
      kernels that do not fill the device.
  - id: ai_cpu
    meaning: operators that run on the AI CPU
    advice: >-
      Use a data type or an operator that the AI Core supports; int64 and float64 inputs are the usual
      reason.
  - id: unknown
    meaning: time that no record explains
    advice: Record the host too, with Python stacks (with_stack=True), which shows what runs then.

  # These get no finding by their size alone.
  - {id: compute, meaning: compute, is_judged: false}
  - {id: transfer, meaning: transfer between ranks, is_judged: false}
  - {id: copy, meaning: copies, is_judged: false}
  - {id: sync, meaning: returning from a wait for the device, is_judged: false}
  - {id: framework, meaning: the framework between operators, is_judged: false}
  - {id: launch_latency, meaning: the gaps between queued kernels, is_judged: false}
  - {id: waiting_for_peers, meaning: waiting for ranks that the records do not show (estimated), is_judged: false}
  - {id: unrecorded, meaning: device work that the trace lacks, is_judged: false}
  - {id: profiler_overhead, meaning: the profiler's own work, is_judged: false}
  - {id: unfused_chain, meaning: elementwise kernels that could be one, is_judged: false}
  - {id: slow_kernel, meaning: a kernel far slower than its like, is_judged: false}
  - {id: small_messages, meaning: the latency of many small collectives, is_judged: false}
  - {id: low_clock, meaning: AI Cores that run below their clock, is_judged: false}
  - {id: slow_message_size, meaning: a message size at which a collective is slow, is_judged: false}

# Frames that are not the user's own code. PyTorch's profiler cuts the folders of sys.path off.
library_frames:
  - '^<|^nn\.Module: |: <(\w+comp|genexpr|lambda)>$'
  - '(^|/)(torch|torch_npu|triton|numpy|scipy|pandas|PIL|tqdm|zmq|msgspec|wandb|tensorboard|safetensors|tokenizers)/'
  - '/lib/python3[\d.]*/(?!site-packages|dist-packages)'
  - '^(asyncio|collections|concurrent|ctypes|email|encodings|http|importlib|json|logging|multiprocessing|pathlib|re|sqlite3|urllib|zipfile)/'
  - '^(_?\w*abc|_?compression|_weakrefset|base64|bz2|codecs|contextlib|copy|copyreg|csv|dataclasses|decimal|enum|fractions|functools|genericpath|glob|gzip|hashlib|heapq|inspect|lzma|os|pathlib|pickle|posixpath|pprint|queue|random|runpy|selectors|shutil|socket|ssl|statistics|subprocess|tarfile|tempfile|threading|traceback|typing|uuid|warnings|weakref|zipfile)\.py\('
