# The communication report.
"Communication: Wait Against Transit": "通信：等待与传输"
"Among ranks that run the same ops, the one with the shortest bar arrives last: the others wait for it.":
  "在执行相同算子的 rank 中，条形最短的最后到达：其他 rank 都在等它。"
"Communication By Rank": "各 rank 的通信"
"Transit and wait are those of one plane of each op, as msprof reports them. Idle is only the rest: data may move on other planes then, as it does in the untimed ops.":
  "与 msprof 一致，传输和等待只统计每个算子的一个 plane。空闲只是余下的时间：此时其他 plane 可能正在传输数据，untimed_ops 所计的算子即是如此。"
"Communication By Group And Kind": "按通信域和类型统计的通信"
"Longest Communication Ops": "耗时最长的通信算子"
"Bandwidth By Transport And Packet Size": "按传输方式和包大小统计的带宽"
"The bandwidth of single transfers, on every plane. Small packets cannot fill a link.":
  "所有 plane 上单次传输的带宽。小包无法跑满链路。"
"Bandwidth By Transport": "按传输方式统计的带宽"
"A peer such as #2 @538 is number 2 of the group whose hash ends in 538. Its global rank needs its profile, or profiler_metadata.json.":
  "形如 #2 @538 的对端，是哈希以 538 结尾的通信域中的 2 号成员。要确定其全局 rank，需要它的性能数据或 profiler_metadata.json。"
"Link Bandwidth Between Ranks": "rank 之间的链路带宽"
"Data Moved Between Ranks": "rank 之间传输的数据量"
"Communication Analysis": "通信分析"
"Links Between Ranks": "rank 之间的链路"
"In global ranks, the longest transit first. Compare links of one transport that move like amounts.":
  "按全局 rank 列出，传输时间最长的在前。应比较传输方式相同、数据量相近的链路。"
"%zu of %zu communication ops move data but show no transit time, so their idle time is overstated":
  "%2$zu 个通信算子中有 %1$zu 个传输了数据却没有传输时间，其空闲时间因此偏大"
"Their data moves on other planes than the one that is timed. They take %.0f%% of the communication time.":
  "它们的数据在被计时的 plane 之外传输。这些算子占通信时间的 %.0f%%。"
"Do not read their idle time as a host problem. Try --plane-rule legacy, which times a plane that moves data.":
  "不要把它们的空闲时间当作 Host 问题。可尝试 --plane-rule legacy，它对传输数据的 plane 计时。"
"Do not read their idle time as a host problem. Bandwidths and links count every plane, and hold.":
  "不要把它们的空闲时间当作 Host 问题。带宽和链路统计了所有 plane，仍然有效。"
"Rank %d waits least, %s against a median of %s, as does a rank that the others wait for.":
  "rank %d 等待最少，为 %s，而中位数为 %s；被其他 rank 等待的 rank 正是如此。"
"%.0f%% of the communication time is spent waiting for other ranks":
  "通信时间的 %.0f%% 用于等待其他 rank"
"Over all ranks, %s is wait and %s is transit. %.0f%% of the wait comes before any data moves.":
  "所有 rank 合计等待 %s，传输 %s。等待中的 %.0f%% 发生在数据开始传输之前。"
"The ranks arrive at different times, so faster links would not help. Find the rank that arrives last, from the profiles of all ranks.":
  "各 rank 到达的时间不同，更快的链路无济于事。请用所有 rank 的性能数据找出最后到达的 rank。"
"The ranks wait between transfers, for the slowest part of each round. Look for a slow link or uneven message sizes.":
  "各 rank 在两次传输之间等待每一轮中最慢的部分。请检查是否有慢链路或消息大小不均。"
"Small packets use %s at %.0f%% of the bandwidth that large ones reach":
  "%s 上小包的带宽只有大包的 %.0f%%"
"%zu small transfers take %s at %.2f GB/s; those of %s reach %.2f GB/s.":
  "%zu 次小包传输耗时 %s，带宽为 %.2f GB/s；大小为 %s 的传输可达 %.2f GB/s。"
"Send fewer and larger messages: fuse tensors, raise the bucket or batch size, or check that HCCL_BUFFSIZE does not cut them up.":
  "减少消息数量并增大消息：融合张量、增大 bucket 或 batch，或检查 HCCL_BUFFSIZE 是否把消息切得过碎。"
"Communication: %zu ops on %zu rank(s), %s each; %.0f%% transit, %.0f%% wait.":
  "通信：%zu 个算子，%zu 个 rank，平均每个 rank %s；传输占 %.0f%%，等待占 %.0f%%。"
"Each rank's communication time, split into transit, wait and the rest.":
  "各 rank 的通信时间，分为传输、等待和其余部分。"
"The global rank.": "全局 rank。"
"The number of communication ops.": "通信算子的数量。"
"From the start of an op to its end.": "从算子开始到结束的时间。"
"Moving data between ranks, on the op's master plane.":
  "算子的主 plane 上在 rank 之间传输数据的时间。"
"Waiting for other ranks, on the op's master plane.":
  "算子的主 plane 上等待其他 rank 的时间。"
"The part of the wait before any data moves.": "等待中发生在数据开始传输之前的部分。"
"The rest, in which other planes may be at work.":
  "其余时间，此时其他 plane 可能在工作。"
"Moved between ranks, on all planes.": "所有 plane 上在 rank 之间传输的数据量。"
"The wait over the sum of wait and transit.": "等待时间占等待与传输时间之和的比例。"
"Ops that move data but show no transit time.": "传输了数据却没有传输时间的算子数。"
"The elapsed time of those ops.": "这些算子的总耗时。"
"current or legacy; stored for the profile's own results.":
  "current 或 legacy；取自性能数据自带的结果时为 stored。"
"Communication time by rank, group and kind of op.":
  "按 rank、通信域和算子类型统计的通信时间。"
"The communicator's hash, or its last digits.": "通信域的哈希值，或其末几位。"
"The group's role, such as dp, pp or exp.": "通信域的用途，如 dp、pp 或 exp。"
"Such as allreduce or alltoallv.": "如 allreduce 或 alltoallv。"
"The longest communication ops of each profile.": "每份性能数据中耗时最长的通信算子。"
"The step in which it starts.": "它开始时所在的迭代步。"
"The name of the op.": "算子的名称。"
"The start, since the Unix epoch.": "开始时间，自 Unix 纪元起算。"
"The transfers of all ranks by transport.": "所有 rank 的传输，按传输方式统计。"
"RDMA, HCCS, PCIE, SIO, or SDMA for any other link.":
  "RDMA、HCCS、PCIE、SIO；其他链路记为 SDMA。"
"The number of transfers.": "传输的次数。"
"What was moved.": "传输的数据量。"
"The summed time of the transfers; parallel ones add up.":
  "各次传输的时间之和；并行的传输也累加。"
"The size over the transit time; a GB is 10^9 bytes.":
  "数据量除以传输时间；1 GB 为 10^9 字节。"
"The transfers of all ranks by transport and packet size.":
  "所有 rank 的传输，按传输方式和包大小统计。"
"The class of the transfers by size.": "传输按大小划分的档位。"
"The smallest size of the class.": "该档位的最小值。"
"The traffic between two ranks, over all the groups that they share.":
  "两个 rank 之间的流量，合计它们共有的所有通信域。"
"The global rank that recorded the transfers.": "记录这些传输的全局 rank。"
"The global rank of its peer; empty if unknown.": "对端的全局 rank；未知时为空。"
"Where the peer's global rank is unknown: its communicator.":
  "对端的全局 rank 未知时：其所在的通信域。"
"The same: its number within that group.": "同上：它在该通信域内的编号。"
"Removed %s": "已删除 %s"
