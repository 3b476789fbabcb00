library: The runtimes that PyTorch's profiler, Nsight Systems and rocprofv3 record

# Nsight Systems adds a version, as in cudaGraphLaunch_v10000.
graph_launches:
  - name: 'GraphLaunch'
    source: the runtime and driver APIs of CUDA, HIP and MUSA
    examples: [cudaGraphLaunch_v10000, cuGraphLaunch, hipGraphLaunch, musaGraphLaunch]
  - name: '^ur(EnqueueCommandBuffer|CommandBufferEnqueue|EnqueueGraph)Exp|^zeCommandListImmediateAppendCommandLists'
    source: oneapi-src/unified-runtime include/ur_api.h
    examples: [urEnqueueCommandBufferExp]

syncs:
  - name: '(?i)(stream|device|event|ctx|context|thread)_?synchronize|synchronize_?(stream|device|event)'
    source: the runtime and driver APIs of CUDA, HIP and MUSA; the spellings for MTIA are unconfirmed
    examples: [cudaStreamSynchronize_v3020, hipEventSynchronize, musaDeviceSynchronize, cuCtxSynchronize]
  - name: '^(cuda|hip|musa|cu|mu)(Memcpy(2D|3D|WithStream|DtoH|HtoD|FromSymbol|ToSymbol)?|Free|MemFree)(_ptds|_ptsz|_v\d+)*$'
    source: the runtime and driver APIs of CUDA, HIP and MUSA
    examples: [cudaMemcpy_v3020, hipMemcpyWithStream, cuMemcpyDtoH_v2, cudaFree]
  - name: '^ze\w+HostSynchronize|^zeCommandQueueSynchronize|^(ur|pi)(QueueFinish|Events?Wait)$'
    source: oneapi-src/level-zero include/ze_api.h; oneapi-src/unified-runtime include/ur_api.h
    examples: [zeEventHostSynchronize, urQueueFinish, urEventWait]

stream_waits:
  - name: '^(cuda|hip|musa|cu|mu)StreamWaitEvent'
    source: the runtime and driver APIs of CUDA, HIP and MUSA
    examples: [cudaStreamWaitEvent_v3020, hipStreamWaitEvent, cuStreamWaitEvent]
