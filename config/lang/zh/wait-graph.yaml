# The wait graph: its findings, its ledger, config/causes.yaml and `moeflow what-if`.
"Remove its cause first, then measure again.": "请先消除它的起因，再重新测量。"
"Of the first source alone; category_summary.csv has every source.":
  "仅含第一个输入；全部输入见 category_summary.csv。"
"Rank %lld, whose profile is absent, is late: ranks %s wait %s for it":
  "缺少 profile 的 rank %lld 到得晚：rank %s 为它等待了 %s"
"The longest waits in the collectives of every captured rank name that peer, for up to %s.":
  "每个已采集 rank 的集合通信中，最长的等待都指向该对端，最长达 %s。"
"The number counts within the group, whose global ranks the profiles do not declare.":
  "该编号是通信组内的序号；profile 没有给出这个组的全局 rank。"
"Add the profile of rank %lld, which will show what holds it up.":
  "请加入 rank %lld 的 profile，即可看出它被什么拖住。"
"About %s (%.0f %% of the time) of the communication is waiting for other ranks, by an estimate":
  "据估计，通信中约有 %s（占总时间的 %.0f %%）是在等待其他 rank"
"The shortest of equal exchanges is taken for the transfer, and the rest for waiting.":
  "相同的交换中，最短的一次视为传输，其余视为等待。"
"Add the profiles of all ranks, over the same steps, to see which one is late.":
  "请加入所有 rank 在相同迭代步上的 profile，以找出晚到的 rank。"
"The kernels of %lld of %lld graph launches (%s) are not recorded, so %s only look idle":
  "%2$lld 次图下发中有 %1$lld 次（%3$s）的 kernel 未被记录，因此有 %4$s 只是看似空闲"
"Record fewer steps, so that the profiler's buffers hold them all, or use a profiler that traces the kernels of graphs.":
  "请少采集几步，使 profiler 的缓冲区装得下；或改用能追踪图内 kernel 的 profiler。"
"The profiler's own work (%s) holds the job up for %s":
  "profiler 自身的工作（%s）使作业停顿了 %s"
"This time is not the job's. Give the profiler warm-up steps, and record fewer.":
  "这段时间不属于作业。请给 profiler 留出预热步，并少采集几步。"
"For %s the host waits in %s for a device that shows nothing: that gap is unexplained":
  "Host 在 %2$s 中等待设备 %1$s，而设备上没有任何记录：这段间隙无法解释"
"For %s the device has work queued and shows nothing: that gap is unexplained":
  "有 %s，设备上有任务排队却没有任何记录：这段间隙无法解释"
"The device probably ran work that the trace lacks: from before the capture, from another process, or lost by the profiler. Record whole steps, after a warm-up.":
  "设备很可能在运行 trace 中缺失的任务：它们来自采集开始之前或其他进程，或被 profiler 丢失。请在预热之后采集完整的迭代步。"
"That is %.0f %% of the critical path, and no fault of the job.":
  "它占关键路径的 %.0f %%，但不是作业的问题。"
"host code in %s": "%s 中的 Host 代码"
"host code that the trace does not name": "trace 未给出名称的 Host 代码"
"%s, once": "%s，1 次"
"%s, %lld times": "%s，%lld 次"
"%s: %s, from %s": "%s：%s，调用自 %s"
"Ranks %s take turns to hold the others up, for %s in all, with %s":
  "rank %1$s 轮流拖慢其他 rank，共 %2$s，原因是%3$s"
"Ranks %s hold the others up for %s with %s":
  "rank %1$s 拖慢其他 rank %2$s，原因是%3$s"
"Rank %s holds the others up for %s with %s":
  "rank %1$s 拖慢其他 rank %2$s，原因是%3$s"
"%s (%.0f %% of the time) go to %s": "有 %s（占总时间的 %.0f %%）用于%s"
"Steps in which a rank is idle leave the graph and run eagerly, which costs %s":
  "有 rank 空闲的迭代步脱离了图而逐个下发，多花了 %s"
"Let idle ranks replay a graph with a padded batch: every rank waits for the one that runs eagerly.":
  "请让空闲的 rank 用填充后的批次运行图：只要有一个 rank 逐个下发，所有 rank 都要等它。"
"The %s steps run eagerly, without a graph, which costs %s":
  "%s 迭代步没有使用图而是逐个下发，多花了 %s"
"Capture these steps too, in piecewise graphs.": "请用分段图把这些迭代步也捕获下来。"
"Batches above %lld leave the graph and run eagerly, which costs %s":
  "批大小超过 %lld 时脱离了图而逐个下发，多花了 %s"
"Capture graphs up to a batch of %lld (--cuda-graph-max-bs in SGLang, cudagraph_capture_sizes in vLLM).":
  "请把图捕获到批大小 %lld（SGLang 用 --cuda-graph-max-bs，vLLM 用 cudagraph_capture_sizes）。"
"%zu steps without a graph take a median of %s, and %zu with one %s.":
  "没有使用图的 %zu 步耗时中位数为 %s，使用图的 %zu 步为 %s。"
"It holds %s of the critical path (%.0f %%).": "它在关键路径上占 %s（%.0f %%）。"
"Rank %lld spends %s on it, and a typical rank %s.":
  "rank %lld 在这上面花了 %s，典型 rank 花了 %s。"
"Most of that is in %s.": "其中大部分在 %s。"
"The same kernels, with the same grids and shapes, are that much faster when nothing overlaps them. The stage %s loses most.":
  "网格和形状相同的同一批 kernel，在没有通信重叠时就能快这么多。损失最大的环节是 %s。"
"Its device waits for the host. Look at that machine's CPU load and core binding; a recording with Python stacks (with_stack=True) would name the code.":
  "它的设备在等待 Host。请检查该机器的 CPU 负载和绑核；带 Python 调用栈采集（with_stack=True）可以定位到代码。"
"%s A recording with Python stacks (with_stack=True) would name the function.":
  "%s带 Python 调用栈采集（with_stack=True）可以定位到函数。"
"a slow host, which starves its device": "Host 过慢，设备得不到任务"
"the new placement of experts": "新的专家放置"
"No record explains %s of the critical path (%.0f %%).":
  "关键路径上有 %s（%.0f %%）没有记录可以解释。"
"%zu wait(s) contradict the order of the records, and are left out.":
  "有 %zu 处等待与记录的先后顺序矛盾，已被略去。"
"Rank %s has more work: its inputs are %.1f times as large as its peers', and the others wait %s":
  "rank %s 的工作量更大：它的输入是其他 rank 的 %.1f 倍，其他 rank 为此等待 %s"
"Rank %s has more work: its kernels' grids are %.1f times as large as its peers', and the others wait %s":
  "rank %s 的工作量更大：它的 kernel 网格是其他 rank 的 %.1f 倍，其他 rank 为此等待 %s"
"That is only a part of its lag: all its work takes %s longer than a typical rank's.":
  "这只是它落后的一部分：它的全部工作比典型 rank 多耗时 %s。"
"Balance the tokens across ranks: pack or bucket sequences by length, and even out the batches.":
  "请在各 rank 间均衡 token：按长度对序列打包或分桶，并使各批次均匀。"
"Ranks %s on host %s are slow: they compute up to %.2f times as long as their peers, who wait %s":
  "主机 %2$s 上的 rank %1$s 偏慢：计算耗时最多是其他 rank 的 %3$.2f 倍，其他 rank 为此等待 %4$s"
"Rank %s is slow: equal work takes %.2f times as long as on its peers, who wait %s":
  "rank %s 偏慢：相同工作的耗时是其他 rank 的 %.2f 倍，其他 rank 为此等待 %s"
"Rank %s is slow: it computes %.2f times as long as its peers, who wait %s":
  "rank %s 偏慢：计算耗时是其他 rank 的 %.2f 倍，其他 rank 为此等待 %s"
"Check whether another process shares its device or CPU core, then the clock and the temperature.":
  "请先检查是否有其他进程与它共用设备或 CPU 核，再检查频率和温度。"
"%s It may also have more tokens: a recording with shapes (record_shapes=True) would tell.":
  "%s也可能是它的 token 更多：带形状采集（record_shapes=True）即可分辨。"
"By the recorded shapes, its experts get %.2f times the tokens of its peers'.":
  "按记录的形状，它的专家收到的 token 是其他 rank 的 %.2f 倍。"
"At its worst it computes %s longer than its peers.": "最严重时，它比其他 rank 多计算 %s。"
"Rank %s holds hot experts, and the others wait %s for them":
  "rank %s 上有热点专家，其他 rank 为此等待 %s"
"Move its busiest experts to other ranks, or replicate them: `moeflow experts` plans that from the recorded loads.":
  "请把它最忙的专家移到其他 rank，或为其增加副本：`moeflow experts` 可根据记录的负载给出方案。"
"Another cause hides part of it. Once that is gone, it costs %s.":
  "它有一部分被另一个原因掩盖；消除那个原因后，它的代价是 %s。"
"Hot experts rotate among ranks %s, and the layers wait %s for them":
  "热点专家在 rank %s 之间轮换，各层为此等待 %s"
"Rank %s holds hot experts in some layers, and the others wait %s for them":
  "rank %s 在部分层上有热点专家，其他 rank 为此等待 %s"
"Place or replicate the experts of each layer by their measured load (`moeflow experts`). Where the load moves from step to step, rebalance while running or strengthen the router's balancing.":
  "请按实测负载放置或复制每层的专家（`moeflow experts`）。如果负载逐步变化，请在运行中重新均衡，或加强路由的均衡约束。"
"The straggler rotates: work is uneven, a different rank of %s is slowest from step to step, and the others wait %s":
  "慢 rank 在轮换：工作量不均，每步最慢的是 rank %s 中不同的一个，其他 rank 为此等待 %s"
"Rank %s computes longer than its peers in some steps, and they wait %s":
  "rank %s 在部分迭代步中比其他 rank 计算得久，其他 rank 为此等待 %s"
"The usual reason is sequences of uneven length: balance the tokens across the ranks of each step.":
  "常见原因是序列长短不一：请在每一步的各 rank 间均衡 token。"
"A rank stands out from its peers %zu time(s), with %s of compute against their %s.":
  "某个 rank 明显慢于其他 rank 的情况有 %zu 次：它计算 %s，其他 rank 为 %s。"
"Pipeline stage %lld (ranks %s) computes %.2f times as long as the mean stage, and the others wait %s":
  "流水级 %lld（rank %s）的计算耗时是各级平均的 %.2f 倍，其他 rank 为此等待 %s"
"%s; only it runs %s": "%s；只有它运行 %s"
"It computes %s in a step, and the mean stage %s.": "它每步计算 %s，各级平均为 %s。"
"One step of that stage, above another stage.": "该流水级的一个迭代步，下方是另一个流水级。"
"At its worst it takes %s of %s.": "最严重处耗时 %s（该段共 %s）。"
"The wall time of the steps as captured, and replayed with all the changes.":
  "各迭代步采集时的墙钟时间，以及应用全部改动后回放的墙钟时间。"
"The changes, as they were asked for.": "所要求的改动。"
"As captured.": "采集时的值。"
"With the changes.": "改动后的值。"
"The difference; negative for a loss.": "两者之差；变慢时为负。"
"The rank on which the time passed.": "这段时间所在的 rank。"
"The time. The rows add up to the wall time of the steps.": "时间。各行之和等于各 step 的墙钟时间。"
"Its share of that wall time, from 0 to 1.": "它占该墙钟时间的比例，0 到 1。"
"The cause in plain words, in the run's language.": "用本次运行的语言说明的原因。"
"The time ledger with the changes: what would limit the job next.":
  "改动后的时间账目：接下来限制作业的是什么。"
"A step takes %s, and would take %s (%+.1f %%), as the mean of %lld.":
  "每步耗时 %s，改动后为 %s（%+.1f %%），取 %lld 步的平均值。"
"The capture takes %s, and would take %s (%+.1f %%).":
  "整段采集耗时 %s，改动后为 %s（%+.1f %%）。"
"What would limit it next:": "接下来的限制因素："
"  %4.1f %%  %s, on rank %lld": "  %4.1f %%  %s，在 rank %lld 上"
"%s records no run (%s), and is not judged as one.":
  "%s 记录的不是一次运行（%s），因此不按运行来诊断。"
"(none)": "（无）"
"No device work was recognised, so no cause was looked for. The categories are: %s":
  "没有识别出设备上的工作，因此未查找原因。文件中的类别有：%s"
"No span of %s is a kernel, a copy or a collective.":
  "%s 中没有任何区间是 kernel、拷贝或集合通信。"
"Record the device's activity too. If one of these categories holds the kernels, rename it to \"kernel\".":
  "请同时采集设备上的活动。如果其中某个类别就是 kernel，请把它改名为 \"kernel\"。"
"The tables still sum its spans by name. For diagnoses, give a profile with --profile.":
  "各表格仍按名称汇总了它的区间。如需诊断，请用 --profile 指定配置。"
"The cause's id, such as data_loading or compute.":
  "原因的标识，如 data_loading 或 compute。"
"The function, call or stage.": "函数、调用或环节。"
"Each moment of the critical path, booked once to its cause, largest first.":
  "关键路径上的每一刻，各记到一个原因下，按耗时从大到小排列。"
"The wall time of a replay with a cause halved or gone, largest gain first.":
  "某个原因减半或消除后回放的墙钟时间，按收益从大到小排列。"
"The rank that is changed; empty for all.": "被改动的 rank；为空表示全部。"
"The change in plain words, in the run's language.": "用本次运行的语言说明的改动。"
"The steps that the times cover; empty when there are none.":
  "这些时间涵盖的步数；没有迭代步时为空。"
"The wall time as captured.": "采集时的墙钟时间。"
"The wall time with the cause halved.": "该原因减半后的墙钟时间。"
"The wall time without the cause.": "消除该原因后的墙钟时间。"
"The what-if command that repeats the replay without it.": "重做这次回放的 what-if 命令。"
"garbage collection": "垃圾回收"
"Call gc.freeze() after start-up, or turn the collector off and call gc.collect() on all ranks in the same step.":
  "请在启动后调用 gc.freeze()；或关闭自动回收，让所有 rank 在同一步调用 gc.collect()。"
"waiting for requests": "等待请求"
"The server had nothing to do. Profile it under load.": "服务当时无事可做。请在有负载时采集。"
"compilation": "编译"
"Warm up every shape before measuring, keep shapes fixed or mark them dynamic, and keep the compile cache. On Ascend, set torch.npu.set_compile_mode(jit_compile=False).":
  "请在测量前预热每种形状，固定形状或将其标记为动态，并保留编译缓存。在昇腾上请设置 torch.npu.set_compile_mode(jit_compile=False)。"
"data loading": "数据加载"
"Give the DataLoader more workers (num_workers, prefetch_factor, persistent_workers), pin its memory, and move decoding and tokenizing out of the step.":
  "请给 DataLoader 增加工作进程（num_workers、prefetch_factor、persistent_workers），使用锁页内存，并把解码和分词移出迭代步。"
"device memory allocation": "设备内存分配"
"The caching allocator goes back to the driver in steady state. Set expandable_segments:True in PYTORCH_CUDA_ALLOC_CONF (PYTORCH_NPU_ALLOC_CONF on Ascend), drop calls of empty_cache(), or use less memory.":
  "缓存分配器在稳定运行时仍在向驱动申请内存。请在 PYTORCH_CUDA_ALLOC_CONF（昇腾为 PYTORCH_NPU_ALLOC_CONF）中设置 expandable_segments:True，去掉 empty_cache() 调用，或减少内存用量。"
"reading values back from the device (device-to-host syncs)":
  "从设备回读数值（设备到 Host 的同步）"
"While it waits, the host cannot launch ahead. Keep the value on the device, or read many at once and later.":
  "等待期间 Host 无法提前下发。请把数值留在设备上，或推迟并合并读取。"
"copies that block the host": "阻塞 Host 的拷贝"
"Pin the host's memory, pass non_blocking=True, and copy a step ahead on a stream of its own.":
  "请使用锁页内存，传入 non_blocking=True，并在单独的流上提前一步拷贝。"
"launching kernels one by one (eager mode, without a graph)":
  "逐个下发 kernel（eager 模式，未使用图）"
"Capture these kernels in a graph, or fuse them. Recording stacks and shapes slows each launch, so check the gain without them.":
  "请把这些 kernel 捕获成图，或将其融合。记录调用栈和形状会拖慢每次下发，请关闭后再确认收益。"
"host code": "Host 代码"
"Make that code faster, run it less often, or move it to another thread or process, so that the next step need not wait for it.":
  "请加快这段代码、减少其执行次数，或把它移到其他线程或进程，使下一步不必等它。"
"kernels that run slower while communication overlaps them": "与通信重叠时变慢的 kernel"
"Give the communication fewer SMs (NCCL_MAX_CTAS, or DeepEP's num_sms), or overlap it with kernels that do not fill the device.":
  "请减少通信占用的 SM（NCCL_MAX_CTAS，或 DeepEP 的 num_sms），或让它与占不满设备的 kernel 重叠。"
"operators that run on the AI CPU": "在 AI CPU 上运行的算子"
"Use a data type or an operator that the AI Core supports; int64 and float64 inputs are the usual reason.":
  "请改用 AI Core 支持的数据类型或算子；常见原因是输入为 int64 或 float64。"
"time that no record explains": "没有记录可以解释的时间"
"Record the host too, with Python stacks (with_stack=True), which shows what runs then.":
  "请同时采集 Host 并带上 Python 调用栈（with_stack=True），即可看到当时在运行什么。"
"transfer between ranks": "rank 之间的传输"
"returning from a wait for the device": "从等待设备中返回"
"the framework between operators": "算子之间的框架开销"
"the gaps between queued kernels": "已排队 kernel 之间的间隙"
"device work that the trace lacks": "trace 中缺失的设备任务"
"the profiler's own work": "profiler 自身的工作"
"elementwise kernels that could be one": "可以融合的逐元素 kernel"
"a kernel far slower than its like": "远慢于同类的 kernel"
"the latency of many small collectives": "大量小集合通信的时延"
"AI Cores that run below their clock": "低于额定频率运行的 AI Core"
"a message size at which a collective is slow": "使集合通信变慢的消息大小"
"The longest of these exchanges goes on for %s after the last captured rank has arrived.":
  "这些交换中最长的一次，在已采集的 rank 全部到达之后还持续了 %s。"
"the waiting for other ranks": "对其他 rank 的等待"
"%s, twice": "%s，2 次"
"No record explains %s (%.0f %%) of the critical path":
  "关键路径上有 %s（%.0f %%）没有记录可以解释"
"The device is idle then, and neither a launch nor another rank says why.":
  "当时设备空闲，而下发记录和其他 rank 都无法说明原因。"
"%s on rank %s": "%1$s（rank %2$s）"
"Replayed without %s, the capture takes %s in place of %s, or %.0f %% less.":
  "去掉“%1$s”后回放，整段采集的耗时从 %3$s 降到 %2$s，减少 %4$.0f %%。"
"It computes %s in all, and a typical peer %s.": "它共计算 %s，典型 rank 为 %s。"
"Its expert matmuls take %.2f times as long as its peers', and the kernels that do not depend on the routing %.2f times.":
  "它的专家矩阵乘耗时是其他 rank 的 %.2f 倍，与路由无关的 kernel 是 %.2f 倍。"
"the hot experts of rank %s": "热点专家（rank %s）"
"the lag of rank %s behind its peers": "相对其他 rank 的落后（rank %s）"
"the uneven load of the experts": "专家负载的不均"
"the lag of each step's slowest ranks": "每步最慢 rank 的落后"
"Equal work takes longer now and then on rank(s) %s, and the others wait %s":
  "rank %s 上相同的工作时而变慢，其他 rank 为此等待 %s"
"If a second capture shows it too, look for other processes on these devices or cores, and for throttling.":
  "如果再次采集仍是如此，请检查这些设备或 CPU 核上的其他进程，以及是否降频。"
"the imbalance of the pipeline's stages": "流水级之间的不均衡"
"%s: %s": "%s：%s"
"waiting for ranks that the records do not show (estimated)":
  "等待记录中未显示的 rank（估计值）"
"%zu wait(s) contradict the order of the records, so the ranks are not fully checked":
  "有 %zu 次等待与记录的顺序矛盾，因此未能完整检查各 rank"
"Calls may be matched wrongly: see rank_matches.csv. Check that the profiles are of one run, and that all ranks call their groups in one order.":
  "调用可能匹配有误，见 rank_matches.csv。请确认这些 profile 来自同一次运行，且所有 rank 以相同顺序调用各通信组。"
"%s (%zu of %zu)":
  "%s（%zu 个，共 %zu 个）"
"Uneven expert load costs %s (%.0f %% of the time), but no rank stands out":
  "专家负载不均造成 %s 的损失（占时间的 %.0f %%），但没有哪个 rank 特别突出"
"More tokens in a step, or more experts on each rank, even the load out.":
  "增加每个 step 的 token 数或每个 rank 上的专家数，可使负载更均匀。"
"The kernels of %lld of %lld graph launches (%s) are not recorded":
  "有 %lld 次（共 %lld 次）图下发（%s）的 kernel 没有记录"
"The device only looks idle while they run.":
  "它们运行时，设备只是看起来空闲。"
"%s (%s)": "%s（%s）"
