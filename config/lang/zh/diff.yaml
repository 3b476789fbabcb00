# moeflow diff.
"The findings of the two sides.": "修改前后的结论。"
"introduced, fixed or remains.":
  "introduced（新出现）、fixed（已解决）或 remains（仍存在）。"
"The rule.": "规则。"
"What it is about.": "结论针对的对象。"
"Its severity, after if it is still there.": "严重程度；仍存在时取修改后的。"
"Its title, after if it is still there.": "标题；仍存在时取修改后的。"
"Its impact before.": "修改前的影响。"
"Its impact after.": "修改后的影响。"
"The runs before that have it.": "修改前出现该结论的运行次数。"
"The runs after that have it.": "修改后出现该结论的运行次数。"
"Introduced: %s": "新出现：%s"
"Fixed: %s": "已解决：%s"
"%s is found in %zu of %zu runs before, and in %zu of %zu after.":
  "%1$s 在修改前的 %3$zu 次运行中出现 %2$zu 次，在修改后的 %5$zu 次中出现 %4$zu 次。"
"Findings Fixed And Introduced": "已解决与新出现的结论"
"Neither side has a finding that asks for attention.": "修改前后都没有需要关注的结论。"
"What changed, largest change in time first.": "各项变化，耗时变化最大的在前。"
"The table of an analysis that the figure comes from.": "该数值来自哪张分析结果表。"
"The step, cause, phase, stage, kernel or rank.": "迭代步、原因、阶段、环节、kernel 或 rank。"
"What is measured: microseconds or a count, per step or launch.":
  "度量项：每个迭代步或每次下发的微秒数或次数。"
"The value before; the median, with several runs.": "修改前的值；多次运行时取中位数。"
"The value after; the median, with several runs.": "修改后的值；多次运行时取中位数。"
"After less before.": "修改后减去修改前。"
"The change over the value before.": "变化量相对修改前的比例。"
"up, down, same, noise, new or gone.":
  "up（增加）、down（减少）、same（不变）、noise（在噪声范围内）、new（新增）或 gone（消失）。"
"The change that chance exceeds one time in twenty.":
  "噪声范围：仅凭偶然，二十次中只有一次会超过它。"
"What the change adds to a step, or to a core in a launch.":
  "该变化给一个迭代步，或一次下发中的一个核增加的时间。"
"The kind of key.": "对象的类别。"
"The key, shortened.": "对象的简称。"
"The runs that were compared.": "参与比较的各次运行。"
"before or after.": "before（修改前）或 after（修改后）。"
"Its folder, or its first file.": "它的目录，或它的第一个文件。"
"How its steps or launches were delimited.": "它的迭代步或下发是如何划分的。"
"Its steps or launches.": "它的迭代步数或下发次数。"
"Their mean time.": "它们的平均耗时。"
"The same at the mix of workloads that is compared.": "按比较所用的负载构成折算后的平均耗时。"
"Change By Stage": "各环节的变化"
"Own time per step. The changes add up to that of the step.":
  "每个迭代步的独占耗时。各项变化之和等于迭代步的变化。"
"Change By Phase": "各阶段的变化"
"Self time per launch, over all cores. The effect is that on a mean core.":
  "每次下发中所有核的自身耗时之和。effect 是平均到一个核上的影响。"
"Change By Wait": "各项等待的变化"
"Per launch and core. A wait changes because the work that it waits for does.":
  "每次下发、每个核的等待时间。等待的变化源于它所等待的工作。"
"Change By Kernel": "各 kernel 的变化"
"The effect leaves out what other kernels hide.":
  "effect 不含被其他 kernel 掩盖的部分。"
"Change By Thread": "各线程的变化"
"The wait for a CPU, per second of the trace.": "trace 每秒内等待 CPU 的时间。"
"Change By Workload": "各负载的变化"
"The mean time of steps that do equal work.": "工作量相同的迭代步的平均耗时。"
"Change By Rank": "各 rank 的变化"
"New": "新增"
"What only the runs after have.": "仅在修改后出现的项。"
"Gone": "消失"
"What only the runs before have.": "仅在修改前出现的项。"
"Change By Host Call": "各 Host 调用的变化"
"Self time per step.": "每个迭代步的自身耗时。"
"Changed Counts": "次数的变化"
"Other Changes": "其他变化"
"Runs": "各次运行"
"takes longer": "耗时增加"
"takes less time": "耗时减少"
"Largest Changes": "最大的变化"
"Before And After": "修改前后对比"
"Step time": "迭代步耗时"
"Wall time per launch": "每次下发的墙钟时间"
"Kernel time per launch": "每次下发的 kernel 耗时"
"Time per communication operator": "每个通信算子的耗时"
"The wait for a CPU per second": "每秒等待 CPU 的时间"
"Wall time": "墙钟时间"
"By stage: %s.": "按环节：%s。"
"By kernel: %s.": "按 kernel：%s。"
"By phase, per core: %s.": "按阶段（每核）：%s。"
"Waits, per core: %s.": "等待（每核）：%s。"
"By thread: %s.": "按线程：%s。"
"The work of %s changed by %s, and no other rank's by more than %s.":
  "%s 的工作耗时变化了 %s，其他 rank 的变化都不超过 %s。"
"Each side was measured once, so the noise is unknown.":
  "修改前后各只测量了一次，因此噪声未知。"
"The scatter within the two runs puts the noise at %.1f%%; repeated runs may differ by more.":
  "根据两次运行内部的波动，噪声约为 %.1f%%；重复运行之间的差异可能更大。"
"Over %zu runs before and %zu after, the noise is %.1f%%.":
  "根据修改前 %zu 次、修改后 %zu 次运行，噪声为 %.1f%%。"
"%s grew by %.1f%%": "%s增加了 %.1f%%"
"%s fell by %.1f%%": "%s减少了 %.1f%%"
"%s grew by %.1f%%, most in %s": "%s增加了 %.1f%%，主要来自 %s"
"%s fell by %.1f%%, most in %s": "%s减少了 %.1f%%，主要来自 %s"
"%s is unchanged (%+.1f%%)": "%s没有变化（%+.1f%%）"
"%s is unchanged (%+.1f%%), but its stages shifted: %s":
  "%s没有变化（%+.1f%%），但各环节此消彼长：%s"
"%s differs by %+.1f%%, which is within the noise": "%s相差 %+.1f%%，在噪声范围内"
"To resolve a change this small, measure more runs of each side.":
  "要分辨这么小的变化，请在修改前后各多测几次。"
"Start with the largest change. To rule out noise, give each side a folder of three or more runs.":
  "先从变化最大的一项查起。要排除噪声，请为修改前后各提供一个含三次以上运行的目录。"
"Start with the largest change.": "先从变化最大的一项查起。"
"%s: %s before, %s after (%+.1f%%).": "%s：修改前 %s，修改后 %s（%+.1f%%）。"
"The workload changed; speed is compared at equal workload":
  "负载发生了变化；速度按相同负载比较"
"The workload changed entirely, so the change in speed is unknown":
  "负载完全不同，因此速度的变化未知"
"Whatever the workload, the mean is %s before and %s after.":
  "不区分负载时，平均耗时修改前为 %s，修改后为 %s。"
"Of that change, %s is speed and %s is workload.": "其中 %s 来自速度，%s 来自负载。"
"The workloads that every run has cover %.0f%% of the time before and %.0f%% after.":
  "各次运行共有的负载占修改前耗时的 %.0f%%，占修改后的 %.0f%%。"
"For a full comparison, run the same batch sizes and lengths on both sides.":
  "要完整比较，请在修改前后使用相同的 batch 大小和序列长度。"
"The load of the experts changed by %+.0f%%, so not all of the change is speed":
  "专家负载变化了 %+.0f%%，因此耗时的变化不全是速度的变化"
"A rank has %.0f %s per launch before, and %.0f after.":
  "每个 rank 每次下发的 %2$s 数：修改前 %1$.0f，修改后 %3$.0f。"
"To compare speed alone, give both sides the same tokens and routing.":
  "若只想比较速度，请在修改前后使用相同的 token 和路由。"
"The sides have different numbers of ranks: %lld before, %lld after":
  "rank 数不同：修改前 %lld 个，修改后 %lld 个"
"Figures are those of a mean rank, whose work may differ.":
  "各数值按平均每个 rank 计，而每个 rank 的工作量可能不同。"
"Steps are delimited differently: by %s before, by %s after":
  "迭代步的划分方式不同：修改前按 %s，修改后按 %s"
"Idle time around the steps may count on one side only.":
  "迭代步前后的空闲时间可能只计入了其中一方。"
"The sides have little in common": "修改前后的共同点很少"
"What both have takes %.1f%% of the time before and %.1f%% after.":
  "两者共有的部分占修改前耗时的 %.1f%%，占修改后的 %.1f%%。"
"Check that they are runs of the same program.": "请确认它们是同一个程序的运行。"
"before": "修改前"
"after": "修改后"
"%s, in all": "%s（总计）"
"The time before; empty for a count.": "修改前的耗时；计数项为空。"
"The time after.": "修改后的耗时。"
"The model of its devices.": "设备型号。"
"The ranks of its job, where a profile states them.":
  "作业的 rank 总数（profile 中有记录时）。"
"Change By Cause": "按原因的变化"
"Time on the critical path of a step. The changes add up to that of the step.":
  "一个迭代步的关键路径上的耗时。各项变化之和等于迭代步的变化。"
"Causes In Detail": "原因明细"
"The function, call or stage behind each cause.":
  "每个原因对应的函数、调用或环节。"
"To judge a change of the code, record both sides on the same setup.":
  "要评估代码修改的效果，请在相同配置下采集修改前后的数据。"
"The sides ran on different devices: %s before, %s after":
  "两侧的设备不同：修改前为 %s，修改后为 %s"
"Every change includes that of the device.": "每一项变化都包含设备差异的影响。"
"The jobs differ in world size: %lld ranks before, %lld after":
  "两侧作业的规模不同：修改前 %lld 个 rank，修改后 %lld 个"
"The sides differ in batch: more steps of %s before, more of %s after.":
  "两侧的 batch 不同：修改前 %s 的迭代步较多，修改后 %s 的较多。"
"The sides differ in batch or model size: %s before, %s after":
  "两侧的 batch 或模型大小不同：修改前为 %s，修改后为 %s"
"The input shapes that both sides have take under a tenth of the kernels' time.":
  "两侧共有的输入形状只占 kernel 耗时的不到十分之一。"
"Only the durations of kernels are compared, since one side has no timeline":
  "有一侧没有时间线，因此只比较 kernel 的耗时"
"Step time, idle time and findings were not compared.":
  "未比较迭代步耗时、空闲时间和结论。"
"%s grew by %.1f%%, with %s more for: %s": "%s增加了 %.1f%%，其中 %s 来自：%s"
"%s fell by %.1f%%, with %s less for: %s": "%s减少了 %.1f%%，其中 %s 来自：%s"
"By cause, on the critical path: %s.": "按关键路径上的原因：%s。"
"Most of the gain: %s, %s.": "收益主要来自：%s，%s。"
