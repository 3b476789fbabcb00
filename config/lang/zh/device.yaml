# The device analysis and the flags that narrow a timeline.
"Triage": "瓶颈判定"
"A device is host-bound with over 20% free time, else compute-bound with over 85% compute, else communication-bound with over 10% exposed communication.":
  "空闲时间超过 20% 为 Host 瓶颈；否则计算超过 85% 为计算瓶颈；再否则未掩盖通信超过 10% 为通信瓶颈。"
"Step Times": "迭代步耗时"
"Stages Of A Mean Step": "平均迭代步的各环节"
"Own times add up to the step: communication counts only where no compute hides it.":
  "各项独占耗时之和等于迭代步耗时：通信只计未被计算掩盖的部分。"
"Slowest Steps": "最慢的迭代步"
"Longest Idle Gaps": "最长的空闲间隙"
"host_late: the next task was launched after the gap began. queued: it was waiting on the same stream already. stream_wait: it was waiting for another stream.":
  "host_late：间隙开始后下一个任务才下发。queued：该任务已在同一条流上排队。stream_wait：该任务在等待另一条流。"
"Device Breakdown": "设备耗时拆解"
"Stages By Rank": "各 rank 的环节耗时"
"Idle Time By Cause": "按原因统计的空闲时间"
"Operators": "算子统计"
"Kernels By Name": "按名称统计的 kernel"
"Kernels By Host Range": "按 Host 区间统计的 kernel"
"A kernel belongs to the range in which it was launched, however much later it ran.":
  "kernel 归属于它下发时所在的区间，与实际何时执行无关。"
"Kernels By Framework Operator": "按框架算子统计的 kernel"
"Host Calls": "Host 调用"
"Slowest Layers": "最慢的层"
"Layers are inferred from the repeating kernel sequence, and numbered within their step.":
  "层由重复的 kernel 序列推断而来，在各自的迭代步内编号。"
"Step Trace Time": "迭代步耗时（昇腾口径）"
"As the Ascend profiler counts: fused dispatch and combine kernels are computing here.":
  "按昇腾 Profiler 的口径：融合的 dispatch 和 combine kernel 在此计入计算。"
"Device Time By Rank": "各 rank 的设备耗时"
"A Mean Step By Stage": "平均迭代步的环节构成"
"exposed communication": "未掩盖通信"
"copies": "拷贝"
"idle: host late": "空闲：Host 下发晚"
"idle: queued": "空闲：已排队"
"idle: stream wait": "空闲：等待其他流"
"free: cause unknown": "空闲：原因未知"
"The trace marks no steps, so they were inferred":
  "trace 中没有迭代步标记，迭代步由推断得到"
"Steps inferred from graph launches: %zu.": "根据图下发推断出的迭代步：%zu 个。"
"Steps inferred from the repeating kernel sequence: %zu.":
  "根据重复的 kernel 序列推断出的迭代步：%zu 个。"
"For exact steps, call the profiler's step() after each one.":
  "如需准确的迭代步，请在每个迭代步之后调用 profiler 的迭代步()。"
"The device is idle %s longer in it than in the median step.":
  "该迭代步中设备的空闲时间比中位数多 %s。"
"Look for what the host does only now and then: garbage collection, loading data, logging, checkpoints, compiling.":
  "排查 Host 上偶尔才执行的操作：垃圾回收、数据加载、日志、保存检查点、编译。"
"It is the first step, so this may be warm-up: loading kernels, tuning, compiling or connecting. Analyze the steps after it.":
  "这是第一个迭代步，可能是预热：加载 kernel、自动调优、编译或建立连接。请分析它之后的迭代步。"
"It has %s more exposed communication than the median step.":
  "它的未掩盖通信比中位数多 %s。"
"Another rank was probably late in that step. Compare the ranks in it with `moeflow ranks`.":
  "该迭代步中可能有其他 rank 迟到。请用 `moeflow ranks` 比较各 rank 在该迭代步的表现。"
"It computes %s longer than the median step.": "它的计算时间比中位数多 %s。"
"That step has more work: longer sequences, hot experts or extra kernels. Compare its kernels with those of another.":
  "该迭代步的工作量更大：序列更长、出现热点专家或多了 kernel。请与其他迭代步的 kernel 对比。"
"Step %lld takes %s, against a median of %s":
  "迭代步 %lld 耗时 %s，而中位数为 %s"
"Steps that take over %.1f times the median of their workload: %zu. Their excess is %.1f%% of all step time.":
  "耗时超过同等负载中位数 %.1f 倍的迭代步：%zu 个。多出的时间占全部迭代步耗时的 %.1f%%。"
"Kernels on stream %s of rank %lld overlap each other":
  "rank %2$lld 的流 %1$s 上的 kernel 相互重叠"
"They add up to %s but cover only %s. The longest is %s, with %s.":
  "它们合计 %s，却只覆盖 %s。最长的是 %s，耗时 %s。"
"ROCm sometimes records a duration far too long. Check the longest kernels before you trust their totals.":
  "ROCm 有时会记录出远超实际的耗时。采信合计值之前，请先核对最长的 kernel。"
"How the device time of each rank divides.": "各 rank 的设备时间如何分配。"
"From the first task's start to the last one's end.": "从第一个任务开始到最后一个任务结束。"
"The union of all tasks, copies included.": "所有任务的并集，含拷贝。"
"The span less the busy time.": "总跨度减去忙碌时间。"
"The union of compute kernels.": "计算 kernel 的并集。"
"The union of communication, fused kernels included.": "通信的并集，含融合 kernel。"
"The overlap over the communication.": "重叠时间占通信时间的比例。"
"Kernels, communication operators and copies.": "kernel、通信算子和拷贝的个数。"
"Those that communicate.": "其中属于通信的个数。"
"The durations of all tasks, added up.": "所有任务耗时之和。"
"What bounds each device, from its first kernel to its last.":
  "各设备从第一个 kernel 到最后一个 kernel 之间的瓶颈。"
"host, compute, communication, none or unknown.":
  "host、compute、communication、none 或 unknown。"
"The share of compute.": "计算的占比。"
"The share of exposed communication.": "未掩盖通信的占比。"
"The share of free time.": "空闲时间的占比。"
"Neither compute nor communication runs.": "既无计算也无通信的时间。"
"Free time in which a copy runs.": "其中有拷贝在执行的时间。"
"Free time before a task that was launched late.": "因任务下发晚而空闲的时间。"
"Free time before a task that was queued already.": "任务已在排队时的空闲时间。"
"Free time spent waiting for another stream.": "等待其他流的空闲时间。"
"Each step by the definitions of the Ascend profiler.":
  "按昇腾 Profiler 的定义统计的各个迭代步。"
"The step; empty when there are none.": "迭代步编号；没有迭代步时为空。"
"The time of each step on each device.": "每个设备上每个迭代步的耗时。"
"Requests in the step.": "该迭代步的请求数。"
"Tokens in the step.": "该迭代步的 token 数。"
"marks, annotations or iterations; graph_launches or repetition for inferred steps.":
  "marks、annotations 或 iterations；推断得到的迭代步为 graph_launches 或 repetition。"
"The layers that the kernel sequence shows.": "从 kernel 序列看出的层数。"
"The start, in the trace's clock.": "开始时间，使用 trace 的时钟。"
"Compute, exposed communication, copies and idle time.":
  "计算、未掩盖通信、拷贝与空闲时间之和。"
"Time in which only copies run.": "只有拷贝在执行的时间。"
"Time in which nothing runs.": "没有任何任务执行的时间。"
"The time of each layer, over all steps.": "各层在所有迭代步中的耗时。"
"The place in the step, from 0.": "在迭代步中的序号，从 0 开始。"
"How often it ran.": "执行次数。"
"The median.": "中位数。"
"The 99th percentile.": "第 99 百分位数。"
"Compute in a mean run.": "平均每次执行的计算时间。"
"The part of that which the experts take.": "其中专家所占的时间。"
"Exposed communication in a mean run.": "平均每次执行的未掩盖通信时间。"
"Device time per stage of the layer.": "层内各环节的设备耗时。"
"The stage of the layer.": "层内的环节。"
"Tasks.": "任务数。"
"Their durations, added up.": "它们的耗时之和。"
"Device time that is theirs alone: each moment counts once, for compute first, then communication, then copies.":
  "它们独占的设备时间：每个时刻只计一次，依次优先计给计算、通信、拷贝。"
"The own time over the rank's busy time.": "独占耗时占该 rank 忙碌时间的比例。"
"The time that at least one of them runs.": "其中至少有一个在执行的时间。"
"The union of those that communicate.": "其中通信任务的并集。"
"Own time of kernels that only wait for other ranks.":
  "只等待其他 rank 的 kernel 的独占耗时。"
"Device time per kernel name.": "按 kernel 名称统计的设备耗时。"
"The kernel's name.": "kernel 名称。"
"The Ascend operator type, or the GPU function without arguments.":
  "昇腾算子类型，或不含参数的 GPU 函数名。"
"compute, comm, p2p, fused_comm or copy.":
  "compute、comm、p2p、fused_comm 或 copy。"
"The mean duration.": "平均耗时。"
"Device time per operator type or GPU function.":
  "按算子类型或 GPU 函数统计的设备耗时。"
"The kind of Ascend core that runs it.": "执行它的昇腾核类型。"
"Kernels by the shortest host annotation around their launch.":
  "按下发时所在的最短 Host 标注区间统计的 kernel。"
"The annotation; empty outside all.": "标注名称；不在任何标注内时为空。"
"Kernels and communication operators that it launched.":
  "它下发的 kernel 和通信算子个数。"
"The part of that which is communication.": "其中通信所占的时间。"
"Device time that is theirs alone.": "它们独占的设备时间。"
"Kernels by the framework operator that issued them.":
  "按发起它们的框架算子统计的 kernel。"
"The operator; empty outside all.": "算子名称；不在任何算子内时为空。"
"The longest times in which a device runs nothing.": "设备上没有任务执行的最长时段。"
"The length.": "时长。"
"host_late, queued, stream_wait or unknown.":
  "host_late、queued、stream_wait 或 unknown。"
"From the gap's start to the next task's launch; negative when it was launched before.":
  "从间隙开始到下一个任务下发的时间；此前已下发时为负。"
"The task that ended last.": "间隙之前最后结束的任务。"
"The framework operator that issued that task.": "发起该任务的框架算子。"
"The host annotation around its launch.": "其下发时所在的 Host 标注。"
"The host thread that issued it.": "发起它的 Host 线程。"
"The call in which the host waited for the device before.":
  "此前 Host 等待设备所在的调用。"
"All idle gaps, by their cause.": "按原因统计的全部空闲间隙。"
"Gaps.": "间隙个数。"
"Their total length.": "它们的总时长。"
"Host time per framework operator and runtime call.":
  "按框架算子和运行时调用统计的 Host 耗时。"
"The operator or call.": "算子或调用的名称。"
"operator or runtime.": "operator 或 runtime。"
"Calls.": "调用次数。"
"The total less the calls nested in them.": "总耗时减去其中嵌套的调用。"
"Step times over all ranks.": "所有 rank 的迭代步耗时。"
"Steps, counted on every device.": "迭代步个数，每个设备分别计数。"
"The mean.": "平均值。"
"Compute in a mean step.": "平均每个迭代步的计算时间。"
"Exposed communication in a mean step.": "平均每个迭代步的未掩盖通信时间。"
"Idle time in a mean step.": "平均每个迭代步的空闲时间。"
"Their part of the time of all steps.": "它们在全部迭代步耗时中的占比。"
"Requests in a mean step.": "平均每个迭代步的请求数。"
"Tokens that a device handles in a second.": "一个设备每秒处理的 token 数。"
"Where the time of a mean step goes.": "平均迭代步的时间花在哪里。"
"The stage of the layer, or idle.": "层内的环节，或 idle（空闲）。"
"Its own time in a mean step.": "它在平均迭代步中的独占耗时。"
"Its part of the step.": "它在迭代步中的占比。"
"Its tasks' durations in a mean step, hidden or not.":
  "它的任务在平均迭代步中的耗时之和，不论是否被掩盖。"
"Compute %.2f%%, exposed communication %.2f%%, free %.2f%%.":
  "计算 %.2f%%，未掩盖通信 %.2f%%，空闲 %.2f%%。"
"Over %zu devices, the deciding share runs from %.2f%% on rank %lld to %.2f%% on rank %lld.":
  "在 %1$zu 个设备中，起决定作用的占比最低为 %2$.2f%%（rank %3$lld），最高为 %4$.2f%%（rank %5$lld）。"
"Compute hides %.2f%% of the %s of communication.":
  "%2$s 的通信中有 %1$.2f%% 被计算掩盖。"
"Receives, the pipeline's bubble, take %s.":
  "接收（流水线气泡）耗时 %s。"
"Pipeline stages wait for each other. Use more micro-batches or an interleaved schedule, and balance the stages.":
  "各流水级在互相等待。请增加 micro-batch 数或采用交错调度，并均衡各流水级的负载。"
"The longest gap is %s, on rank %lld before %s (%s).":
  "最长的间隙为 %s，出现在 rank %lld 的 %s 之前（%s）。"
"Of the free time, %s precedes a late launch, %s is copies, %s lies between queued tasks and %s waits for another stream.":
  "空闲时间中，%s 是因为下发晚，%s 在拷贝，%s 位于已排队的任务之间，%s 在等待其他流。"
"Launch less: capture graphs, fuse small kernels or raise the batch size, and take data loading off the critical path. Recording stacks and shapes slows the host, so check without.":
  "减少下发次数：使用图模式、融合小 kernel 或增大 batch，并把数据加载移出关键路径。记录调用栈和形状会拖慢 Host，请关闭后再确认。"
"Copies hold up the kernels. Use pinned memory and a stream of their own, or keep the data on the device.":
  "拷贝阻塞了 kernel。请使用锁页内存和单独的流，或让数据留在设备上。"
"The host is ahead, and the device loses time between tasks. Fuse small kernels or capture graphs.":
  "Host 已提前下发，时间损失在设备的任务之间。请融合小 kernel 或使用图模式。"
"The host is ahead, and streams wait for each other. Look at the events between them at the longest gaps.":
  "Host 已提前下发，各流在相互等待。请在最长的间隙处检查流之间的 event。"
"The launches are not on record, so the cause is unknown. Profile with CPU activity, and keep the timeline.":
  "没有下发记录，因此原因未知。请开启 CPU 侧采集并保留时间线。"
"Host-bound: the device neither computes nor communicates for %.1f%% of the time":
  "Host 瓶颈：设备有 %.1f%% 的时间既不计算也不通信"
"The host spends most time in: %s.": "Host 耗时最多的调用：%s。"
"Exposed communication by stage: %s.": "各环节的未掩盖通信：%s。"
"Dispatch and combine include the wait for the slowest rank, so check the balance of the experts first. Then hide them behind a second micro-batch or the shared expert.":
  "dispatch 和 combine 包含等待最慢 rank 的时间，请先检查专家负载是否均衡，再用另一个 micro-batch 或共享专家的计算掩盖它们。"
"A collective includes the wait for the slowest rank, so compare the ranks first. Then overlap it with compute, or send fewer and larger messages.":
  "集合通信包含等待最慢 rank 的时间，请先比较各 rank，再让通信与计算重叠，或合并成更少、更大的消息。"
"Communication-bound: %.1f%% of the time is exposed communication":
  "通信瓶颈：%.1f%% 的时间是未掩盖通信"
"Exposed communication takes %.1f%% of the time": "未掩盖通信占 %.1f%% 的时间"
"Compute-bound: kernels compute for %.1f%% of the time":
  "计算瓶颈：kernel 计算占 %.1f%% 的时间"
"No bottleneck: neither the host, compute nor communication dominates":
  "无明显瓶颈：Host、计算和通信都不占主导"
"The longest stages: %s.": "耗时最长的环节：%s。"
"The longest operators: %s.": "耗时最长的算子：%s。"
"Further gains lie in the longest kernels. Check them against the roofline with `moeflow kernels`.":
  "进一步的收益在耗时最长的 kernel 上。请用 `moeflow kernels` 对照 Roofline 检查它们。"
"No compute kernel is on record, so the bottleneck is unknown":
  "没有计算 kernel 的记录，因此瓶颈未知"
"What shows as free time may well be compute.": "显示为空闲的时间很可能其实是计算。"
"Analyze a timeline that holds the kernels too.": "请分析同时包含 kernel 的时间线。"
"The device runs dry after the host waits for it in %s":
  "Host 在 %s 中等待设备之后，设备无任务可执行"
"Gaps that open during this call and end with a late launch add up to %s.":
  "在该调用期间出现、并因下发晚而延续的间隙合计 %s。"
"While it waits, the host cannot launch ahead. Look for .item(), .cpu(), nonzero() and token counts read back per expert, and keep those values on the device.":
  "Host 等待期间无法提前下发。请排查 .item()、.cpu()、nonzero() 以及逐专家回读 token 数的代码，让这些值留在设备上。"
"Waiting for other ranks before exchanges takes %.1f%% of the time":
  "数据交换之前等待其他 rank 占 %.1f%% 的时间"
"Notify and barrier kernels that no compute hides: %s.":
  "未被计算掩盖的 notify 和 barrier kernel：%s。"
"These kernels move no tokens, so suspect a late rank and not a slow link. Compare the traces of all ranks with `moeflow ranks`.":
  "这些 kernel 不传输 token，因此更可能是有 rank 迟到，而不是链路慢。请用 `moeflow ranks` 比较所有 rank 的 trace。"
"The timeline is narrowed to %s": "时间线已按 %s 筛选"
"%lld of %lld intervals are kept. sources.csv counts them all.":
  "%2$lld 个区间中保留了 %1$lld 个。sources.csv 统计的是全部区间。"
"Narrowed to %s": "已按 %s 筛选"
"The union of kernels, fused dispatch and combine included.":
  "kernel 的并集，含融合的 dispatch 和 combine。"
"The union of communication operators, waiting included.":
  "通信算子的并集，含等待。"
"Neither computing nor communication; copies count as free.":
  "既无计算也无通信；拷贝计为空闲。"
"From the first start to the last end, less the bubble.":
  "从最早开始到最晚结束，减去空泡。"
"The total of receive operators.":
  "receive 算子的总耗时。"
"Communication that is not overlapped, less the bubble.":
  "未掩盖通信减去空泡。"
"From the step's mark on the host to its first kernel.":
  "从 Host 上的迭代步标记到其第一个 kernel。"
"column: period":
  "周期"
"Where the period is longer than the step, the device is free between the steps.":
  "周期长于 step 时，设备在 step 之间空闲。"
"prefill, decode, mixed or idle, in a serving trace.":
  "推理服务 trace 中为 prefill、decode、mixed 或 idle。"
"all, or prefill, decode, mixed or idle in a serving trace.":
  "all；推理服务 trace 中为 prefill、decode、mixed 或 idle。"
"From its start to the next step's; empty for the last.":
  "从它开始到下一个 step 开始；最后一个为空。"
"The median from a step's start to the next step's.":
  "从一个 step 开始到下一个 step 开始的中位数。"
"The critical path is kernels and transfers, so a faster host would gain little: the free devices wait for other ranks, or records are missing.":
  "关键路径由 kernel 和传输组成，因此加快 Host 收益很小：空闲的设备在等待其他 rank，或者记录有缺失。"
"Transfers hold at most %.1f%% of the critical path. The rest is waiting for whichever rank comes last.":
  "传输至多占关键路径的 %.1f%%，其余是在等待最后到达的 rank。"
"A faster network would gain little. Overlap the exchanges with compute, so that small delays of one rank stop no other.":
  "加快网络收益很小。请让通信与计算重叠，使某个 rank 的小延迟不会拖住其他 rank。"
"Overlap the communication with compute, or send fewer and larger messages.":
  "请让通信与计算重叠，或改发更少、更大的消息。"
"%.1f%% of the time passes outside operators and communication":
  "有 %.1f%% 的时间花在算子和通信之外"
"Look at the code between the operators; a recording with Python stacks (with_stack=True) names it.":
  "请检查算子之间的代码；带 Python 调用栈采集（with_stack=True）即可看到函数名。"
