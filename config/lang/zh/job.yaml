# The analyzer job.
"The profilers started at different times: rank %lld waits %s for rank %lld in its first exchange":
  "各 rank 的采集起点不同：rank %1$lld 在第一次交换中等待 rank %3$lld 达 %2$s"
"The late rank was not yet recording, and later exchanges show no such wait. It says nothing about the job.":
  "晚到的 rank 当时尚未开始记录，之后的交换也没有这样的等待。这与作业本身无关。"
"Put a barrier after the start of the profiler, or leave the first step out with --steps.":
  "请在启动 profiler 之后加一次 barrier，或用 --steps 去掉第一个迭代步。"
"The kernels of rank(s) %s cover only a part of the capture":
  "rank %s 的 kernel 只覆盖了采集时间的一部分"
"Those of rank %lld span %s, and its peers' %s. What it did in the rest is not known, and is not held against any rank.":
  "rank %lld 的 kernel 跨度为 %s，其他 rank 为 %s。它在其余时间做了什么无从得知，也不据此判定任何 rank。"
"Check that its files were exported and copied whole, and that the profiler's buffer did not fill up.":
  "请检查它的文件是否完整导出和复制，以及 profiler 的缓冲区是否已写满。"
"exchanges.csv lists the %zu of %zu exchanges with the longest waits; --set job.max_exchanges=0 lists all.":
  "exchanges.csv 只列出 %2$zu 次交换中等待最长的 %1$zu 次；用 --set job.max_exchanges=0 可列出全部。"
"The Longest Waits In Exchanges":
  "等待最长的交换"
"%s is taken for communication, by its behaviour":
  "根据其行为，%s 被视为通信"
"No pattern knows its name, but it ends at once on all ranks, whenever they enter it. Tables of single devices still count it as compute.":
  "没有模式匹配它的名称，但无论各 rank 何时进入，它都在所有 rank 上同时结束。单个设备的表仍把它计为计算。"
"Name it as communication in a profile, and give that to --profile.":
  "请在 profile 中把它标为通信，并通过 --profile 指定。"
"%s gives no usable times of kernels, steps or communication.":
  "%s 没有可用的 kernel、迭代步或通信时间。"
"Rank(s) %s are not compared with the others":
  "rank %s 未参与比较"
"Export or copy their profiles again.":
  "请重新导出或复制它们的 profile。"
"%s is of a server's frontend, which runs no model.":
  "%s 来自服务前端，其中不运行模型。"
"%s records the capture of graphs, which happens once.":
  "%s 记录的是图捕获过程，只发生一次。"
"%zu trace(s) show no run of the job, and count as no rank":
  "%zu 个 trace 不是作业的运行过程，不计为 rank"
"To analyze such a trace, give it alone.":
  "如需分析这类 trace，请单独指定它。"
"Each step across the ranks that recorded it.":
  "每个迭代步在记录了它的各 rank 上的情况。"
"The ranks that have it.":
  "含有该迭代步的 rank。"
"Its length, until the next step starts.":
  "其长度，计到下一个迭代步开始。"
"The least on any rank.":
  "各 rank 中的最小值。"
"What each source recorded of each rank, and whether that counts.":
  "每个来源记录了哪些 rank，以及是否采用。"
"The source, as numbered in sources.":
  "来源，编号同 sources。"
"profile, path or numbered.":
  "profile、path 或 numbered。"
"The profiling cycle, from 0.":
  "采集周期，从 0 起。"
"used, duplicate, or summary for a cluster's row.":
  "used、duplicate，或 summary（集群表中的行）。"
"Workers":
  "工作进程"
"Clock Offsets":
  "时钟偏移"
"The ranks of the job: who each is, and how that is known.":
  "作业的各个 rank：各自是谁，以及依据。"
"profile, path, or numbered when nothing names the rank.":
  "profile、path；没有任何依据时为 numbered。"
"Its pipeline stage; empty when stages are unknown.":
  "其流水级；未知时为空。"
"Its place among the data-parallel ranks.":
  "它在数据并行 rank 中的位置。"
"The least number of ranks that the job has.":
  "作业至少有多少个 rank。"
"Its profiling cycles.":
  "其采集周期数。"
"Its steps.":
  "其迭代步数。"
"Its collectives, sends, receives and fused kernels.":
  "其集合通信、发送、接收和融合 kernel 的次数。"
"Those that were found on another rank too.":
  "其中在其他 rank 上也找到的次数。"
"The source of its first cycle.":
  "其第一个采集周期的来源。"
"gpu, npu or cpu.":
  "gpu、npu 或 cpu。"
"The model, where the profile gives it.":
  "型号（如 profile 中有记录）。"
"The number of ranks that the profile states.":
  "profile 中声明的 rank 数。"
"The workers that do the same work share it.":
  "做相同工作的 rank 取值相同。"
"Its first capture, as a row of job:captures.":
  "其第一次采集，即 job:captures 的行号。"
"Each rank's clock against that of the lowest rank that it can be compared with.":
  "每个 rank 的时钟相对于可与之比较的最小 rank 的偏移。"
"The rank whose clock counts.":
  "作为时钟基准的 rank。"
"The scatter of the ends that the offset was taken from.":
  "求偏移所用结束时刻的离散度。"
"reference; same_clock; or exchanges, whose ends gave the offset.":
  "reference、same_clock，或 exchanges（由交换的结束时刻求得）。"
"The exchanges that tie it to another rank.":
  "把它与另一个 rank 关联起来的交换次数。"
"The source whose times it holds for.":
  "该偏移适用的来源。"
"The collectives, transfers and fused kernels in which two or more ranks met.":
  "两个或更多 rank 共同参与的集合通信、传输和融合 kernel。"
"The step, as its lowest rank counts.":
  "迭代步，按其中最小的 rank 计。"
"collective, p2p, fused, or inferred from a kernel's behaviour.":
  "collective、p2p、fused，或 inferred（由 kernel 的行为推断）。"
"The operator or kernel.":
  "算子或 kernel。"
"The communication group, where the profile names one.":
  "通信域（如 profile 中有记录）。"
"The most that a member moves, where that is recorded.":
  "单个成员传输量的最大值（如有记录）。"
"The captured ranks in it.":
  "参与其中且已采集的 rank 数。"
"Which.":
  "具体的 rank。"
"The rank with the shortest call, which arrived last.":
  "调用最短、即最后到达的 rank。"
"The shortest call.":
  "最短的调用。"
"The longest call less the shortest.":
  "最长的调用减去最短的调用。"
"The earliest start, on the reference's clock.":
  "最早的开始时刻，按基准时钟。"
"The latest start.":
  "最晚的开始时刻。"
"The start of last_rank's call, on its own clock.":
  "last_rank 的调用的开始时刻，按其自身时钟。"
"The end of that call.":
  "该调用的结束时刻。"
"1 when ranks waited for one whose profiler started later.":
  "各 rank 在等待较晚启动 profiler 的 rank 时为 1。"
"reference, names, timing, steps, clock, order, ends or refused.":
  "reference、names、timing、steps、clock、order、ends 或 refused。"
