"an unknown thread":
  "未知线程"
"the idle task":
  "idle 任务"
"Pin thread %lld to a quiet CPU on its device's NUMA node, such as CPU %lld: `taskset -pc %lld %lld`.":
  "把线程 %lld 绑定到其设备所在 NUMA 节点上的空闲 CPU，例如 CPU %lld：`taskset -pc %lld %lld`。"
"No traced CPU is quiet. Run fewer threads (data loader workers, OMP_NUM_THREADS), then pin thread %lld to a CPU of its own: `taskset -pc CPU %lld`.":
  "被记录的 CPU 都不空闲。先减少线程数（数据加载 worker、OMP_NUM_THREADS），再把线程 %lld 绑定到独占的 CPU：`taskset -pc CPU %lld`。"
"Pin thread %lld to a CPU of its own: `taskset -pc CPU %lld`.":
  "把线程 %lld 绑定到独占的 CPU：`taskset -pc CPU %lld`。"
"CPU %lld was idle meanwhile. Long waits point to a cgroup's CPU quota (see nr_throttled in cpu.stat): raise it. Short ones point to deep idle states: `cpupower -c %lld idle-set -D 10`.":
  "其间 CPU %lld 处于空闲。长时间等待多因 cgroup 的 CPU 配额（见 cpu.stat 中的 nr_throttled），请调高配额；短时间等待多因深度空闲状态：`cpupower -c %lld idle-set -D 10`。"
"%s Keep %s off that CPU, or lower its priority: `renice -n 10 -p %lld`.":
  "%s让 %s 避开该 CPU，或降低其优先级：`renice -n 10 -p %lld`。"
"Every CPU takes its own %s, so it cannot be moved. To quiet CPU %lld, boot with `nohz_full=%lld rcu_nocbs=%lld` and pin only thread %lld there.":
  "每个 CPU 各自处理 %s，因此无法迁走。要让 CPU %lld 少受打扰，请以 `nohz_full=%lld rcu_nocbs=%lld` 启动，并只把线程 %lld 绑定到它。"
"%s runs where its device's hard interrupt arrives. Find that in /proc/interrupts, and move it off CPU %lld through /proc/irq/N/smp_affinity_list.":
  "%s 在对应硬中断到达的 CPU 上运行。请在 /proc/interrupts 中找到该硬中断，并通过 /proc/irq/N/smp_affinity_list 把它移出 CPU %lld。"
"Move %s off CPU %lld: stop irqbalance, then `echo %s > /proc/irq/%lld/smp_affinity_list`.":
  "把 %s 移出 CPU %lld：先停止 irqbalance，再执行 `echo %s > /proc/irq/%lld/smp_affinity_list`。"
"The clock offset is %lld ns (%s); no event of the profile could check it.":
  "时钟偏移为 %lld ns（%s）；profile 中没有可用于校验它的事件。"
"At a clock offset of %lld ns (%s), %.1f %% of %lld events of the profile start while their thread is on a CPU.":
  "时钟偏移取 %1$lld ns（%2$s）时，profile 的 %4$lld 个事件中有 %3$.1f %% 在其线程占有 CPU 时开始。"
"Record both at the same time on the same host, with `trace-cmd record -C mono_raw`. For another clock, give epoch time less trace time with --clock-offset.":
  "请在同一台 Host 上同时采集两者，并使用 `trace-cmd record -C mono_raw`。若使用其他时钟，请用 --clock-offset 给出 epoch 时间减去 trace 时间的差值。"
"The time windows of %s and %s do not overlap, so no gap is blamed.":
  "%s 与 %s 的时间窗口不重叠，因此未对间隙归因。"
"By the nearest clock offset, %lld ns (%s), they are %s apart.":
  "按最接近的时钟偏移 %lld ns（%s）计算，两者相隔 %s。"
"The clock offset between %s and %s is unknown, so no gap is blamed.":
  "%s 与 %s 之间的时钟偏移未知，因此未对间隙归因。"
"The profile has no monotonic anchor, the trace has no clock marker, and as they are their time windows do not overlap.":
  "profile 没有单调时钟锚点，trace 没有时钟标记，且两者原始的时间窗口不重叠。"
"%s has none of the threads that launch the work of %s, so no gap is blamed.":
  "%s 中没有任何为 %s 下发任务的线程，因此未对间隙归因。"
"The two overlap for %s.":
  "两者重叠 %s。"
"If the job ran in a container, map its thread ids with --pid-mapping. Also check that the profile has host activity, and that the trace covers the job's CPUs.":
  "如果作业运行在容器中，请用 --pid-mapping 映射线程号。另请确认 profile 含有 Host 侧活动，且 trace 覆盖了作业所用的 CPU。"
"The thread activity in %s contradicts %s, so no gap is blamed.":
  "%s 中的线程活动与 %s 矛盾，因此未对间隙归因。"
"The same goes for %zu more profile(s).":
  "另有 %zu 个 profile 情况相同。"
"The thread activity in %s contradicts the given clock offset.":
  "%s 中的线程活动与给定的时钟偏移矛盾。"
"The offset is used all the same. Check it, or leave --clock-offset out.":
  "该偏移仍被采用。请核对它，或去掉 --clock-offset。"
"The Gap That The Scheduler Hurt Most":
  "受调度影响最大的间隙"
"Time 0 is when the device ran out of work.":
  "时间 0 是设备无任务可做的时刻。"
"Rank %lld":
  "rank %lld"
"Device":
  "Device"
"idle before %s":
  "%s 之前的空闲"
"Rank %lld's device sat idle for %s while thread %s was displaced by %s":
  "rank %lld 的设备空闲了 %s，其间线程 %s 被 %s 挤占"
"Rank %lld's device sat idle for %s while thread %s was runnable on an idle CPU":
  "rank %lld 的设备空闲了 %s，其间线程 %s 已就绪，而 CPU 处于空闲"
"Rank %lld's device sat idle for %s while thread %s was interrupted by %s":
  "rank %lld 的设备空闲了 %s，其间线程 %s 被 %s 中断"
"Rank %lld's device sat idle for %s while thread %s slept, until %s woke it":
  "rank %lld 的设备空闲了 %s，其间线程 %s 在睡眠，直到被 %s 唤醒"
"It waits for %s, through a lock, the GIL or a queue. See in host_waits whether that thread is short of CPU; if not, let it work further ahead, as by prefetching.":
  "它通过锁、GIL 或队列等待 %s。请在 host_waits 中查看该线程是否缺少 CPU；若不缺，可用预取等方式让它提前工作。"
"It waits for a timer, for I/O or for the device. `perf record -g -e sched:sched_switch -t %lld` shows the call that blocks.":
  "它在等待定时器、I/O 或设备。`perf record -g -e sched:sched_switch -t %lld` 可显示阻塞的调用。"
"Rank %lld's device sat idle for %s while thread %s ran slow host code":
  "rank %lld 的设备空闲了 %s，其间线程 %s 在执行较慢的 Host 代码"
"The thread had its CPU, so pinning will not help. Launch less often (graph mode, fused operators, larger batches) and remove synchronizing calls. Profiling with stacks also slows the host.":
  "该线程一直占有 CPU，绑核没有帮助。请减少下发次数（图模式、融合算子、更大的 batch）并去掉同步调用。采集调用栈也会拖慢 Host。"
"Interrupts are unknown; any that hit the thread are counted here.":
  "中断情况未知；打断该线程的中断都计入此处。"
"The scheduler trace does not say what thread %lld did while rank %lld's device waited %s for it":
  "调度 trace 未记录线程 %lld 的状态，而 rank %lld 的设备为它等待了 %s"
"Record wake-ups too, and with a buffer that loses no event.":
  "请同时记录唤醒事件，并使用不会丢事件的缓冲区。"
"The trace lacks this thread. Record all CPUs and, for a container, give --pid-mapping.":
  "trace 中没有该线程。请记录所有 CPU；若在容器中，请给出 --pid-mapping。"
"That is %.1f %% of the %s that both recordings cover, in %lld gap(s) that waited for this thread; the most in one gap is %s.":
  "在两份记录共同覆盖的 %2$s 中占 %1$.1f %%，分布于 %3$lld 个等待该线程的间隙；单个间隙中最多 %4$s。"
"With %zu other thread(s) or interrupt(s), this cause costs it %s, or %.1f %%.":
  "加上另外 %zu 个线程或中断，此原因共造成 %s，占 %.1f %%。"
"Rank %lld is idle for %s while traced. Descheduled: %s; interrupted: %s; asleep: %s; host code: %s.":
  "rank %lld 在记录期间空闲 %s。被挤占：%s；被中断：%s；睡眠：%s；Host 代码：%s。"
"Why The Device Waited":
  "设备为何等待"
"The device's idle time while the scheduler was traced, by what the thread that owed it the next task was doing. Queued gaps did not wait for the host.":
  "记录调度期间设备的空闲时间，按应下发下一个任务的线程当时的状态划分。queued 间隙并未等待 Host。"
"Device Idle Time By Thread And Cause":
  "按线程和原因划分的设备空闲时间"
"Gaps That Waited For The Host":
  "等待 Host 的间隙"
"Those in which a thread was descheduled longest come first.":
  "线程被挤占最久的排在前面。"
"Clock Alignment":
  "时钟对齐"
"An offset is right when the profile's threads are on a CPU whenever one of their events starts.":
  "若 profile 中每个事件开始时其线程都占有 CPU，则偏移正确。"
"Record with a larger buffer, as in `trace-cmd record -b 40960`, or with fewer events.":
  "请使用更大的缓冲区（如 `trace-cmd record -b 40960`），或减少记录的事件。"
"The scheduler trace lost at least %lld event(s).":
  "调度 trace 至少丢失了 %lld 个事件。"
"The scheduler trace lost an unknown number of events.":
  "调度 trace 丢失了数量未知的事件。"
"%zu hole(s) are marked, and %lld run slice(s) were dropped for want of an end. Run times are too low, and waits near a hole too high.":
  "标记了 %zu 处缺口，%lld 个运行片段因缺少结束而被丢弃。运行时间偏低，缺口附近的等待时间偏高。"
"The oldest events of the scheduler trace were overwritten.":
  "调度 trace 中最早的事件已被覆盖。"
"The oldest %lld event(s) of the scheduler trace were overwritten.":
  "调度 trace 中最早的 %lld 个事件已被覆盖。"
"Only the end of the recording is left, and the events of busy CPUs begin later than those of quiet ones.":
  "只保留了记录的末尾部分，且繁忙 CPU 的事件比空闲 CPU 的开始得晚。"
"This kernel prints thread states wrongly, so preemptions, waits and sleep are unknown.":
  "该内核输出的线程状态有误，因此抢占、等待和睡眠均未知。"
"The idle task, which never sleeps, always leaves in state S. Run times and counts are right.":
  "从不睡眠的 idle 任务总是以状态 S 切出。运行时间和次数是正确的。"
"Record on a newer kernel.":
  "请在更新的内核上记录。"
"The scheduler trace was converted by MindStudio Insight, so its totals are lower than those of the raw text.":
  "调度 trace 经 MindStudio Insight 转换，因此各项合计低于原始文本。"
"The converter leaves out kernel workers, migrations, wakers and unfinished slices.":
  "转换器略去了内核工作线程、迁移、唤醒者和未结束的片段。"
"Analyze the text that it was made from, if you have it.":
  "如果还有转换前的文本，请直接分析它。"
"The kernel prints shifted states.":
  "内核输出的状态有错位。"
"The trace has no tgid column.":
  "trace 没有 tgid 列。"
"No %s event was recorded.":
  "未记录 %s 事件。"
"run time and switches":
  "运行时间与切换"
"preemptions":
  "抢占"
"sleep and wake-up wait":
  "睡眠与唤醒等待"
"migrations":
  "迁移"
"hard interrupts":
  "硬中断"
"soft interrupts":
  "软中断"
"processes":
  "进程"
"Unknown in this scheduler trace: %s.":
  "此调度 trace 中未知的内容：%s。"
"The events that would tell are absent. Where the CSV files hold 0 for these, it means not measured.":
  "缺少相应的事件。CSV 文件中这些项为 0 表示未测量。"
"`trace-cmd record -C mono_raw -e sched -e irq` records them all.":
  "`trace-cmd record -C mono_raw -e sched -e irq` 可记录全部所需事件。"
"The trace is %s.":
  "对应的 trace 是 %s。"
"Thread %s waited %s for a CPU, longest behind %s":
  "线程 %s 等待 CPU 达 %s，其中 %s 占用最久"
"Thread %s waited %s for a CPU, longest while that CPU was idle":
  "线程 %s 等待 CPU 达 %s，其中该 CPU 空闲的时间最长"
"It was runnable without a CPU for %.1f %% of the trace, and ran for %s. Its longest wait was %s.":
  "它在 trace 的 %.1f %% 时间里已就绪却没有 CPU，运行了 %s。最长一次等待为 %s。"
"For %s the CPU was held by %s, mainly CPU %lld.":
  "其中 %s 由 %s 占用，主要在 CPU %lld。"
"Its waits after wake-ups are unknown, and come on top.":
  "它被唤醒后的等待时间未知，尚未计入。"
"Thread %s is switched out %.0f times a second":
  "线程 %s 每秒被切出 %.0f 次"
"%lld of its %lld switches were preemptions.":
  "它的 %2$lld 次切换中有 %1$lld 次是抢占。"
"Look for a contended lock or the GIL, and hand it work in larger pieces. `perf record -g -e sched:sched_switch -t %lld` shows where it blocks.":
  "请排查锁或 GIL 的竞争，并以更大的粒度给它分配工作。`perf record -g -e sched:sched_switch -t %lld` 可显示它阻塞的位置。"
"Thread %s moves to another CPU %.0f times a second":
  "线程 %s 每秒更换 CPU %.0f 次"
"It was migrated %lld times, and each time left its caches behind.":
  "它被迁移了 %lld 次，每次都丢下了缓存。"
"Migrations are unknown, but it resumed on another CPU %lld times.":
  "迁移情况未知，但它有 %lld 次在另一个 CPU 上恢复运行。"
"Interrupts take %.1f %% of the CPU time of thread %s":
  "中断占用了线程 %2$s 的 CPU 时间的 %1$.1f %%"
"%s hit it %lld time(s), for %s.":
  "%s 打断它 %lld 次，共 %s。"
"%s %zu thread(s) reach the first limit.":
  "%s有 %zu 个线程达到第一档阈值。"
"1,000 a second is a warning, and above 5,000 is severe.":
  "每秒 1,000 次为警告，超过 5,000 次为严重。"
"10 a second is a warning, and above 50 is severe.":
  "每秒 10 次为警告，超过 50 次为严重。"
"1 %% is a warning, and above 5 %% is severe.":
  "1 %% 为警告，超过 5 %% 为严重。"
"As far as the recorded events tell, no host thread is short of CPU.":
  "就已记录的事件来看，没有 Host 线程缺少 CPU。"
"Unknown: the trace lacks the events that would tell.":
  "未知：trace 缺少相应的事件。"
"%s Unknown, and not shown: %s.":
  "%s未知且未显示：%s。"
"Host Threads Waiting For A CPU":
  "等待 CPU 的 Host 线程"
"A thread that is runnable but has no CPU is starved. Sleep is not counted.":
  "已就绪却没有 CPU 的线程处于饥饿状态。睡眠不计入。"
"Who Held The CPU":
  "谁占用了 CPU"
"The main holders, for the threads with the longest waits.":
  "等待最久的那些线程的主要占用者。"
"Host Switches, Migrations And Interrupts":
  "Host 切换、迁移与中断"
"The busiest threads first. A warning starts at 1,000 switches or 10 moves a second, or 1 %% in interrupts.":
  "最忙的线程在前。每秒 1,000 次切换或 10 次迁移，或中断占 1 %% 即为警告。"
"What The Scheduler Trace Can Tell":
  "调度 trace 能提供的信息"
"A figure whose events were not recorded is unknown, even where a table holds 0.":
  "未记录相应事件的指标即为未知，即使表中为 0。"
"The busiest first.":
  "最忙的在前。"
"Host Threads":
  "Host 线程"
"Host Threads By Name":
  "按名称汇总的 Host 线程"
"Host Processes":
  "Host 进程"
"Host CPUs":
  "Host CPU"
"Host Interrupts":
  "Host 中断"
"Interrupts without handler events, such as the local timer of x86, are invisible.":
  "没有处理函数事件的中断（如 x86 的本地定时器）不可见。"
"Interrupts By Thread":
  "各线程的中断"
"The longest first.":
  "最长的在前。"
"Scheduler Traces":
  "调度 trace"
"Event counts include the idle task.":
  "事件数包含 idle 任务。"
"Host Threads That Want The Most CPU":
  "CPU 需求最大的 Host 线程"
"Busiest CPUs":
  "最忙的 CPU"
"Longest Interrupts":
  "耗时最长的中断"
"Host Scheduler Analysis":
  "Host 调度分析"
"What each scheduler trace holds.":
  "每个调度 trace 的内容。"
"The file's name.":
  "文件名。"
"CPUs that logged an event.":
  "记录过事件的 CPU 数。"
"The first time stamp.":
  "第一个时间戳。"
"The last time stamp.":
  "最后一个时间戳。"
"Threads, without the idle task.":
  "线程数，不含 idle 任务。"
"Events of this kind.":
  "此类事件的数量。"
"Lines that mark lost events.":
  "标记事件丢失的行数。"
"Run slices whose end was lost.":
  "丢失了结束事件的运行片段数。"
"Interrupt exits without an entry.":
  "没有对应进入事件的中断退出数。"
"The run time of all threads.":
  "所有线程的运行时间。"
"Where each host thread's time went.":
  "每个 Host 线程的时间去向。"
"Its last name.":
  "它最后的名称。"
"Time on a CPU in whole slices, interrupts included.":
  "完整片段中占有 CPU 的时间，含中断。"
"Time on a CPU in slices that the end of the trace cuts.":
  "被 trace 结尾截断的片段中占有 CPU 的时间。"
"Times switched out.":
  "被切出的次数。"
"Times switched out while still runnable.":
  "仍就绪时被切出的次数。"
"Time from a wake-up to the CPU.":
  "从被唤醒到获得 CPU 的时间。"
"Time from a preemption back to the CPU.":
  "从被抢占到重获 CPU 的时间。"
"The longest single wait for a CPU.":
  "单次等待 CPU 的最长时间。"
"Time asleep, up to the wake-up.":
  "被唤醒之前的睡眠时间。"
"Sleep and wait together, where no wake-up parts them.":
  "没有唤醒事件可供区分时，睡眠与等待之和。"
"Moves to another CPU, by sched_migrate_task.":
  "迁移到其他 CPU 的次数，依据 sched_migrate_task。"
"Times switched in on another CPU than the last.":
  "在与上次不同的 CPU 上切入的次数。"
"Hard interrupts taken.":
  "硬中断次数。"
"Time in hard interrupts.":
  "硬中断时间。"
"Soft interrupts taken.":
  "软中断次数。"
"Time in soft interrupts, without nested hard ones.":
  "软中断时间，不含嵌套的硬中断。"
"Each interrupt on all CPUs, idle ones included.":
  "每个中断在所有 CPU（含空闲 CPU）上的合计。"
"The kind of interrupt: hard or soft.":
  "中断类型：hard 或 soft。"
"The IRQ number, or the softirq vector.":
  "IRQ 号或软中断向量。"
"The interrupt's name.":
  "中断名称。"
"Completed handlers.":
  "已完成的处理次数。"
"Their time, without nested handlers.":
  "处理时间，不含嵌套的处理。"
"Which interrupt hit which thread.":
  "哪个中断打断了哪个线程。"
"Where: the CPU with over half of the time, or else a recent one.":
  "位置：占一半以上时间的 CPU，否则为较近的一个。"
"Host threads, added up by name.":
  "按名称汇总的 Host 线程。"
"The threads' name.":
  "线程名称。"
"How many threads.":
  "线程数。"
"Host threads, added up by process.":
  "按进程汇总的 Host 线程。"
"The process id; empty for threads of no known process.":
  "进程号；所属进程未知时为空。"
"The name of its main thread, or else of its busiest.":
  "主线程的名称，否则为最忙线程的名称。"
"The load of each CPU.":
  "每个 CPU 的负载。"
"The CPU.":
  "CPU 编号。"
"Its busy time over its busy and idle time.":
  "忙碌时间占忙碌与空闲时间之和的比例。"
"Time with a thread on it.":
  "有线程运行的时间。"
"Time with the idle task on it.":
  "运行 idle 任务的时间。"
"The runnable waits that ended on it.":
  "在该 CPU 上结束的就绪等待时间。"
"Its context switches.":
  "上下文切换次数。"
"The threads that waited for a CPU, longest first.":
  "等待过 CPU 的线程，最久的在前。"
"Time runnable without a CPU.":
  "已就绪却没有 CPU 的时间。"
"That time over the length of the trace.":
  "该时间占 trace 时长的比例。"
"Time on a CPU.":
  "占有 CPU 的时间。"
"The thread that held the CPU longest meanwhile.":
  "其间占用 CPU 最久的线程。"
"The name of that thread.":
  "该线程的名称。"
"How long it held the CPU meanwhile.":
  "其间它占用 CPU 的时间。"
"Who held the CPU while the threads with the longest waits were runnable.":
  "等待最久的线程处于就绪状态时，是谁占用了 CPU。"
"The holder: 0 is the idle task, empty is unknown.":
  "占用者：0 是 idle 任务，空表示未知。"
"The CPU on which most of that was.":
  "其中大部分时间所在的 CPU。"
"How often each thread is switched, moved and interrupted; empty is unknown.":
  "每个线程被切换、迁移和中断的频率；空表示未知。"
"Switches over the length of the trace.":
  "切换次数除以 trace 时长。"
"Migrations or, where they are unknown, CPU changes.":
  "迁移次数；未知时为更换 CPU 的次数。"
"Moves over the length of the trace.":
  "迁移次数除以 trace 时长。"
"Time in interrupts.":
  "中断时间。"
"That time over the time on a CPU.":
  "该时间与占有 CPU 时间之比。"
"Which figures the recorded events can give.":
  "已记录的事件能给出哪些指标。"
"The figure.":
  "指标。"
"known or unknown.":
  "known（已知）或 unknown（未知）。"
"Why it is unknown.":
  "未知的原因。"
"How each profile lines up with its scheduler trace.":
  "每个 profile 与其调度 trace 的对齐情况。"
"The profile's row of sources.":
  "该 profile 在 sources 中的行。"
"The rank of the device.":
  "设备的 rank。"
"The scheduler trace's row of sources.":
  "该调度 trace 在 sources 中的行。"
"aligned, mismatch, no_threads, no_overlap or no_anchor.":
  "aligned、mismatch、no_threads、no_overlap 或 no_anchor。"
"Where the offset is from: given, mono_raw, mono, parent_ts, realtime_ts or epoch.":
  "偏移的来源：given、mono_raw、mono、parent_ts、realtime_ts 或 epoch。"
"Epoch time less trace time.":
  "epoch 时间减去 trace 时间。"
"The time that both cover; below 0, how far apart they are.":
  "两者共同覆盖的时间；小于 0 时表示相隔多远。"
"Events of the profile whose thread's state is known.":
  "profile 中线程状态已知的事件数。"
"The part of them that start with it on a CPU.":
  "其中开始时线程占有 CPU 的比例。"
"How sure the offset is: high, medium or low.":
  "偏移的可信度：high、medium 或 low。"
"The device gaps that waited for the host, split by what its threads did.":
  "等待 Host 的设备间隙，按 Host 线程的状态拆分。"
"The step of the next task.":
  "下一个任务所属的迭代步。"
"The start, in the profile's clock.":
  "开始时间，使用 profile 的时钟。"
"The length of the gap.":
  "间隙的长度。"
"The task that ends the gap.":
  "结束该间隙的任务。"
"The thread that issued it.":
  "发起该任务的线程。"
"The thread that launched it.":
  "下发该任务的线程。"
"The responsible thread waited for a CPU.":
  "责任线程在等待 CPU。"
"An interrupt ran in its place.":
  "中断占用了它的 CPU。"
"It slept.":
  "它在睡眠。"
"It ran its own code.":
  "它在执行自己的代码。"
"The trace does not say what it did.":
  "trace 未记录它的状态。"
"From the launch to the start of the task.":
  "从下发到任务开始的时间。"
"The device's idle time while the scheduler was traced, by cause.":
  "记录调度期间设备的空闲时间，按原因划分。"
"descheduled, interrupted, asleep, host_code, unknown, after_launch or queued.":
  "descheduled、interrupted、asleep、host_code、unknown、after_launch 或 queued。"
"The device's idle time.":
  "设备的空闲时间。"
"That time over the time that both recordings cover.":
  "该时间占两份记录共同覆盖时间的比例。"
"The gaps that it is in.":
  "涉及的间隙数。"
"The most in one gap.":
  "单个间隙中的最大值。"
"The responsible thread.":
  "责任线程。"
"The thread that held the CPU, or that woke it.":
  "占用 CPU 或唤醒它的线程。"
"The CPU of the longest stretch.":
  "最长一段所在的 CPU。"
"Each rank's idle time while the scheduler was traced, by cause.":
  "记录调度期间每个 rank 的空闲时间，按原因划分。"
"The next task was launched before the gap began.":
  "下一个任务在间隙开始前已下发。"
"%s: Context Switches":
  "%s：上下文切换"
"%s: Migrations":
  "%s：迁移"
"%s: Interrupt Time":
  "%s：中断时间"
"Top 10 by Running Time":
  "运行时间前 10 名"
"Top 10 Interrupts by Time":
  "中断耗时前 10 名"
"Top 10 Interrupts by Count":
  "中断次数前 10 名"
