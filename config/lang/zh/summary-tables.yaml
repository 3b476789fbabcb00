# Summary tables.
"%s waits for other ranks for an estimated %s, %.0f%% of the kernel time":
  "%s 等待其他 rank 的时间估计为 %s，占 kernel 时间的 %.0f%%"
"Look for the rank that arrives last, and not for a faster kernel: record a timeline on every rank, and analyze them together.":
  "应查找最后到达的 rank，而不是换更快的 kernel：请在每个 rank 上采集时间线并一起分析。"
"Its mean of %s is %.1f times its minimum. The estimate takes the minimum for the transfer, and the rest for waiting.":
  "其平均值 %s 是最小值的 %.1f 倍。该估计把最小值视为传输时间，其余视为等待。"
"%s runs as often and takes only %.1f times its own minimum, so messages of different sizes do not explain it.":
  "%s 的运行次数相同，却只有其最小值的 %.1f 倍，因此消息大小不同无法解释这一现象。"
"Messages of different sizes would look the same in a summary.":
  "在汇总表中，消息大小不同也会呈现同样的现象。"
"One call of %s makes most of it: the ranks may have started recording at different times.":
  "其中大部分来自一次 %s 的调用：各 rank 开始采集的时间可能不同。"
"%s; rank %lld waits least, and is likely the one that they wait for":
  "%s；rank %lld 等待最少，很可能就是被等待的那个"
"In %s it takes only %s.":
  "在 %s 中它只用了 %s。"
"%s runs on the AI CPU, for %.0f%% of the kernel time":
  "%s 在 AI CPU 上运行，占 kernel 时间的 %.0f%%"
"Use a data type or an operator that the AI cores support.":
  "请改用 AI Core 支持的数据类型或算子。"
"It runs %lld times, for %s on average.":
  "它运行了 %lld 次，平均每次 %s。"
"Launching the kernels takes longer than running them: %s against %s":
  "下发 kernel 的时间比运行它们还长：%s 对 %s"
"Capture the step in a graph, or fuse small kernels.":
  "请把迭代步捕获为图，或融合小 kernel。"
"There are %lld launches; the totals include any warm-up.":
  "共有 %lld 次下发；总计中包含预热。"
"The summary has no kernel times; only its host calls are listed":
  "汇总表中没有 kernel 时间；只列出其中的 host 调用"
"The largest stage is %s, with %.0f%% of the kernel time; idle time, steps and overlap were not checked":
  "最大的环节是 %s，占 kernel 时间的 %.0f%%；未检查空闲时间、迭代步和重叠"
"A summary has no timeline. Analyze the profile that it came from to see what the device waits for.":
  "汇总表没有时间线。请分析生成它的性能数据，以了解设备在等待什么。"
"Kernels and copies take %s in all.":
  "kernel 和拷贝共用时 %s。"
"Stages In The Summary":
  "汇总表中的阶段"
"Nothing says which kernels overlap, so the shares are of the durations added up.":
  "无法得知哪些 kernel 相互重叠，因此占比按时长之和计算。"
"Operators In The Summary":
  "汇总表中的算子"
"Kernel Time By Stage":
  "各阶段的 kernel 时间"
