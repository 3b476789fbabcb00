# Collectives by size, and the checks of an Ascend profile.
"The clock of each rank's AI Cores while its kernels run.":
  "各 rank 的 AI Core 在 kernel 运行期间的频率。"
"The mean over the time of the kernels.": "按 kernel 时间加权的平均值。"
"The lowest mean of one kernel.": "单个 kernel 期间的最低平均值。"
"The highest sample.": "最高的采样值。"
"The chip's clock, where the profile states it.": "芯片的额定频率，若性能数据中有记录。"
"The time of the kernels.": "kernel 的总时间。"
"The clock of rank %d has dropped: its AI Cores run at %.0f MHz instead of %.0f":
  "rank %d 降频：其 AI Core 运行在 %.0f MHz，而不是 %.0f"
"That is the mean over %s of kernels; the lowest is %.0f MHz. On %zu of %zu rank(s) the mean is 5%% or more too low. Kernels that wait for memory lose less than the clock.":
  "这是 %s 的 kernel 时间内的平均值；最低为 %.0f MHz。有 %zu 个 rank（共 %zu 个）的平均值偏低 5%% 以上。受访存限制的 kernel 损失小于降频幅度。"
"Check that device's temperature and power with `npu-smi info`, and its cooling. If only it is affected, move the rank to another.":
  "用 `npu-smi info` 检查该设备的温度和功耗，并检查散热。若只有它受影响，把该 rank 换到其他设备。"
"AI Core Clocks": "AI Core 频率"
"RDMA Transfers That Stand Still": "停滞的 RDMA 传输"
"Settings That May Cost Time": "可能影响性能的设置"
"The environment variables of each rank whose value may cost time.":
  "各 rank 上取值可能影响性能的环境变量。"
"The variable.": "环境变量。"
"Its value.": "它的值。"
"the host waits for every operator": "Host 要等待每个算子执行完毕"
"operators are launched without the task queue": "算子下发不经过 task queue"
"CANN writes a log for every operator": "CANN 为每个算子写日志"
"fewer prepared operators are cached than by default": "缓存的算子少于默认值"
"HCCL cannot choose its algorithm by the size of the message": "HCCL 无法按消息大小选择算法"
"HCCL keeps to its slower, deterministic reductions": "HCCL 只使用较慢的确定性归约"
"RDMA traffic has another priority than by default": "RDMA 流量的优先级与默认值不同"
"%s=%s is set, so %s": "设置了 %s=%s，因此%s"
"The profiles of %zu rank(s) record it. What it costs is unknown without a second run.":
  "%zu 个 rank 的性能数据记录了该设置。不再运行一次，无法得知其代价。"
"Check that the network cards and the switches give that priority a lossless queue.":
  "确认网卡和交换机为该优先级配置了无损队列。"
"Unless the job needs it, run `unset %s` and profile again.":
  "除非作业需要，请执行 `unset %s` 后重新采集。"
"The RDMA transfers that take 4 s or more, at less than 1 GB/s.":
  "耗时 4 s 以上且速率低于 1 GB/s 的 RDMA 传输。"
"The communicator.": "通信域。"
"The time of the transfer.": "传输的耗时。"
"An RDMA transfer of rank %d stands still for %s, which looks like a retransmission":
  "rank %d 的一次 RDMA 传输停滞了 %s，疑似重传"
"It moves %lld bytes in %s; %zu op(s) have such a transfer. By default, a lost packet is sent again after about 4 s.":
  "它传输 %lld 字节，位于 %s；共有 %zu 个算子含有这样的传输。默认情况下，丢失的报文约 4 s 后重发。"
"The op takes that long on all %zu captured ranks of its group, so none of them is merely late.":
  "该算子在其通信域已采集的全部 %zu 个 rank 上都这么久，因此并非其中某个 rank 迟到。"
"No other rank of its group is captured, and one that is late would look the same.":
  "其通信域的其他 rank 均未采集，而某个 rank 迟到的表现与此相同。"
"Look for dropped and resent packets with `hccn_tool -i DEVICE -stat -g` on both sides. Check the cable, and that PFC is on for the priority of HCCL_RDMA_TC and HCCL_RDMA_SL in the cards and the switches.":
  "在两端用 `hccn_tool -i DEVICE -stat -g` 查看丢包和重发。检查线缆，并确认网卡和交换机对 HCCL_RDMA_TC 与 HCCL_RDMA_SL 的优先级开启了 PFC。"
"Unaligned copies, whose size is no multiple of 512 bytes, use %s at %.0f%% of the bandwidth of the others":
  "大小不是 512 字节整数倍的未对齐拷贝，在 %s 上只达到其他拷贝带宽的 %.0f%%"
"Unaligned copies, whose size is no multiple of 512 bytes, take %.0f%% of the time of all copies between ranks":
  "大小不是 512 字节整数倍的未对齐拷贝，占 rank 间全部拷贝时间的 %.0f%%"
"On rank %d, %lld such copies of %s take %s at %.2f GB/s.":
  "在 rank %d 上，%lld 次大小为 %s 的此类拷贝耗时 %s，带宽 %.2f GB/s。"
"Pad the tensors or buckets so that each rank's share is a multiple of 512 bytes.":
  "对张量或 bucket 做 padding，使每个 rank 的份额是 512 字节的整数倍。"
"On one rank, %lld calls of up to %s take %s without their waiting. Latency sets that time, not their size.":
  "在一个 rank 上，%lld 次不超过 %s 的调用扣除等待后耗时 %s。这段时间取决于时延，而非大小。"
"Many small messages: %lld %s calls of up to %s each follow another, and could be merged":
  "小消息过多：%lld 次 %s 调用（不超过 %s）紧跟在另一次之后，可以合并"
"Send them as one message: flatten the tensors into a buffer, coalesce the calls, or raise the size of the gradient buckets.":
  "把它们作为一条消息发送：将张量展平到一个缓冲区、合并调用，或增大梯度 bucket。"
"Many small messages: %lld %s calls of up to %s are bound by latency, and run for %.0f%% of the time":
  "小消息过多：%lld 次 %s 调用（不超过 %s）受时延限制，占用 %.0f%% 的时间"
"Work lies between them, and faster links would not help. For gradients, raise the size of the buckets. Otherwise give each call more tokens, use a smaller group, or turn on the engine's low-latency collectives.":
  "它们之间有计算，更快的链路也无济于事。若是梯度，请增大 bucket。否则请让每次调用携带更多 token、使用更小的通信域，或开启引擎的低时延集合通信。"
"The rate of %s collapses at %s: it takes %.1f times as long as messages of %s show to be needed":
  "%1$s 的速率在 %2$s 处骤降：耗时是 %4$s 的消息所表明的必要时间的 %3$.1f 倍"
"The fastest of its %lld calls takes %s, at %.2f GB/s. Cut or padded to %s, it would take %s.":
  "其 %lld 次调用中最快的一次耗时 %s，速率 %.2f GB/s。切分或 padding 到 %s 后只需 %s。"
"A rank that was not captured and is always as late for this call would look the same.":
  "若某个未采集的 rank 每次都以同样的幅度迟到，表现与此相同。"
"Time that size alone, with nccl-tests or HCCL's test tool. If it is slow there too, change the size, or the algorithm or buffer that the library picks for it: NCCL_ALGO and NCCL_PROTO, or HCCL_ALGO and HCCL_BUFFSIZE.":
  "用 nccl-tests 或 HCCL 的测试工具单独测这个大小。若同样慢，请改变大小，或改变通信库为它选择的算法或缓冲区：NCCL_ALGO 和 NCCL_PROTO，或 HCCL_ALGO 和 HCCL_BUFFSIZE。"
"Collectives By Size": "按大小统计的集合通信"
"The longest first. Compare transfer_busbw_gbps with the peak of the links; the other rates include waiting for late ranks. An empty size was not recorded: profile with shapes.":
  "耗时最长的在前。应把 transfer_busbw_gbps 与链路峰值比较；其他速率包含等待迟到 rank 的时间。大小为空表示未记录：请在采集时记录形状。"
"The time and bandwidth of communication, by rank, kind, group size and message size.":
  "按 rank、类型、通信域大小和消息大小统计的通信时间与带宽。"
"The kind, such as allreduce or dispatch.":
  "类型，例如 allreduce 或 dispatch。"
"The ranks of its group.": "其通信域的 rank 数。"
"The whole message, as nccl-tests counts it.":
  "整条消息的大小，按 nccl-tests 的定义。"
"The number of calls.": "调用次数。"
"The median time of a call, with its waiting.": "单次调用耗时的中位数，含等待。"
"The bytes over that median; a GB is 10^9 bytes.":
  "字节数除以该中位数；1 GB 为 10^9 字节。"
"The same, scaled to what the links of a rank carry.":
  "同上，折算为一个 rank 的链路实际承载的速率。"
"The time of all calls.": "所有调用的总时间。"
"The part of that in which the rank waits for others.":
  "其中该 rank 等待其他 rank 的时间。"
"The time of a call without waiting.": "单次调用扣除等待后的时间。"
"The bus bandwidth in that time.": "按该时间计算的总线带宽。"
"peers: the last rank to arrive; least: an estimate, the least of equal calls.":
  "peers：取自最后到达的 rank；least：估计值，取相同调用中最短的一次。"
"recorded, or traffic: an estimate from what the rank's links moved.":
  "recorded 为记录值；traffic 为根据该 rank 链路流量得到的估计值。"
"column: collective": "集合通信"
"column: group_size": "通信域大小"
"column: algbw_gbps": "算法带宽"
"column: busbw_gbps": "总线带宽"
"column: transfer_busbw_gbps": "传输的总线带宽"
"column: transfer_from": "传输时间来源"
"column: bytes_from": "大小来源"
"column: mean_mhz": "平均频率"
"column: min_mhz": "最低频率"
"column: max_mhz": "最高频率"
"column: rated_mhz": "额定频率"
"column: compute": "计算"
"column: setting": "设置"
"chart: peers": "对端"
"chart: least": "最短一次"
"chart: recorded": "记录值"
"chart: traffic": "流量"
