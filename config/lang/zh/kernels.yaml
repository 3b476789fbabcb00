# The analyzer kernels.
"The metrics of the top kernels, each from its launch of median time.":
  "排名靠前的 kernel 的指标，均取自耗时为中位数的那次下发。"
"The kernel's place in kernel_ranking.":
  "该 kernel 在 kernel_ranking 中的名次。"
"The operator or function, with its shapes or its grid.":
  "算子或函数，及其形状或 grid。"
"SpeedOfLight, MemoryWorkloadAnalysis or LaunchStats.":
  "SpeedOfLight、MemoryWorkloadAnalysis 或 LaunchStats。"
"The metric, named as the profilers name it.":
  "指标，沿用 profiler 中的名称。"
"Its value; empty when the capture lacks it.":
  "指标的值；采集中没有时为空。"
"The unit of the value.":
  "数值的单位。"
"missing, or what else there is to know of the value.":
  "missing（缺失），或关于该数值的其他说明。"
"%.1f %% of the duration":
  "占耗时的 %.1f %%"
"with a full buffer":
  "假设缓冲区已满"
"The counters are those of the launch with the median time: row %lld of %s.":
  "计数器取自耗时为中位数的那次下发：%2$s 的第 %1$lld 行。"
"Kernels, L3: %zu. %s":
  "Kernel L3：%zu. %s"
"The peaks that kernels are rated against.":
  "评估 kernel 所用的峰值。"
"The device; empty when it is unknown.":
  "设备；未知时为空。"
"The Green Context; empty for the whole device.":
  "Green Context；使用整个设备时为空。"
"The data type whose peak applies.":
  "峰值所对应的数据类型。"
"The dense peak of that type.":
  "该类型的稠密算力峰值。"
"The peak of the device's memory.":
  "设备内存的峰值带宽。"
"The intensity from which compute is the limit.":
  "算术强度达到此值后，计算成为瓶颈。"
"table, capture or option.":
  "table（设备表）、capture（采集）或 option（命令行）。"
"The figures that no primary source confirms.":
  "没有一手来源证实的数值。"
"Where the table's figures come from.":
  "设备表中数值的来源。"
"The bound is unknown for %.0f %% of the time of the compute kernels":
  "计算 kernel 有 %.0f %% 的耗时无法判断瓶颈"
"The largest such kernel is %s.":
  "其中耗时最多的是 %s。"
"Pass --device with one of %s. For another device, `moeflow kernels` takes --peak and --bandwidth.":
  "请用 --device 指定以下之一：%s。其他设备可在 `moeflow kernels` 中用 --peak 和 --bandwidth 给出峰值。"
"Pass --device with a known name, such as %s, or the peaks: --peak fp16=TFLOPS --bandwidth GB_PER_S. The known devices are %s.":
  "请用 --device 指定已知的名称（如 %s），或给出峰值：--peak fp16=TFLOPS --bandwidth GB_PER_S。已知设备：%s。"
"Pass --device NAME, or the peaks: --peak fp16=TFLOPS --bandwidth GB_PER_S. The known devices are %s.":
  "请传入 --device NAME，或给出峰值：--peak fp16=TFLOPS --bandwidth GB_PER_S。已知设备：%s。"
"%s has no known peak for the data type of %lld launch(es)":
  "%s 没有 %lld 次下发所用数据类型的峰值"
"Pass it, as in --peak fp32=TFLOPS; for a cost of your own, pass --dtype too.":
  "请给出该峰值，如 --peak fp32=TFLOPS；若计算量是自行指定的，还需传入 --dtype。"
"The device \"%s\" is unknown, so %lld launch(es) are not rated against a roofline":
  "设备“%s”未知，%lld 次下发无法对照 Roofline 评估"
"The device is unknown, so %lld launch(es) are not rated against a roofline":
  "设备未知，%lld 次下发无法对照 Roofline 评估"
"The first is row %lld of %s.":
  "第一处在 %2$s 的第 %1$lld 行。"
"%lld launch(es) have corrupt cycle totals: a core time of over twice the duration":
  "%lld 次下发的 cycle 总数已损坏：核上时间超过耗时的两倍"
"Their bounds rest on the pipe times; do not trust their ratios or cube_utilization.":
  "其瓶颈依据各流水的时间判断；请勿相信其 ratio 和 cube_utilization。"
"%lld launch(es) have shapes that their operator cannot have, and get no FLOP or bytes":
  "%lld 次下发的形状与算子不符，不计算 FLOP 和字节数"
"If the shapes are right, give that operator its own rule with --costs.":
  "如果形状无误，请用 --costs 为该算子单独写一条规则。"
"The token counts do not fit %lld grouped matmul(s), which keep their upper bound":
  "token 数与 %lld 次 grouped matmul 不符，它们仍使用上界"
"Give a count for each local expert, with a sum of at most the rows of the first input.":
  "请为每个本地专家给出一个数，总和不超过第一个输入的行数。"
"%lld launch(es) have no duration, and add nothing to any time":
  "%lld 次下发没有耗时，不计入任何时间"
"Capture the duration too.":
  "请同时采集耗时。"
"The device \"%s\" is unknown.":
  "设备“%s”未知。"
"The capture ran at %.0f MHz, but the peaks of %s are for %.0f MHz. Check --device, or pass --clock-mhz.":
  "采集时的频率为 %.0f MHz，而 %s 的峰值对应 %.0f MHz。请检查 --device，或传入 --clock-mhz。"
"The cost of the GEMM that was asked for, under both ways to count bytes.":
  "所查询 GEMM 在两种字节统计方式下的开销。"
"The rows of the result.":
  "结果的行数。"
"Its columns.":
  "结果的列数。"
"The length of each sum.":
  "累加的长度。"
"all: A, B and the result; inputs: A and B alone.":
  "all：A、B 和结果；inputs：仅 A 和 B。"
"Its operations.":
  "运算次数。"
"Its least traffic.":
  "最小访存量。"
"FLOP over bytes.":
  "FLOP 除以字节数。"
"What would limit an ideal kernel: compute or memory.":
  "理想 kernel 的瓶颈：compute 或 memory。"
"The least time that the peaks allow.":
  "峰值所允许的最短时间。"
"The most that the peaks allow.":
  "峰值所允许的最高算力。"
"On %s (%s TFLOP/s, %s GB/s) the ridge is at %s FLOP/B: an ideal kernel is bound by %s and takes %s.":
  "在 %s（%s TFLOP/s，%s GB/s）上，拐点位于 %s FLOP/B：理想 kernel 的瓶颈是%s，耗时 %s。"
"the given peaks":
  "给定的峰值"
"%s has no known peak for this data type. Pass --peak TFLOPS.":
  "%s 没有该数据类型的峰值。请传入 --peak TFLOPS。"
"Its bound and its ideal time need a device. %s":
  "判断瓶颈和理想耗时需要知道设备。%s"
"this GEMM: %s FLOP/B":
  "该 GEMM：%s FLOP/B"
"Roofline: %s, %s GB/s":
  "Roofline：%s，%s GB/s"
"Nothing was measured: the GEMM can reach at most the roof above its intensity.":
  "没有实测数据：该 GEMM 最多能达到其算术强度处的屋顶线。"
"GEMM %.0f x %.0f x %.0f, %s: %.0f FLOP. Counting A, B and the result, %.0f bytes: %.2f FLOP/B. Counting A and B alone, %.0f bytes: %.2f FLOP/B.":
  "GEMM %.0f x %.0f x %.0f，%s：%.0f FLOP。计入 A、B 和结果为 %.0f 字节，即 %.2f FLOP/B。仅计入 A 和 B 为 %.0f 字节，即 %.2f FLOP/B。"
"GEMM On Paper":
  "GEMM 理论估算"
"The launches of each operator and shapes, the most time first.":
  "按算子和形状分组的下发，耗时最多的在前。"
"The operator, or the kernel where none is known.":
  "算子；算子未知时为 kernel。"
"The shapes of the inputs.":
  "输入的形状。"
"Its launches.":
  "下发次数。"
"The operations of one launch.":
  "一次下发的运算次数。"
"The least traffic of one launch, or the counted traffic.":
  "一次下发的最小访存量，或计数器测得的访存量。"
"The time of all launches.":
  "所有下发的耗时。"
"The mean time of a launch.":
  "一次下发的平均耗时。"
"The median time of a launch.":
  "一次下发耗时的中位数。"
"The standard deviation between launches.":
  "各次下发之间的标准差。"
"The time saved if the busier resource ran at its peak.":
  "较忙的资源达到峰值时可节省的时间。"
"How far to trust the FLOP and the bytes: exact, assumed_causal, estimated, upper_bound, nominal, shape_mismatch or unknown.":
  "FLOP 和字节数的可信程度：exact、assumed_causal、estimated、upper_bound、nominal、shape_mismatch 或 unknown。"
"sol: the tool's throughputs; pipes: Ascend's pipe times; model: the cost against the peaks.":
  "sol：工具给出的吞吐率；pipes：昇腾各流水的时间；model：计算量与峰值之比。"
"How busy the arithmetic units are.":
  "计算单元的繁忙程度。"
"How busy the memory path is.":
  "访存通路的繁忙程度。"
"What limits it: compute, memory, latency, communication or unknown.":
  "瓶颈：compute、memory、latency、communication 或 unknown。"
"Of a latency bound: small_grid, scalar or stall.":
  "时延瓶颈的原因：small_grid、scalar 或 stall。"
"balanced, saturated, or above_peak when caches beat the memory's rating.":
  "balanced（均衡）、saturated（饱和），或 above_peak（缓存使其超过内存的标称带宽）。"
"The achieved rate; empty for an upper bound.":
  "实际算力；仅有上界时为空。"
"The achieved traffic; empty for an upper bound.":
  "实际带宽；仅有上界时为空。"
"The ideal time over the measured time.":
  "理想耗时除以实测耗时。"
"The operations that the cube cores executed over those of the model.":
  "Cube 核实际执行的运算次数除以模型的运算次数。"
"The data types of the inputs.":
  "输入的数据类型。"
"The shapes of the outputs.":
  "输出的形状。"
"The blocks along each axis.":
  "各维度上的 block 数。"
"The threads of a block along each axis.":
  "一个 block 在各维度上的线程数。"
"Its number in the column group of kernels.csv.":
  "在 kernels.csv 的 group 列中的编号。"
"The row of kernels.csv that has the median time.":
  "kernels.csv 中耗时为中位数的那一行。"
"The kernel of that launch.":
  "该次下发的 kernel。"
"unnamed kernel":
  "未命名的 kernel"
"The kernel time by what limits it.":
  "按瓶颈划分的 kernel 耗时。"
"The launches in all sources.":
  "所有输入中的下发次数。"
"Their time; with several sources, the mean per source.":
  "耗时；有多个输入时为每个输入的平均值。"
"Their share of the time of all launches in the partition.":
  "占该分区所有下发耗时的比例。"
"The kernel time of each Green Context.":
  "各 Green Context 的 kernel 耗时。"
"The kernels of all sources, by the time that tuning could save.":
  "所有输入的 kernel，按调优可节省的时间排序。"
"From 1, for the most time to save.":
  "从 1 开始，可节省时间最多的在前。"
"No launch has a time.":
  "所有下发都没有耗时。"
"Green Context (%s): %s of kernel time, by bound: %s.":
  "Green Context（%s）：kernel 耗时 %s，按瓶颈划分：%s。"
"%s of kernel time per source, by bound: %s.":
  "每个输入的 kernel 耗时 %s，按瓶颈划分：%s。"
"%s of kernel time, by bound: %s.":
  "kernel 耗时 %s，按瓶颈划分：%s。"
"Green Contexts":
  "Green Context 分区"
"No figure pools two partitions. A partition's compute peaks are scaled by its share of the SMs; the bandwidth is the device's.\nNsight Compute scales its SM and L1 percentages to the partition; its L2 and DRAM figures are device-wide and can include other contexts. What mcu does is unconfirmed.":
  "任何数值都不会合并两个分区。分区的算力峰值按其 SM 占比缩放；带宽仍为整个设备的带宽。\nNsight Compute 的 SM 和 L1 百分比已按分区缩放；L2 和 DRAM 的数值针对整个设备，可能包含其他 context。mcu 的做法尚未证实。"
"A launch is bound by the busier of its arithmetic units and its memory path, and by latency when both are below %g %% (%g %% where only the cost model tells). The times are sums over launches, not wall time.":
  "一次下发的瓶颈是计算单元和访存通路中较忙的一方；两者都低于 %g %%（仅有开销模型时为 %g %%）则为时延瓶颈。这里的时间是各次下发之和，不是墙钟时间。"
"Kernels, L1: Time by Bound":
  "Kernel L1：按瓶颈划分的耗时"
"Kernels, L2: What Tuning Could Save":
  "Kernel L2：调优可节省的时间"
"The saving is the time that would go if the busier resource ran at its peak: a ceiling, not a forecast. kernels.csv has every launch.":
  "可节省的时间指较忙的资源达到峰值时省下的时间：这是上限，不是预测。kernels.csv 列出每一次下发。"
"Kernel Groups":
  "Kernel 分组"
"FLOP and bytes are those of one launch.":
  "FLOP 和字节数均为一次下发的值。"
"Kernel Analysis":
  "Kernel 分析"
"ridge: %s FLOP/B":
  "拐点：%s FLOP/B"
"Arithmetic intensity (FLOP/B)":
  "算术强度（FLOP/B）"
"Performance (TFLOP/s)":
  "性能（TFLOP/s）"
"Time (us)":
  "耗时（us）"
"Kernels: Device Peaks":
  "Kernel：设备峰值"
"unknown device":
  "未知设备"
"%s, Green Context (%s)":
  "%s，Green Context（%s）"
"Roofline: %s":
  "Roofline：%s"
"A point is a kernel, numbered as in L2 and coloured by its bound; its distance below the roof of its data type is what it leaves unused.":
  "每个点是一个 kernel，编号同 L2，颜色表示瓶颈；它与所用数据类型的屋顶线之间的距离就是未用到的性能。"
"%s Not drawn, since their work is only an upper bound: %zu.":
  "%s有 %zu 个 kernel 的工作量只有上界，未画出。"
"%s Not drawn, for want of a FLOP count or of time: %zu.":
  "%s有 %zu 个 kernel 没有 FLOP 数或耗时极少，未画出。"
"Device: %s, as given.":
  "设备：%s（由命令行指定）。"
"Device: %s, as the capture names it.":
  "设备：%s（取自采集数据）。"
"Device: %s (%.0f cube cores), inferred from the clock of %.0f MHz. It could also be %s; --device settles it.":
  "设备：%s（%.0f 个 Cube 核），由 %.0f MHz 的频率推断。也可能是 %s；可用 --device 确定。"
"Device: %s (%.0f cube cores), inferred from the clock of %.0f MHz; --device overrides it.":
  "设备：%s（%.0f 个 Cube 核），由 %.0f MHz 的频率推断；可用 --device 覆盖。"
"Device: the peaks are as given.":
  "设备：使用给定的峰值。"
"Device: unknown; the clock fits %s. Pass --device for a roofline.":
  "设备：未知；频率符合 %s。传入 --device 可得到 Roofline。"
"Device: %s, whose peaks are not listed. Pass --device, or --peak and --bandwidth, for a roofline.":
  "设备：%s，设备表中没有其峰值。传入 --device，或 --peak 和 --bandwidth，可得到 Roofline。"
"Device: unknown. Pass --device, or --peak and --bandwidth, for a roofline.":
  "设备：未知。传入 --device，或 --peak 和 --bandwidth，可得到 Roofline。"
"No kernel has a FLOP count to place it on a roofline. Give one with --gemm, --flops or --costs, or export ncu's raw page from a capture with --set full.":
  "没有 kernel 带有 FLOP 数，无法画到 Roofline 上。请用 --gemm、--flops 或 --costs 给出，或用 --set full 采集后导出 ncu 的 raw 页。"
"compute":
  "计算"
"memory":
  "访存"
"latency":
  "时延"
"communication":
  "通信"
"%s is bound by compute":
  "%s 的瓶颈是计算"
"%s is bound by memory":
  "%s 的瓶颈是访存"
"%s has an unknown bound":
  "%s 的瓶颈未知"
"%s is bound by latency, with too few blocks to fill the device":
  "%s 的瓶颈是时延，block 太少，无法占满设备"
"%s is bound by latency, in scalar instructions":
  "%s 的瓶颈是时延，耗在标量指令上"
"%s is bound by latency":
  "%s 的瓶颈是时延"
"%s: %s, %.1f %% of the kernel time of its Green Context (%s)":
  "%s：%s，占其 Green Context kernel 耗时的 %.1f %%（%s）"
"%s: %s, %.1f %% of the kernel time":
  "%s：%s，占 kernel 耗时的 %.1f %%"
"Speed Of Light: compute is at %.1f %% of its peak, and memory at %.1f %%.":
  "Speed Of Light：计算达到峰值的 %.1f %%，访存达到 %.1f %%。"
"Pipe times: the busiest arithmetic pipe works for %.1f %% of the duration, and the busiest memory pipe for %.1f %%.":
  "流水时间：最忙的计算流水占耗时的 %.1f %%，最忙的搬运流水占 %.1f %%。"
"Cost model, without counters: compute is at %.1f %% of its peak, and memory at %.1f %%.":
  "开销模型（无计数器）：计算达到峰值的 %.1f %%，访存达到 %.1f %%。"
"The capture gives neither both throughputs nor a cost with its time and its peaks.":
  "采集数据既没有同时给出两项吞吐率，也没有齐备的计算量、耗时和峰值。"
"Its FLOP and bytes are upper bounds, so no rate is given; the cube cores executed %.2f of that FLOP count. Pass --tokens to rate it.":
  "其 FLOP 和字节数只是上界，因此不给出速率；Cube 核实际执行了该 FLOP 数的 %.2f 倍。传入 --tokens 即可评估。"
"Its FLOP and bytes are upper bounds, so no rate is given. For a grouped matmul, pass --tokens.":
  "其 FLOP 和字节数只是上界，因此不给出速率。对于 grouped matmul，请传入 --tokens。"
"Its shapes are impossible for this operator, so it has no cost.":
  "其形状与该算子不符，因此没有计算量。"
"Its least traffic amounts to %s GB/s.":
  "其最小访存量相当于 %s GB/s。"
"It achieves %s TFLOP/s at %s FLOP/B.":
  "实际达到 %s TFLOP/s，算术强度为 %s FLOP/B。"
"It achieves %s of %s TFLOP/s at %s FLOP/B; the ridge is at %s.":
  "实际达到 %s TFLOP/s（峰值 %s），算术强度为 %s FLOP/B；拐点位于 %s。"
"Registers hold its occupancy to %.1f %%.":
  "寄存器将其占用率限制在 %.1f %%。"
"Shared memory holds its occupancy to %.1f %%.":
  "共享内存将其占用率限制在 %.1f %%。"
"Its block size holds its occupancy to %.1f %%.":
  "block 大小将其占用率限制在 %.1f %%。"
"The two are close, so its side of the ridge decides.":
  "两者接近，因此由它位于拐点的哪一侧决定。"
"It runs at %.0f %% of its roof: its data stays in cache, or the peaks are too low for this device.":
  "它达到了屋顶线的 %.0f %%：数据留在了缓存中，或者峰值对该设备而言偏低。"
"The cube cores execute %.1f times the operations that the shapes need; the rest is padding.":
  "Cube 核执行的运算是形状所需的 %.1f 倍；多出的部分是补齐。"
"Its slowest core takes %.2f times the mean.":
  "最慢的核耗时是平均值的 %.2f 倍。"
"The device was throttled, to %.0f of %.0f MHz.":
  "设备降频至 %.0f MHz（额定 %.0f MHz）。"
"mcu's compute throughput leaves out tensor-core work. Give the kernel's work with --gemm or --flops, and --device, to correct it.":
  "mcu 的计算吞吐率不含 Tensor Core 的工作。请用 --gemm 或 --flops 给出该 kernel 的计算量，并传入 --device 加以修正。"
"mcu's compute throughput leaves out tensor-core work, so the larger of it and the cost model's is used.":
  "mcu 的计算吞吐率不含 Tensor Core 的工作，因此取它与开销模型中较大的一个。"
"The vector unit is the limit: do less arithmetic per element, drop casts, or compute in a 16-bit type.":
  "瓶颈在 Vector 单元：减少每个元素的运算，去掉类型转换，或改用 16 位类型计算。"
"Batch more rows into one launch, or align the shapes to the tiles, so that less of the work is padding.":
  "在一次下发中合并更多的行，或让形状与分块对齐，以减少补齐带来的运算。"
"Execute less: do less work, use a lower precision, or move matrix work onto the matrix units. Faster memory access will not help.":
  "少执行指令：减少计算量、降低精度，或把矩阵运算交给矩阵单元。加快访存不会有帮助。"
"Its shapes would allow it to be bound by compute, but its stores are the limit: it writes intermediate results out. Use larger tiles, keep partial results on the chip, and store them in a narrower type.":
  "按其形状本可以达到计算瓶颈，但限制在于写出：它把中间结果写到了片外。请增大分块，把部分结果留在片上，并用更窄的类型存储。"
"Its shapes would allow it to be bound by compute, so it loads the same data many times: use larger tiles, an order of tiles that reuses the L2 cache, and an operand layout that is read contiguously.":
  "按其形状本可以达到计算瓶颈，说明同一份数据被多次搬入：请增大分块，调整分块顺序以复用 L2 缓存，并让操作数的布局可以连续读取。"
"The time goes into streaming the experts' weights: route more tokens to each expert per launch (a larger batch, or fewer experts per rank), or quantize the weights.":
  "时间花在搬运专家权重上：让每次下发中每个专家处理更多 token（增大 batch，或减少每个 rank 的专家数），或者量化权重。"
"Each byte is used too few times: batch more rows into one launch, or store the larger operand in a narrower type.":
  "每个字节的复用次数太少：在一次下发中合并更多的行，或用更窄的类型存储较大的操作数。"
"The limit is on the chip, in the caches or shared memory, not in DRAM: coalesce and vectorize the accesses, avoid bank conflicts, and keep reused data in registers.":
  "瓶颈在片上的缓存或共享内存，而不在 DRAM：合并并向量化访存，避免 bank 冲突，把复用的数据留在寄存器中。"
"Move fewer bytes: fuse it with its neighbours, use narrower types, reuse what is loaded, and keep accesses contiguous.":
  "减少搬运的字节：与相邻算子融合，使用更窄的类型，复用已搬入的数据，并保持连续访问。"
"Give it more parallel work: split it into more blocks (smaller tiles, or split-K for a matmul), batch more per launch, or merge it with its neighbours.":
  "增加并行度：切分成更多 block（更小的分块，matmul 可用 split-K），每次下发处理更多数据，或与相邻算子合并。"
"The scalar unit holds up the other pipes: move index and tiling arithmetic to the host or out of the inner loop, and issue fewer, larger copies.":
  "标量单元拖住了其他流水：把索引和 tiling 计算移到 Host 或内层循环之外，并减少搬运次数、增大每次搬运的量。"
"It is too short to reach either peak: fuse it with its neighbours, or merge its launches.":
  "它太短，达不到任何一项峰值：请与相邻算子融合，或合并多次下发。"
"The pipes wait for each other: double-buffer the copies so that they overlap the arithmetic, move more per copy, and remove needless synchronizations.":
  "各流水在互相等待：用双缓冲让搬运与计算重叠，增大每次搬运的量，并去掉不必要的同步。"
"The warps wait: keep more loads in flight (higher occupancy, wider loads, deeper pipelining), and remove needless synchronizations.":
  "warp 在等待：让更多访存同时进行（提高占用率、加宽访存、加深流水），并去掉不必要的同步。"
"Profile at level 1 with the PipeUtilization metrics, which rate every kernel, or give the operators a cost with --costs.":
  "请以 Level1 和 PipeUtilization 指标采集，这样每个 kernel 都能评估；或用 --costs 给出算子的计算量。"
"Give the whole folder of msprof op, with OpBasicInfo.csv and PipeUtilization.csv.":
  "请给出 msprof op 的整个目录，其中应有 OpBasicInfo.csv 和 PipeUtilization.csv。"
"Capture again with --section SpeedOfLight --section MemoryWorkloadAnalysis --section LaunchStats.":
  "请加上 --section SpeedOfLight --section MemoryWorkloadAnalysis --section LaunchStats 重新采集。"
"Each kernel's median time over the sources.":
  "各 kernel 的耗时中位数在各输入之间的分布。"
"The sources that have a time for it.":
  "有其耗时的输入个数。"
"The mean of their medians.":
  "各中位数的平均值。"
"The median of their medians.":
  "各中位数的中位数。"
"The least.":
  "最小值。"
"The most.":
  "最大值。"
"The sample standard deviation.":
  "样本标准差。"
"The standard deviation over the mean.":
  "标准差除以平均值。"
"The median absolute deviation.":
  "中位数绝对偏差。"
"The true mean lies within this of the mean, with 95 % confidence.":
  "在 95 % 的置信度下，真实均值与平均值之差不超过此值。"
"stable, noisy or unstable; empty for one run.":
  "stable（稳定）、noisy（有波动）或 unstable（不稳定）；只有一次运行时为空。"
"The variation between the launches of one run, on average.":
  "一次运行内各次下发之间的平均波动。"
"What else differs between the runs: missing, bound, clock.":
  "各次运行之间的其他差异：missing（缺失）、bound（瓶颈）、clock（频率）。"
"%s takes %.2f us, +-%.3f us at 95 %% confidence over %zu runs (CV %.2f %%).":
  "%s 耗时 %.2f us，95 %% 置信区间为 ±%.3f us（%zu 次运行，CV %.2f %%）。"
"%zu kernel(s) are missing from some runs, such as %s.":
  "%zu 个 kernel 在部分运行中缺失，例如 %s。"
"The bound of %zu kernel(s) differs between the runs, such as that of %s.":
  "%zu 个 kernel 的瓶颈在各次运行之间不同，例如 %s。"
"The clock differs by more than %g %% between the runs of %zu kernel(s), such as %s.":
  "各次运行之间频率相差超过 %g %% 的 kernel 有 %zu 个，例如 %s。"
"Over %zu runs, %zu kernel(s) are stable, %zu noisy and %zu unstable.":
  "在 %zu 次运行中，%zu 个 kernel 稳定，%zu 个有波动，%zu 个不稳定。"
"The time of %zu kernel(s) varies by more than %g %% between the runs":
  "%zu 个 kernel 的耗时在各次运行之间波动超过 %g %%"
"Before comparing versions, lock the clocks, warm the device up, keep other jobs off it, and make at least five runs.":
  "比较版本之前，请锁定频率、预热设备、避免其他任务占用设备，并至少运行五次。"
"Each source counts once, with the median of its launches. A kernel is stable up to a CV of %g %% and noisy up to %g %%.":
  "每个输入以其各次下发的中位数计一次。CV 不超过 %g %% 为稳定，不超过 %g %% 为有波动。"
"Kernels: Repeated Runs":
  "Kernel：重复运行"
"Kernels: Variation Between Sources":
  "Kernel：各输入之间的波动"
"Its work depends on the context length, which is not recorded. For decoding, pass --context-length.":
  "其计算量取决于上下文长度，而采集中没有记录。对于 decode，请传入 --context-length。"
"The figures for %s are approximate or second-hand; --peak and --bandwidth override them.":
  "%s 的数值是近似值或来自二手资料；可用 --peak 和 --bandwidth 覆盖。"
"Kernels: Where the Shapes Come From":
  "Kernel：形状的来源"
"%s in %s":
  "%2$s 中的 %1$s"
"%s is an unfused chain of %lld kernels, and takes %s in %lld run(s)":
  "%s 是由 %lld 个 kernel 组成的未融合链，耗时 %s，共运行 %lld 次"
"One run takes %s: %s.":
  "一次运行耗时 %s：%s。"
"No shapes are recorded, so the kernels are taken to work on one tensor, and the fused kernel to last twice as long as the longest of them.":
  "没有记录形状，因此假定这些 kernel 处理同一个张量，且融合后的 kernel 耗时为其中最长者的两倍。"
"Its kernels move %s MB, and one kernel would move %s MB. That kernel is taken to run at the chain's own rate, and to be no faster than its longest member.":
  "这些 kernel 搬运 %s MB，而单个 kernel 只需搬运 %s MB。假定该 kernel 以这条链自身的速率运行，且不快于链中最长的 kernel。"
"Replace the chain with one fused kernel (%s), or compile its module with torch.compile.":
  "用一个融合 kernel（%s）替换这条链，或用 torch.compile 编译其所在模块。"
"Fuse the chain: compile its function with torch.compile, or write one kernel for it. Casts and copies in it may be needless.":
  "融合这条链：用 torch.compile 编译其所在函数，或为它写一个 kernel。其中的类型转换和拷贝也许是多余的。"
"The experts' down projection (%s) runs at %.0f %% of the rate of their gate and up projection":
  "专家的 down 投影（%s）的速率只有 gate 与 up 投影的 %.0f %%"
"The experts' gate and up projection (%s) runs at %.0f %% of the rate of their down projection":
  "专家的 gate 与 up 投影（%s）的速率只有 down 投影的 %.0f %%"
"%s runs at %.0f %% of the rate of its like, %s":
  "%1$s 的速率只有同类 kernel %3$s 的 %2$.0f %%"
"It has %.2f times the work of %s, and takes %s against %s. Its %lld launches take %s.":
  "它的工作量是 %2$s 的 %1$.2f 倍，耗时为 %3$s，后者为 %4$s。它的 %5$lld 次下发共耗时 %6$s。"
"The sizes are not all known. The two are told by their order, and their work by the share of the weights that each reads.":
  "尺寸并非全部已知。两者按先后顺序区分，工作量按各自读取的权重比例估计。"
"It moves %s MB at %s GB/s; its like reaches %s GB/s.":
  "它搬运 %s MB，速率为 %s GB/s；同类 kernel 达到 %s GB/s。"
"Tune this projection by itself: it often inherits the other's configuration. Try other tile sizes, split-K and pipeline depths for its shape, or another MoE backend of the engine.":
  "单独调优这个投影：它常常沿用另一个投影的配置。针对它的形状尝试其他分块大小、split-K 和流水深度，或换用引擎的另一个 MoE 后端。"
"Tune %s for this shape: let the library search for a kernel (TunableOp, max-autotune, AOE), align the sizes to 128 or 256, or store an operand transposed.":
  "针对这个形状调优 %s：让库搜索 kernel（TunableOp、max-autotune、AOE），把尺寸对齐到 128 或 256，或把某个操作数转置存放。"
"The kernels would be %s shorter, and a replay of the job then gains %s of %s.":
  "kernel 耗时将缩短 %1$s；回放整个作业，可在 %3$s 中节省 %2$s。"
"The kernels would be %s shorter, of %s; the job gains that only where it waits for them.":
  "kernel 耗时将缩短 %s（总计 %s）；作业只有在等待这些 kernel 时才能得到这一收益。"
"Kernels: Gains to Expect":
  "Kernel：可预期的收益"
"Chains that one kernel could do, and kernels that another on the same device outruns by far. The bytes are those of the run that saves the most.":
  "可由一个 kernel 完成的链，以及远慢于同一设备上同类的 kernel。字节数取自节省最多的那次运行。"
"The stage %s fills %.0f %% of the compute time, and its kernel %s %.0f %%":
  "环节 %s 占计算时间的 %.0f %%，其中的 kernel %s 占 %.0f %%"
"%s fills %.0f %% of the compute time":
  "%s 占计算时间的 %.0f %%"
"The largest stages: %s.":
  "最大的环节：%s。"
"The largest kernels: %s.":
  "最大的 kernel：%s。"
"Look at these kernels first.":
  "请先看这些 kernel。"
"Look at these kernels first. To rate them, record shapes or pipe counters; for kernels inside graphs, keep the trace of graph capture beside the run, or pass --model.":
  "请先看这些 kernel。要评估它们，请记录形状或流水线计数器；对图内的 kernel，请把图捕获的 trace 放在运行 trace 旁边，或传入 --model。"
"it has %.0f rank(s), and the run %.0f":
  "它有 %.0f 个 rank，而该运行有 %.0f 个"
"its device has %.0f cores, and the run's %.0f":
  "它的设备有 %.0f 个核，而该运行的设备有 %.0f 个"
"it lacks most kernels of the run's graphs, such as %s":
  "它缺少该运行的图中的大部分 kernel，例如 %s"
"it records the capture of no graph":
  "它没有记录任何图的捕获"
"the run's first graph has %zu kernels and the first captured one %zu, and no two agree with certainty in their kernels and their batch size":
  "该运行的第一个图有 %zu 个 kernel，捕获的第一个图有 %zu 个，且没有哪两个图能在 kernel 和 batch 大小上确定一致"
"%zu of %zu kernels inside graphs take their shapes from the graph capture %s, matched by name and order. The shapes are exact, and include the padding of the batch.":
  "图内 %2$zu 个 kernel 中有 %1$zu 个的形状取自图捕获 %3$s，按名称和顺序匹配。形状是精确的，包含 batch 的填充。"
"%zu of %zu kernels inside graphs take their shapes from the graph capture %s. It names no kernels, so they are matched by their number and order, checked at every matmul. The shapes include the padding of the batch.":
  "图内 %2$zu 个 kernel 中有 %1$zu 个的形状取自图捕获 %3$s。它没有给出 kernel 名称，因此按数量和顺序匹配，并在每个矩阵乘处核对。形状包含 batch 的填充。"
"%s cannot be read and gives no shapes; pass it as --graph-capture to see why.":
  "%s 无法读取，不能提供形状；把它作为 --graph-capture 传入可查看原因。"
"The graph capture %s is of another run than %s: %s":
  "图捕获 %s 与 %s 不属于同一次运行：%s"
"The graph capture %s does not fit %s: %s":
  "图捕获 %s 与 %s 不匹配：%s"
"%s. Its shapes are not used.":
  "%s。未使用其中的形状。"
"Where its shapes are from: run, graph_capture or model.":
  "形状的来源：run、graph_capture 或 model。"
"Device: %s, inferred from its %.0f cores and its memory; --device overrides it.":
  "设备：%s，由其 %.0f 个核和显存大小推断；可用 --device 覆盖。"
"%s or %s":
  "%s 或 %s"
"Device: %s or %s, inferred from the clock of %.0f MHz. Their memory runs at %.0f and %.0f GB/s, so only what holds for both is concluded, and the chart shows the first; --device settles it.":
  "设备：%s 或 %s，由 %.0f MHz 的时钟推断。两者的显存带宽分别为 %.0f 和 %.0f GB/s，因此只给出对两者都成立的结论，图中画的是前者；可用 --device 确定。"
"Chains of kernels that could be fused, and kernels far slower than their like.":
  "可以融合的 kernel 链，以及远慢于同类的 kernel。"
"unfused_chain or slow_kernel.":
  "unfused_chain（未融合的链）或 slow_kernel（偏慢的 kernel）。"
"The chain or the kernel.":
  "链或 kernel。"
"How often it runs.":
  "运行次数。"
"The time of all runs.":
  "所有运行的耗时。"
"The kernel time that the change is expected to save.":
  "该改动预计节省的 kernel 耗时。"
"The operations of a chain, or the slow kernel's function.":
  "链中的各个操作，或偏慢 kernel 的函数。"
"The module that launches it.":
  "下发它的模块。"
"The traffic of one run.":
  "一次运行的访存量。"
"The traffic of one run of the fused chain.":
  "融合后的链一次运行的访存量。"
"The kernel that a slow kernel is compared with.":
  "用来与偏慢 kernel 比较的 kernel。"
"A trace rates only operators that have a cost rule and were profiled with record_shapes=True. For kernels inside graphs, keep the trace of graph capture beside the run, or pass --model. Give other kernels a cost with --costs, or capture them with ncu or mcu.":
  "trace 只能评估有代价规则、且以 record_shapes=True 采集的算子。对图内的 kernel，请把图捕获的 trace 放在运行 trace 旁边，或传入 --model。其他 kernel 可用 --costs 给出代价，或用 ncu、mcu 采集。"
"%zu dense matmul(s) take their shapes from %s, with tp %.0f, by their order in the layer. Their rows are the step's tokens, without the padding of a graph.":
  "%zu 个稠密矩阵乘的形状取自 %s（tp 为 %.0f），按其在层内的顺序确定。行数是该迭代步的 token 数，不含图的填充。"
"%zu expert layer(s) stay unrated: their step does not state its tokens (pass --step-tokens), or the configuration lacks a size or the type of the weights.":
  "%zu 个专家层未评估：其迭代步没有给出 token 数（请传入 --step-tokens），或配置缺少某个尺寸或权重类型。"
"%zu expert layer(s) stay unrated, since the trace lacks some of their sizes. Pass --model config.json.":
  "%zu 个专家层未评估，因为 trace 缺少它们的部分尺寸。请传入 --model config.json。"
"The first expert layer has %.0f tokens, top %.0f of %.0f experts with %.0f on this rank, a hidden size of %.0f, a width of %.0f and %s weights. Its bytes are an estimate: they leave out the scales, and take routing to be even, which makes %.1f experts active.":
  "第一个专家层有 %.0f 个 token，top %.0f，共 %.0f 个专家，本 rank 有 %.0f 个，隐藏维度 %.0f，中间宽度 %.0f，权重为 %s。其字节数是估计值：不含 scale，并假定路由均匀，即有 %.1f 个专家被激活。"
"No operator records the experts' width. It follows from the grids of the two projections, and includes their padding.":
  "没有算子记录专家的中间宽度。它由两个投影的 grid 推出，包含其填充。"
"Sizes of the experts that the trace lacks come from %s, with tp %.0f and dp %.0f. They leave out the engine's padding.":
  "trace 缺少的专家尺寸取自 %s（tp 为 %.0f，dp 为 %.0f），不含引擎的填充。"
"Every expert is taken to be on each rank. With expert parallelism, pass --ep.":
  "假定每个 rank 都持有全部专家。使用专家并行时，请传入 --ep。"
"column: fused_bytes":
  "融合后字节数"
"column: like":
  "同类 kernel"
"column: module":
  "模块"
"column: shapes_from":
  "形状来源"
"The host would also launch %lld kernels fewer in each run, which the gain does not count.":
  "主机每次运行还会少下发 %lld 个 kernel，这部分未计入收益。"
"--model rates grouped matmuls only together with --step-tokens.":
  "--model 需与 --step-tokens 一起使用，才能评估分组矩阵乘。"
"By %s, even routing gives each grouped matmul %.0f tokens and %.1f active experts. That is an estimate.":
  "按 %s，均匀路由时每个分组矩阵乘得到 %.0f 个 token，激活 %.1f 个专家。这是估计值。"
