# The analyzer ranks.
"%lld (%s, device %lld)":
  "%lld（%s，设备 %lld）"
"%lld (device %lld)":
  "%lld（设备 %lld）"
"It arrived last at %lld of %lld exchanges. The others' waits for it add up to %s, and its own to %s.":
  "在 %2$lld 次交换中，它有 %1$lld 次最后到达。其他 rank 等它的时间合计 %3$s，它自己的等待合计 %4$s。"
"It spends %s of a step outside communication, and its peers %s.":
  "它每个迭代步有 %s 不在通信，其他 rank 为 %s。"
"Its own time in a step is %s against its peers' %s: computing %s against %s, free %s against %s.":
  "它每个迭代步的自身耗时为 %s，其他 rank 为 %s：计算 %s 对 %s，空闲 %s 对 %s。"
"It is slow in %zu of %zu steps.":
  "在 %2$zu 个迭代步中，它有 %1$zu 个偏慢。"
"Its device waits for the host. Look at that machine's CPU load, core binding, data loading and garbage collection.":
  "它的设备在等待 Host。请检查该机器的 CPU 负载、绑核、数据加载和垃圾回收。"
"Its kernels take longer. Check the device's clock, temperature and other tenants, then whether it gets more tokens or longer sequences.":
  "它的 kernel 耗时更长。请检查设备的频率、温度和其他占用者，再看它是否分到了更多 token 或更长的序列。"
"Only communication was recorded. Capture the kernels too, or add step_trace_time.csv, to tell compute from host.":
  "只记录了通信。请同时采集 kernel，或加入 step_trace_time.csv，以区分计算与 Host。"
"starved by the host":
  "Host 下发不及"
"slow compute":
  "计算慢"
"cause unknown":
  "原因未知"
"Ranks %s on host %s hold the others up by up to %s per step (%.0f %%): %s":
  "主机 %2$s 上的 rank %1$s 每个迭代步最多拖慢其他 rank %3$s（%4$.0f %%）：%5$s"
"Rank %s holds the others up by %s per step (%.0f %%): %s":
  "rank %s 每个迭代步拖慢其他 rank %s（%.0f %%）：%s"
"%zu slow ranks share the host, which points at the machine. The slowest is rank %s.":
  "%zu 个慢 rank 位于同一主机，问题可能在这台机器。最慢的是 rank %s。"
"Pipeline stages are unknown, so all ranks were compared. In a pipeline, this may be a stage with more work.":
  "流水级未知，因此比较了所有 rank。若作业使用流水线，这也可能是一个工作量更大的流水级。"
"No rank is slow throughout, but %zu rank(s) are in single steps":
  "没有 rank 始终偏慢，但有 %zu 个 rank 在个别迭代步中偏慢"
"The rows with slow = 1 give the steps and the causes.":
  "slow = 1 的行给出了这些迭代步及原因。"
"If this recurs, look for garbage collection, logging and uneven batches.":
  "若反复出现，请排查垃圾回收、日志输出和不均匀的 batch。"
"Rank %lld (culprit)":
  "rank %lld（根因）"
"Rank %lld (typical peer)":
  "rank %lld（典型 rank）"
"Stream %s":
  "流 %s"
"Rank %s holds hot experts, and the others wait %s for them (%.0f %% of the time)":
  "rank %s 上有热点专家，其他 rank 为此等待 %s（占时间的 %.0f %%）"
"Its expert matmuls take %s in a step against its peers' %s, and the kernels that do not depend on the routing %s against %s.":
  "它的专家矩阵乘每个迭代步耗时 %s，其他 rank 为 %s；与路由无关的 kernel 为 %s 对 %s。"
"Move its busiest experts to other ranks, or replicate them (EPLB).":
  "把它最忙的专家移到其他 rank，或复制这些专家（EPLB）。"
"%zu device(s) name no rank, and were numbered":
  "%zu 个设备未标明 rank，已为其编号"
"The numbers follow the path, the host and the device id. They may differ from the ranks of the job.":
  "编号依据路径、主机和 Device id，可能与作业中的 rank 不同。"
"Keep profiler_info_<rank>.json with each profile.":
  "请让每份 profile 保留 profiler_info_<rank>.json。"
"Duplicate rank %lld: %s is left out of the comparison of ranks":
  "rank %lld 重复：%s 未参与 rank 间的比较"
"Duplicate rank(s) %s: %zu sources are left out of the comparison of ranks":
  "rank %s 重复：%zu 个输入未参与 rank 间的比较"
"Rank %lld is taken from %s, and not from %s.":
  "rank %lld 取自 %s，未采用 %s。"
"Its step lasts %s, and its peers' %s. The ranks of one job keep one pace, so check that they come from the same run.":
  "它的迭代步耗时 %s，其他 rank 为 %s。同一作业的各 rank 步调应当一致，请确认它们来自同一次运行。"
"The input may hold several runs, and no exchange shows that this rank ran with its peers.":
  "输入可能包含多次运行，且没有任何通信表明该 rank 与其他 rank 属于同一次运行。"
"Give one capture of one job at a time.":
  "请每次只给出一个作业的一次采集。"
"Missing ranks: %s":
  "缺少 rank：%s"
"The input has %zu ranks of a job of at least %lld. A slow rank among the others shows only as long communication on these.":
  "输入含 %zu 个 rank，而作业至少有 %lld 个。其余 rank 中若有慢 rank，在这些 rank 上只表现为通信时间长。"
"Add the profiles of the other ranks.":
  "请加入其余 rank 的 profile。"
"The time of the expert matmuls across ranks, in each MoE layer of each step.":
  "每个迭代步的每个 MoE 层中，各 rank 的专家矩阵乘耗时。"
"The step.":
  "迭代步编号。"
"The layer within the step, from 0.":
  "迭代步内的层号，从 0 开始。"
"max_us less mean_us: what an even load would save.":
  "max_us 减 mean_us：负载均匀时可节省的时间。"
"The rank that arrived last at the exchange after the experts.":
  "专家之后的那次交换中最后到达的 rank。"
"The rank whose experts took longest.":
  "专家耗时最长的 rank。"
"The experts' time, as the mean over the ranks.":
  "专家耗时，取各 rank 的平均值。"
"The experts' time on the busiest rank.":
  "最忙的 rank 上的专家耗时。"
"What a rank waited in that exchange, as the mean.":
  "每个 rank 在那次交换中的平均等待。"
"1 when a rank's experts stand out from the others'.":
  "某个 rank 的专家耗时明显高于其他 rank 时为 1。"
"The ranks that share the experts.":
  "共享这些专家的 rank。"
"The time that each MoE layer loses to uneven expert load, over all steps.":
  "每个 MoE 层因专家负载不均而损失的时间，所有迭代步合计。"
"The busiest rank's expert time less the mean, summed.":
  "最忙的 rank 的专家耗时减去平均值，再求和。"
"The rank that most often arrived last after the experts.":
  "专家之后最常最后到达的 rank。"
"How often it did.":
  "它最后到达的次数。"
"The passes through the layer that were compared.":
  "参与比较的该层执行次数。"
"Those in which a rank's experts stood out.":
  "其中某个 rank 的专家耗时明显偏长的次数。"
"fixed or rotating; once or none with fewer than two imbalanced passes.":
  "fixed（固定）或 rotating（轮换）；不均衡的执行少于两次时为 once 或 none。"
"The experts' time in one pass, as the mean over the ranks.":
  "一次执行中的专家耗时，取各 rank 的平均值。"
"The links that lose most time against links of the same transport and packet size.":
  "与传输方式和包大小相同的链路相比，损失时间最多的链路。"
"The global rank that reported the transfers.":
  "上报这些传输的全局 rank。"
"The global rank at the other end; empty when unknown.":
  "另一端的全局 rank；未知时为空。"
"HCCS, PCIE, SIO or RDMA.":
  "HCCS、PCIE、SIO 或 RDMA。"
"1 when the link stands out and the time lost matters.":
  "链路明显偏慢且损失的时间不可忽略时为 1。"
"Its transit time less that of a usual link for the same transfers.":
  "它的传输时间减去一般链路完成同样传输的时间。"
"Its bytes over its transit time.":
  "它的字节数除以传输时间。"
"The same for the median of the links like it.":
  "同类链路中位数的同一指标。"
"What it moved in the transfers that were compared.":
  "它在参与比较的传输中搬运的数据量。"
"The mean size of a packet.":
  "包的平均大小。"
"The links that it was compared with.":
  "与它比较的链路数。"
"A communication group that uses it.":
  "使用它的一个通信组。"
"The other end, as numbered within that group.":
  "另一端在该组内的编号。"
"How each rank's exchanges were lined up with those of a reference rank.":
  "每个 rank 的交换如何与参照 rank 的交换对齐。"
"The communication group, or the kernels that name none.":
  "通信组，或未标明通信组的 kernel。"
"The rank that it was lined up with.":
  "与之对齐的 rank。"
"Its operators or fused kernels on the channel.":
  "它在该通道上的算子或融合 kernel 数。"
"How many exchanges later its capture starts.":
  "它的采集晚开始了多少次交换。"
"Its clock less the reference's.":
  "它的时钟减去参照 rank 的时钟。"
"The exchanges of rank(s) %s could not be matched with their peers'":
  "rank %s 的交换无法与其他 rank 匹配"
"Either several shifts fit alike, which is ambiguous, or none fits. These exchanges are left out of the waits and the layers; own time is still compared.":
  "要么多个偏移同样吻合，存在歧义，要么都不吻合。这些交换不计入等待和各层的分析；自身耗时仍参与比较。"
"Capture the same steps on every rank, and mark them with the profiler's step().":
  "请在每个 rank 上采集相同的迭代步，并用 profiler 的迭代步() 标记。"
"Each rank's own time against its peers', as means over the steps that they share.":
  "每个 rank 的自身耗时与其他 rank 的对比，取共有迭代步的平均值。"
"Its pipeline stage; 0 when stages are unknown.":
  "所在的流水级；流水级未知时为 0。"
"Computing plus Free in a step, without fused communication.":
  "一个迭代步中的 Computing 加 Free，不含融合通信。"
"own_us less the median of the other ranks of the stage.":
  "own_us 减去同一流水级其他 rank 的中位数。"
"The excess that matters: a share of the step time.":
  "不可忽略的超出量：迭代步时间的一定比例。"
"1 when the excess is above the threshold.":
  "超出量高于阈值时为 1。"
"compute, host, or unknown when only communication was recorded.":
  "compute 或 host；只记录了通信时为 unknown。"
"The steps that were compared.":
  "参与比较的迭代步数。"
"Those in which it was slow.":
  "其中它偏慢的迭代步数。"
"Its Computing less the median of the others.":
  "它的 Computing 减去其他 rank 的中位数。"
"The same for Free.":
  "Free 的同一差值。"
"The same for expert matmuls, which are in Computing.":
  "专家矩阵乘的同一差值，它包含在 Computing 中。"
"The machine.":
  "所在机器。"
"The device's id on that machine.":
  "设备在该机器上的 id。"
"What was compared: steps, matched exchanges, or shares of captures that differ in length.":
  "比较的依据：迭代步、匹配上的交换，或长度不同的采集中的占比。"
"Each rank's own time against its peers', step by step.":
  "每个 rank 的自身耗时与其他 rank 的逐迭代步对比。"
"One rank alone cannot be compared":
  "只有一个 rank，无法比较"
"No rank has a peer whose step times it could be compared with":
  "没有哪个 rank 能找到可比较迭代步时间的其他 rank"
"A rank is slow or fast only against others that do the same work.":
  "rank 的快慢只能相对于做同样工作的其他 rank 而言。"
"Give the profiles of all ranks, or the folder that holds them.":
  "请给出所有 rank 的 profile，或包含它们的文件夹。"
"Give the timelines or step tables of two ranks of one pipeline stage.":
  "请给出同一流水级中两个 rank 的时间线或迭代步表。"
"None of the %zu ranks compared holds the others up by %g %% of a step.":
  "在比较的 %zu 个 rank 中，没有哪个使其他 rank 多等一个迭代步的 %g %%。"
"Computing":
  "计算"
"Expert matmuls":
  "专家矩阵乘"
"Outside communication":
  "通信之外"
"Free":
  "空闲"
"Waiting and transfer":
  "等待与传输"
"Rank %lld":
  "rank %lld"
"One Step On Each Rank, Slowest First":
  "各 rank 的单步耗时（慢者在前）"
"The slow rank waits least, or computes longest.":
  "慢 rank 等待最少，或计算最久。"
"%s No rank is slow by this measure, but the findings decide: own time misses ranks that take turns, slow links and stages, and waits that look idle.":
  "%s按此口径没有慢 rank，但应以诊断结论为准：自身耗时看不出轮流变慢的 rank、慢链路、过长的流水级，以及看似空闲的等待。"
"The slow rank waits least, or computes longest. The 16 slowest are shown, and a sample of the rest.":
  "慢 rank 等待最少，或计算最久。图中是最慢的 16 个及其余 rank 的抽样。"
"All ranks finish a step together, so a slow one shows in its own time: the time in which it neither waits nor transfers.":
  "所有 rank 同时结束一个迭代步，所以慢 rank 体现在自身耗时上，即既不等待也不传输的时间。"
"Peers are the ranks of one pipeline stage.":
  "只在同一流水级的 rank 之间比较。"
"Pipeline stages are unknown, so all ranks are peers.":
  "流水级未知，因此在所有 rank 之间比较。"
"Slow Ranks":
  "慢 rank"
"Who Waits For Whom":
  "谁在等谁"
"Pipeline Stages":
  "流水级"
"Expert Load By Layer":
  "各层的专家负载"
"Every rank waits for the busiest one in every layer. The culprit of a layer is fixed when one rank is hot in nearly all of its imbalanced passes.":
  "在每一层，所有 rank 都要等待最忙的那个。若某个 rank 在一层几乎所有不均衡的执行中都是热点，该层的根因 rank 就是固定的。"
"Expert Load By Layer And Step":
  "各层各迭代步的专家负载"
"Fast And Slow Lists":
  "快慢名单"
"Distance From Peers":
  "与其他 rank 的差距"
"Slow Ranks By Step":
  "各迭代步的慢 rank"
"Step Times Of The Cluster":
  "集群的迭代步时间"
"How The Ranks Were Lined Up":
  "各 rank 的对齐方式"
"Links Against Their Peers":
  "链路与同类链路的对比"
"Slow And Fast Ranks":
  "慢 rank 与快 rank"
"%lld within group %s":
  "%lld（通信组 %s 内的编号）"
"The other direction is slow too.":
  "反方向也偏慢。"
"%zu more link(s) of rank %lld are slow, which points at its port or adapter.":
  "rank %2$lld 另有 %1$zu 条链路偏慢，问题可能在它的端口或网卡。"
"The %s link from rank %s to rank %s is %.1f times slower than its peers":
  "从 rank %2$s 到 rank %3$s 的 %1$s 链路耗时是同类链路的 %4$.1f 倍"
"It moves %.2f GB/s, and %zu link(s) of the same transport and like packet size %.2f GB/s. That adds %s of transit time.":
  "它的带宽为 %.2f GB/s，而传输方式相同、包大小相近的 %zu 条链路为 %.2f GB/s。传输时间因此增加 %s。"
"Check both ports for errors, retransmissions and pause frames, then the cable and the switch between them.":
  "请检查两端端口的误码、重传和 pause 帧，再检查其间的线缆和交换机。"
"Check the link's lane count, speed and error counters, and run a bandwidth test on this pair of devices.":
  "请检查链路的 lane 数、速率和错误计数，并对这两个设备做带宽测试。"
"Which ranks are fast or slow, and each rank's distance from the mean of its peers.":
  "哪些 rank 快、哪些慢，以及每个 rank 与平均值的差距。"
"Its pipeline stage.":
  "所在的流水级。"
"The device's id on its host.":
  "设备在其主机上的 id。"
"slow, fast or normal.":
  "slow、fast 或 normal。"
"The steps that the means are of.":
  "求平均所用的迭代步数。"
"The mean of Computing, without fused communication.":
  "Computing 的平均值，不含融合通信。"
"Its sample deviation over the steps.":
  "它在各迭代步间的样本标准差。"
"Its distance from the mean of the stage.":
  "它与该流水级平均值的差距。"
"That distance in standard deviations of the stage.":
  "该差距相当于该流水级的多少个标准差。"
"slow for more computing, fast for less.":
  "计算更多为 slow，更少为 fast。"
"The mean of Communication, with fused communication.":
  "Communication 的平均值，含融合通信。"
"slow for less communication, since it waits least; fast for more.":
  "通信更少为 slow，因为它等待最少；更多为 fast。"
"The fast and slow lists, and the figures that decide them.":
  "快慢名单，以及决定名单的数字。"
"What the row tells.":
  "该行的内容。"
"Ranks, or a figure.":
  "rank 或数字。"
"normal or abnormal.":
  "normal 或 abnormal。"
"%s, ranks %s":
  "%s，rank %s"
"Mean of computing (us)":
  "计算的平均值（us）"
"Mean of communication (us)":
  "通信的平均值（us）"
"Standard deviation of computing (us)":
  "计算的标准差（us）"
"Standard deviation of communication (us)":
  "通信的标准差（us）"
"Least difference that matters (us)":
  "不可忽略的最小差异（us）"
"none":
  "无"
"Imbalance":
  "不均衡"
"slight":
  "轻微"
"yes":
  "是"
"no":
  "否"
"Slow by computing":
  "按计算偏慢"
"Fast by computing":
  "按计算偏快"
"Slow by communication":
  "按通信偏慢"
"Fast by communication":
  "按通信偏快"
"Slow ranks":
  "慢 rank"
"Fast ranks":
  "快 rank"
"Speed threshold (standard deviations)":
  "速度阈值（标准差倍数）"
"Slow ranks: %s. Fast ranks: %s.":
  "慢 rank：%s。快 rank：%s。"
"unknown: no rank has a peer to be compared with":
  "未知：没有可相互比较的 rank"
"The step times of every rank, and their maximum over each pipeline stage.":
  "每个 rank 的迭代步时间，及其在每个流水级内的最大值。"
"rank or stage.":
  "rank 或流水级。"
"The rank, or the ranks of the stage.":
  "该 rank，或该流水级的各 rank。"
"The ranks of each pipeline stage, and the median of their times in one step.":
  "每个流水级的 rank，及其一个迭代步中各项时间的中位数。"
"The stage; 0 when stages are unknown.":
  "流水级编号；流水级未知时为 0。"
"Its ranks.":
  "它包含的 rank。"
"Time in compute kernels.":
  "计算 kernel 的耗时。"
"Time neither waiting nor transferring.":
  "既不等待也不传输的时间。"
"The length of a step.":
  "一个迭代步的长度。"
"Waits in sends and receives, in all steps.":
  "所有迭代步中在发送和接收里的等待。"
"Pipeline stage %lld (ranks %s) works %s longer per step than stage %lld":
  "流水级 %1$lld（rank %2$s）每个迭代步比流水级 %4$lld 多工作 %3$s"
"It works %s against %s; the difference is %.1f %% of a step.":
  "它工作 %s，对方为 %s；差异占一个迭代步的 %.1f %%。"
"A rank of stage %lld waited %s in sends and receives.":
  "流水级 %lld 的一个 rank 在发送和接收中等待了 %s。"
"Move layers from this stage to the lighter ones. The first and the last stage also carry the embedding and the loss.":
  "请把一些层从该流水级移到较轻的流水级。首尾两个流水级还承担 embedding 和 loss。"
"What each rank waited in the exchanges that it shares with others, and made them wait.":
  "每个 rank 在与其他 rank 共有的交换中等待的时间，以及让它们等待的时间。"
"collective, which includes fused kernels, or p2p.":
  "collective（含融合 kernel）或 p2p。"
"Its exchanges that were found on another rank too.":
  "它的交换中，在其他 rank 上也找到的次数。"
"Those at which it arrived last.":
  "其中它最后到达的次数。"
"Its durations less the shortest of each exchange.":
  "它的各次耗时减去每次交换的最短耗时。"
"What all others waited when it was last.":
  "它最后到达时，其他所有 rank 的等待之和。"
"The fused kernels among matched_ops.":
  "matched_ops 中的融合 kernel 数。"
"The part of waited_us inside fused kernels.":
  "waited_us 中位于融合 kernel 内的部分。"
"Communication while nothing computes.":
  "没有计算在进行时的通信。"
"Communication while a kernel computes.":
  "有 kernel 在计算时的通信。"
"The rank's place among the data-parallel ranks.":
  "该 rank 在数据并行 rank 中的序号。"
"Its place among the tensor-parallel ranks.":
  "它在张量并行 rank 中的序号。"
"None of the %zu ranks compared holds the others up by %g %% of a step. The job's other %lld are not checked.":
  "参与比较的 %zu 个 rank 中，没有哪个让其他 rank 多等 %g %% 的迭代步时间。作业的其余 %lld 个 rank 未检查。"
"The rank with the shortest exchange arrived last, and caused the others' waits. It may have been held up elsewhere, so this names no culprit.":
  "交换耗时最短的 rank 最后到达，造成了其他 rank 的等待。它也可能是被别处拖慢的，因此这里不判定责任方。"
"A rank is listed when its computing or its communication lies so many standard deviations from the mean, and the difference matters against the step time. This compares totals, which even out when ranks take turns.":
  "计算或通信耗时偏离均值达到给定倍数的标准差，且差值相对迭代步时间不可忽略的 rank 会被列出。这里比较的是总量，各 rank 轮流变慢时总量会相互抵消。"
