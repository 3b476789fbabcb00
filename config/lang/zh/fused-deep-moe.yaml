# The diagnosis of in-kernel traces.
"Rank Clocks":
  "各 rank 的时钟"
"Each rank's times start at its own launch, so ranks are aligned on a wait that all leave at once. The rank with the shortest wait is the one that the others wait for.":
  "每个 rank 的时间都从自身下发时开始计，因此用一个所有 rank 同时结束的等待来对齐。等待最短的 rank 就是其他 rank 在等的那个。"
"Launches":
  "各次下发"
"Raw counters that cannot belong to one launch are not used to align cores.":
  "不可能属于同一次下发的原始计数器未用于对齐各核。"
"The launches of the kernel, each with all of its ranks.":
  "kernel 的各次下发，每次包含其全部 rank。"
"The launch's number in this run, from 0.":
  "本次分析中的下发序号，从 0 开始。"
"The source of its first rank.":
  "其第一个 rank 所在的来源。"
"Its number in the trace; 0 when there is none.":
  "它在 trace 中的编号；没有编号时为 0。"
"1 for a warm-up launch, which is not judged.":
  "预热下发为 1，不参与判断。"
"How many ranks were traced.":
  "被采集的 rank 数。"
"From the first rank's start to the last one's end.":
  "从最早的 rank 开始到最晚的 rank 结束。"
"When each rank started and finished, on the clock of its launch.":
  "每个 rank 的开始和结束时刻，按所在下发的统一时钟。"
"How long after the first rank it started.":
  "它比最早的 rank 晚开始多久。"
"The phase whose end gave the offset; empty for none.":
  "用其结束时刻求得偏移的阶段；没有则为空。"
"When its last core reached the final wait.":
  "其最后一个核到达最终等待的时刻。"
"From the rank's first span to its last.":
  "从该 rank 的第一个区间到最后一个区间。"
"From its first core's start to its last one's; empty without raw counters.":
  "从最早的核开始到最晚的核开始；没有原始计数器时为空。"
"The early wait for every other rank.":
  "前期等待所有其他 rank 的阶段。"
"Its mean length per core.":
  "它在每个核上的平均时长。"
"The final wait for every other rank.":
  "最终等待所有其他 rank 的阶段。"
"The source.":
  "来源。"
"The rank's start on the trace's clock.":
  "该 rank 在 trace 时钟上的开始时刻。"
"%lld record(s) were skipped: the point map is from another build":
  "有 %lld 条记录被跳过：打点映射来自另一次构建"
"Collect again with the point_map.json of the build that ran.":
  "请用实际运行的那次构建生成的 point_map.json 重新采集。"
"%s has records whose point id is not in the map, so the labels of the others may be wrong too.":
  "%s 中有记录的打点 id 不在映射里，因此其余记录的标签也可能是错的。"
"The trace was collected with a depth filter of %lld":
  "该 trace 采集时使用了深度为 %lld 的过滤"
"Collect again with depth 0, which keeps every interval.":
  "请将 depth 设为 0 重新采集，以保留全部区间。"
"%s keeps only intervals near a leaf. The time of the missing parents shows as idle.":
  "%s 只保留了靠近叶子的区间。缺失的父区间的时间显示为空闲。"
"%lld record(s) are unpaired, and were left out":
  "有 %lld 条记录未配对，已被舍弃"
"Look for a full trace buffer, or a return between a begin and its end.":
  "请检查 trace 缓冲区是否写满，或开始与结束打点之间是否有提前返回。"
"%s has begins without an end, or ends without a begin.":
  "%s 中有缺少结束的开始记录，或缺少开始的结束记录。"
"Trace buffer overflow on %zu core(s): their last records are lost":
  "%zu 个核的 trace 缓冲区溢出：其最后的记录已丢失"
"Remove the trace points inside the tile loops, or enlarge the buffer, and collect again.":
  "请去掉 tile 循环内的打点，或增大缓冲区，然后重新采集。"
"A core holds %lld records. In %s, %s of rank %lld has the most.":
  "每个核可容纳 %1$lld 条记录。在 %2$s 中，rank %4$lld 的 %3$s 记录最多。"
"The cores that need at least 10% longer than their peers.":
  "耗时比同组其他核至少多 10% 的核。"
"Its work, without waits.":
  "它的工作时间，不含等待。"
"What its peers need for the same tiles.":
  "同组其他核处理同样多的 tile 所需的时间。"
"Its work over the expected.":
  "工作时间与预期时间之比。"
"Where the excess is largest.":
  "超出最多的阶段。"
"The work of each rank's typical core, by phase.":
  "每个 rank 的典型核在各阶段的工作时间。"
"The kind of core, such as cube or vector.":
  "核的类型，如 cube 或 vector。"
"The work of the median core, without waits.":
  "中位数核的工作时间，不含等待。"
"The work per tile, or per span, without that of slow cores.":
  "每个 tile 或每个区间的工作时间，不计慢核。"
"What the core with most tiles does beyond the mean.":
  "tile 最多的核超出平均值的工作时间。"
"Slow Cores":
  "慢核"
"Work By Rank":
  "各 rank 的工作时间"
"The load of each expert in each launch.":
  "每次下发中每个专家的负载。"
"The expert's index on its rank.":
  "专家在其 rank 上的序号。"
"Rank x experts per rank + expert.":
  "rank x 每个 rank 的专家数 + 专家序号。"
"Its tiles in the second matmul, on all cores.":
  "它在第二次矩阵乘中的 tile 数，含所有核。"
"The tokens that it received, where the trace has them.":
  "它收到的 token 数（trace 中有记录时）。"
"Work on it per cube core, without waits.":
  "每个 Cube 核在该专家上的工作时间，不含等待。"
"Work on it per vector core, without waits.":
  "每个 Vector 核在该专家上的工作时间，不含等待。"
"This rank's sending to that index on all ranks, per core.":
  "本 rank 向所有 rank 上该序号的专家发送的时间，按每核计。"
"When the cubes end it, in the trace.":
  "Cube 核完成该专家的时刻，按 trace 时钟。"
"expert %lld":
  "专家 %lld"
"Expert Load By Rank":
  "各 rank 的专家负载"
"Matmul time per cube core and launch. One long piece is a hot expert; a bar that is longer in every piece is a slow device.":
  "每个 Cube 核每次下发的矩阵乘时间。只有一段特别长是热点专家；每一段都更长则是慢设备。"
"Expert Load":
  "专家负载"
"Tiles grow in steps with the tokens, whatever the speed of the device; time grows with both.":
  "tile 数随 token 数阶梯式增长，与设备快慢无关；耗时则同时受两者影响。"
"No rank holds up the others; the kernel is %s-bound (%.0f%% of its time)":
  "没有 rank 拖慢其他 rank；kernel 的瓶颈是 %s（占其时间的 %.0f%%）"
"What was traced is %s-bound (%.0f%% of its time)":
  "已采集部分的瓶颈是 %s（占其时间的 %.0f%%）"
"The critical path of %s splits into %s; the longest phase of the first is %s.":
  "关键路径长 %s，分为 %s；第一项中最长的阶段是 %s。"
"Only one rank was traced, so it could not be compared.":
  "只采集了一个 rank，无法与其他 rank 比较。"
"Its experts received %lld tokens; those of a typical rank, %lld.":
  "它的专家共收到 %lld 个 token；典型 rank 为 %lld 个。"
"Its experts have %lld tiles; those of a typical rank have %lld.":
  "它的专家共有 %lld 个 tile；典型 rank 为 %lld 个。"
"The other ranks need %s to get past %s; it needs %s.":
  "其他 rank 用了 %1$s 才走完 %2$s；它只用了 %3$s。"
"The other ranks spend %s in %s waiting for it; it spends %s there.":
  "其他 rank 在 %2$s 中等了它 %1$s；它自己在该阶段只用了 %3$s。"
"It finishes its experts %s after a typical rank.":
  "它完成各专家的时刻比典型 rank 晚 %s。"
"Rank %lld launches %s late, and the others wait for it":
  "rank %lld 的下发晚了 %s，其他 rank 都在等它"
"Its own timeline looks short, as every rank's time starts at its own launch.":
  "它自己的时间线看起来很短，因为每个 rank 的时间都从自身下发时开始计。"
"The cause lies before this kernel: a late launch by the host, or more earlier work on this rank, such as attention. Profile the whole step, then run `moeflow ranks` on it and `moeflow host` for this rank.":
  "原因在本 kernel 之前：Host 下发晚了，或该 rank 之前的工作（如 attention）更多。请采集整个迭代步，对其运行 `moeflow ranks`，并对该 rank 运行 `moeflow host`。"
"Rank %lld sends its tokens %.1f times slower than the others":
  "rank %lld 发送 token 的耗时是其他 rank 的 %.1f 倍"
"Its dispatch sends take %s per core; those of a typical rank take %s.":
  "它的 dispatch 发送每核耗时 %s；典型 rank 为 %s。"
"Every rank needs its tokens, so all are delayed alike and the final wait need not show it.":
  "每个 rank 都需要它的 token，所以大家被同样拖慢，最终等待中未必看得出来。"
"Check whether this rank has a larger batch to send. If not, check its links: their state, other traffic on them, and its place in the topology.":
  "请先确认该 rank 要发送的 batch 是否更大。若不是，请检查它的链路：链路状态、其上的其他流量，以及它在拓扑中的位置。"
"Core %s %lld of rank %lld is %.1f times slower than its peers":
  "rank %3$lld 的核 %1$s %2$lld 耗时是同组其他核的 %4$.1f 倍"
"It works for %s where its peers need %s for as many tiles; most of the excess is in %s.":
  "它工作了 %s，而同组其他核处理同样多的 tile 只需 %s；超出的时间主要在 %s。"
"Repeat the run and analyze the traces together. If the same core is slow again, move the rank to another device and have this one checked.":
  "请重复运行，并把各次的 trace 一起分析。若仍是同一个核慢，请把该 rank 换到另一台设备，并检修这台设备。"
"The device of rank %lld is %.1f times slower than the others":
  "rank %lld 的设备耗时是其他设备的 %.1f 倍"
"Its typical cube core works for %s; that of a typical rank for %s.":
  "它的典型 Cube 核工作了 %s；典型 rank 为 %s。"
"Work that routing does not change takes %.2f times the usual on its cube cores and %.2f times on its vector cores.":
  "与路由无关的工作，在它的 Cube 核上耗时为通常的 %.2f 倍，在 Vector 核上为 %.2f 倍。"
"Check this device's clock, temperature and power limit (`npu-smi info`), and whether another process shares it or its memory bandwidth.":
  "请检查该设备的频率、温度和功耗上限（`npu-smi info`），以及是否有其他进程占用该设备或其内存带宽。"
"It received %lld tokens; a typical active expert, %lld.":
  "它收到 %lld 个 token；典型的活跃专家为 %lld 个。"
"It has %lld tiles; a typical active expert has %lld.":
  "它有 %lld 个 tile；典型的活跃专家为 %lld 个。"
"It takes %s per cube core and %s per vector core; a typical active expert takes %s and %s.":
  "它在每个 Cube 核上耗时 %s，在每个 Vector 核上耗时 %s；典型的活跃专家为 %s 和 %s。"
"Sending to its index takes %s in place of %s, which delays every rank.":
  "向该序号的专家发送耗时 %s，通常只需 %s，这会拖慢所有 rank。"
"Expert %lld of rank %lld (global expert %lld) is hot":
  "rank %2$lld 的专家 %1$lld（全局专家 %3$lld）是热点专家"
"Only this rank was traced, so whether others wait for it is unknown.":
  "只采集了这一个 rank，因此不知道其他 rank 是否在等它。"
"Give this expert a replica (EPLB), place it with cold experts, or rebalance the routing.":
  "请为该专家增加副本（EPLB），把它与冷门专家放在一起，或重新均衡路由。"
"Rank %lld has more expert work than the others, though no expert is hot":
  "rank %lld 的专家工作量多于其他 rank，但没有热点专家"
"Its experts take %s per cube core; those of a typical rank take %s.":
  "它的专家在每个 Cube 核上耗时 %s；典型 rank 为 %s。"
"If the same rank is busiest in most launches, spread its experts over other ranks. If it changes, this is the normal scatter of routing.":
  "若多数下发中都是同一个 rank 最忙，请把它的专家分散到其他 rank。若最忙的 rank 不固定，则属于路由的正常波动。"
"Rank %lld finishes %s after the others; the cause is unknown":
  "rank %lld 比其他 rank 晚 %s 完成；原因未知"
"The labels in this trace show no late launch, hot expert, slow core, slow device or slow sending that explains it.":
  "根据该 trace 中的标签，没有发现能解释这一点的下发延迟、热点专家、慢核、慢设备或发送缓慢。"
"Look for this rank's longest phase in critical_path_phases.csv and outliers.csv, and add trace points inside it.":
  "请在 critical_path_phases.csv 和 outliers.csv 中找出该 rank 最长的阶段，并在其内部增加打点。"
"Every traced rank waits in %s, probably for a rank that is not in the trace":
  "所有已采集的 rank 都在 %s 中等待，很可能在等一个不在 trace 中的 rank"
"The shortest such wait of the %zu traced rank(s) is %s; the rank that the others wait for has almost none.":
  "已采集的 %zu 个 rank 中，该等待最短也有 %s；而被等待的那个 rank 几乎不需要等。"
"Trace all ranks of the launch and analyze them together.":
  "请采集该次下发的全部 rank，并一起分析。"
"Rank %lld (culprit)":
  "rank %lld（根因）"
"Rank %lld":
  "rank %lld"
"Rank %lld (typical)":
  "rank %lld（典型）"
"Timeline":
  "时间线"
"Launch %lld, from the first rank's start. Of each core group, the core with most of the critical path is shown.":
  "第 %lld 次下发，从最早的 rank 开始计时。每个核组显示占关键路径最多的核。"
"Without \"%s\" (%s), these were not checked: %s.":
  "缺少“%s”（%s），以下各项未检查：%s。"
"Without \"%s\" (%s), these are less sure: %s.":
  "缺少“%s”（%s），以下各项的把握降低：%s。"
"The trace lacks labels that the diagnosis needs: %s":
  "trace 缺少诊断所需的标签：%s"
"Add these trace points to the kernel, and collect without a depth filter. If they have other names, map them in a profile.":
  "请在 kernel 中加上这些打点，并且采集时不使用深度过滤。若它们用了别的名字，请在 profile 中映射。"
"Judged %zu launch(es), after %zu of warm-up.":
  "已判断 %zu 次下发，此前有 %zu 次预热。"
"Causes By Launch":
  "各次下发的原因"
"The causes found in each launch.":
  "每次下发中发现的原因。"
"The cause.":
  "原因。"
"A bound on what removing it would save.":
  "消除它最多能节省的时间。"
"How long after a typical rank this one finishes.":
  "该 rank 比典型 rank 晚完成多久。"
"The launch's wall time.":
  "该次下发的墙钟时间。"
"A larger cause runs beside it. Once that is gone, removing this one saves up to about %s.":
  "另有一个更大的原因与它并行。消除那个原因之后，再消除它最多约可节省 %s。"
"Removing it saves up to about %s of the launch's %s (%.0f%%).":
  "消除它最多约可节省 %s，该次下发共 %s（%.0f%%）。"
"%s (in %zu of %zu launches)":
  "%1$s（%3$zu 次下发中出现 %2$zu 次）"
"It shows in %zu of %zu launches; the figures are of launch %lld.":
  "%2$zu 次下发中出现 %1$zu 次；这里的数字来自第 %3$lld 次下发。"
"The trace is damaged, which makes this less sure.":
  "trace 有损坏，因此把握降低。"
"The timeline in report.html shows it beside a typical rank.":
  "report.html 中的时间线将它与一个典型 rank 并排显示。"
"%zu smaller or rarer causes are only in moe_causes.csv":
  "另有 %zu 个较小或较少出现的原因，只列在 moe_causes.csv 中"
"A culprit that changes from launch to launch points to the routing or the host, and not to one device.":
  "若根因随下发而变，问题多半在路由或 Host，而不在某一台设备。"
"Phases by self time, with their share of core time: %s.":
  "按自身耗时排序的阶段及其占核时间的比例：%s。"
"Categories by self time: %s.":
  "按自身耗时排序的类别：%s。"
"Waits by self time: %s.":
  "按自身耗时排序的等待：%s。"
"%s works %.0f%%, waits %.0f%% and is idle %.0f%%":
  "%s 工作 %.0f%%，等待 %.0f%%，空闲 %.0f%%"
"Core groups, from each core's first span to its last: %s.":
  "各核组（从每个核的第一个区间到最后一个区间）：%s。"
"The busiest track is %s of rank %lld, with %s of work; the median is %s.":
  "最忙的轨道是 rank %2$lld 的 %1$s，工作了 %3$s；中位数为 %4$s。"
"Most overlap is missing between %s and %s: on rank %lld they share %s of a possible %s.":
  "%s 与 %s 之间缺少的重叠最多：在 rank %lld 上它们重叠 %s，而最多可重叠 %s。"
"The most time without a label is on %s of rank %lld: %s, with the longest gap (%s) in %s.":
  "无标签时间最多的是 rank %2$lld 的 %1$s：共 %3$s，最长的间隙（%4$s）在 %5$s 中。"
"Raw names to look at, in %s: %s.":
  "%s 中值得查看的原始名称：%s。"
"The most self time is in %s: %.1f%% of core time":
  "自身耗时最多的是 %s：占核时间的 %.1f%%"
"Start with this phase. To get causes and not only figures, describe the waits in a profile; `moeflow profiles new` drafts one.":
  "请从这个阶段入手。若想得到原因而不只是数字，请在 profile 中描述等待关系；`moeflow profiles new` 可生成草稿。"
"Source At The Trace Points":
  "打点处的源码"
"The marked line is the finding's trace point.":
  "带标记的行是该结论的打点。"
"The steps that set each launch's wall time, in order.":
  "决定每次下发墙钟时间的各步，按先后排列。"
"After the first rank's start.":
  "从最早的 rank 开始计。"
"For a wait, the time from its release to its end.":
  "对于等待，是从被释放到结束的时间。"
"The number in the span's name.":
  "区间名称中的序号。"
"The phase's category.":
  "阶段的类别。"
"The critical path's time by phase.":
  "关键路径在各阶段的时间。"
"The mean per launch.":
  "每次下发的平均值。"
"Of the wall time.":
  "占墙钟时间的比例。"
"The rank that has most of it.":
  "占其中最多的 rank。"
"Each rank's waits, and what held up the longest of each.":
  "每个 rank 的各种等待，以及每种等待中最长的一次被什么拖住。"
"The phase that waits.":
  "处于等待的阶段。"
"The cores that wait.":
  "处于等待的核数。"
"The mean per core. A mixed phase that waits for other ranks counts whole.":
  "每核平均值。等待其他 rank 的混合阶段按全部时长计。"
"The wait that this one only repeats.":
  "本等待只是其回声的那个等待。"
"The rank of the cause; empty when unknown.":
  "原因所在的 rank；未知时为空。"
"The core group of the cause.":
  "原因所在的核组。"
"The core of the cause.":
  "原因所在的核。"
"The phase that takes most of the way there.":
  "在这段等待期间耗时最多的阶段。"
"The number in the name of its longest span.":
  "其最长区间的名称中的序号。"
"Its time during that wait.":
  "它在该等待期间的耗时。"
"The waits by their cause, with echoes folded in.":
  "按原因归并的等待，回声已并入。"
"The ranks that wait, summed over launches.":
  "处于等待的 rank 数，各次下发累加。"
"The rank waited for; empty for each rank's own.":
  "被等待的 rank；为空表示各 rank 等的是自己。"
"A wait that only repeats this one.":
  "只是本等待的回声的另一个等待。"
"The wait over all cores, per launch.":
  "每次下发中所有核的等待总和。"
"The chain of work that sets the wall time: only time saved here shortens the launch. Launches followed: %zu (at most %d of each source, without warm-up).":
  "决定墙钟时间的工作链：只有在这里省下的时间才能缩短下发。已追踪 %zu 次下发（每个来源最多 %d 次，不含预热）。"
"Critical Path":
  "关键路径"
"Waits And Their Causes":
  "等待及其原因"
"Each wait is followed back to the work that ran meanwhile and released it. An echo repeats a wait on other cores and is not added to it.":
  "每个等待都回溯到其间运行并最终释放它的工作。回声是同一等待在其他核上的重复，不与它相加。"
"Critical Path Steps":
  "关键路径的各步"
"Wait Chains":
  "等待链"
"%lld record(s) mark an instant and are no interval.":
  "有 %lld 条记录只标记时刻，不构成区间。"
"Times are rescaled to %s cycles per microsecond.":
  "时间已按每微秒 %s 个周期重新换算。"
"What bounds the kernel is unknown":
  "kernel 的瓶颈未知"
"Add trace points inside the containers, and collect without a depth filter.":
  "请在容器阶段内部增加打点，并且采集时不使用深度过滤。"
"Over half of the critical path is under no label of work or waiting.":
  "关键路径有一半以上不在任何工作或等待标签之下。"

# The advice in the shipped profiles.
"If it is padding that fills it, mask those tokens with x_active_mask.":
  "若它的 token 主要来自填充，请用 x_active_mask 屏蔽这些 token。"
"With one expert per rank, dispatch is not hidden, and the trace cannot show whether one sender is slow. Two or more experts per rank select deep fusion.":
  "每个 rank 只有一个专家时，dispatch 无法被掩盖，trace 也看不出是否有某个发送方偏慢。每个 rank 有两个及以上专家时会启用深度融合。"
"Send fewer bytes (batch x top-k x hidden size), use fewer ranks or a closer topology, or fuse the shared expert so that the cubes have work meanwhile.":
  "请减少发送的字节数（batch x top-k x hidden size），使用更少的 rank 或更近的拓扑，或融合共享专家，让 Cube 核在此期间有事可做。"
"Make the tile count a multiple of the cube count: GMM1_L1M, GMM1_L1N, GMM2_L1M and GMM2_L1N in fused_deep_moe_tiling.h.":
  "请让 tile 数成为 Cube 核数的整数倍：调整 fused_deep_moe_tiling.h 中的 GMM1_L1M、GMM1_L1N、GMM2_L1M 和 GMM2_L1N。"
"Start GMM2 expert by expert with ENABLE_GMM2_MOVING_FORWARD.":
  "请启用 ENABLE_GMM2_MOVING_FORWARD，让 GMM2 按专家逐个提前开始。"
"Tune GMM1_L1K, GMM2_L1K, the L0K sizes and the swizzle in fused_deep_moe_tiling.h, use 4-bit weights, or give each expert more tokens to pay for loading its weights.":
  "请调整 fused_deep_moe_tiling.h 中的 GMM1_L1K、GMM2_L1K、L0K 大小和 swizzle，改用 4 位权重，或让每个专家处理更多 token 以摊薄加载权重的开销。"
"Let the cubes run further ahead with WORKSPACE_STAGES, or tune the epilogue tiles GMM1_EPIM and GMM2_EPIM in fused_deep_moe_tiling.h.":
  "请增大 WORKSPACE_STAGES 让 Cube 核多跑几步，或调整 fused_deep_moe_tiling.h 中 epilogue 的 tile 大小 GMM1_EPIM 和 GMM2_EPIM。"
"Send fewer bytes (batch x top-k x hidden size), or use fewer ranks or a closer topology.":
  "请减少发送的字节数（batch x top-k x hidden size），或使用更少的 rank 或更近的拓扑。"
"Choose tile sizes that make the tile count a multiple of the cube count.":
  "请选择能让 tile 数成为 Cube 核数整数倍的 tile 大小。"
"Tune the matmul tile sizes, use narrower weights, or give each expert more tokens to pay for loading its weights.":
  "请调整矩阵乘的 tile 大小，改用更低位宽的权重，或让每个专家处理更多 token 以摊薄加载权重的开销。"
"Quantize each expert's tokens as soon as its SwiGLU ends, so that the cubes need not wait.":
  "请在每个专家的 SwiGLU 结束后立即量化其 token，使 cube 核不必等待。"
"Tune the tile sizes of SwiGLU and of the combine epilogue.":
  "请调整 SwiGLU 和 combine epilogue 的 tile 大小。"
"From the rank's start to the early wait's end.": "从该 rank 开始到前期等待结束的时间。"
"The physical unit that the core belongs to.": "该核所属的物理单元。"
"That is the gain of a replay of the launch without it.": "这是去掉它之后回放该次启动所得的收益。"
"That is estimated from its sign, and not replayed.": "这是根据其迹象估计的，未经回放。"
