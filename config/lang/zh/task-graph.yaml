# Task graphs.
"A ready task queues for a busy core":
  "就绪的任务排队等待繁忙的核"
"A ready task waits for the scheduler":
  "就绪的任务等待调度器"
"A task runs":
  "任务在运行"
"Of the wall time of %s, the dependencies alone need %s, and each %s core has %s of work. Without this limit it would be %s.":
  "在 %s 的总耗时中，仅依赖关系就需要 %s，每个 %s 核有 %s 的工作。去掉此限制后为 %s。"
"The path runs for %s, queues for busy cores for %s, and waits %s for dispatch.":
  "该路径运行 %s，排队等待繁忙的核 %s，等待派发 %s。"
"The figures are of the longest run, %s.":
  "这些数字来自最长的一次运行：%s。"
"The %s cores set the limit: each has %s of work, %s of it in %s":
  "%s 核是瓶颈：每个核有 %s 的工作，其中 %s 属于 %s"
"Shorten those tasks, or move work to another kind of core. A better order alone cannot go below %s.":
  "请缩短这些任务，或把工作移到另一类核上。仅靠调整顺序无法低于 %s。"
"The dependencies set the limit: their longest chain needs %s, chiefly for %s":
  "依赖关系是瓶颈：最长的依赖链需要 %s，主要用于 %s"
"Split those tasks over more cores, or let their successors start on a part of the result. More cores alone gain nothing.":
  "请把这些任务拆分到更多核上，或让后继任务在部分结果就绪时即开始。仅增加核数没有收益。"
"Dispatch costs %s: tasks that are ready wait although their core is free":
  "派发耗费 %s：任务已就绪且核空闲，却仍在等待"
"Make fewer and longer tasks, by fusing short ones or with larger tiles, and submit those of the path first.":
  "请通过融合短任务或增大 tile 来减少任务数、加长任务，并优先提交路径上的任务。"
"Each %s core works for %s of %s; without the tasks' dependencies, the rest was not checked":
  "每个 %s 核工作 %s，总耗时为 %s；缺少任务依赖关系，其余部分未检查"
"Put the deps.json of the same program beside the records.":
  "请把同一程序的 deps.json 放在记录文件旁边。"
"%s has no dependency between two tasks that ran.":
  "%s 中已运行的任务之间没有依赖关系。"
"Limits Of The Task Graph":
  "任务图的限制因素"
"No run can be shorter than what its dependencies or its busiest kind of core need.":
  "一次运行不可能短于其依赖关系或最繁忙的一类核所需的时间。"
"The Path Of Tasks":
  "任务路径"
"What each limit of a task graph needs, and the run without it.":
  "任务图的每种限制所需的时间，以及去掉它之后的运行时间。"
"capacity, dependencies or dispatch.":
  "capacity、dependencies 或 dispatch。"
"The cores of that group.":
  "该组的核数。"
"The work of a core, the longest chain of tasks, or the path's waits for dispatch.":
  "单个核的工作量、最长的任务链，或路径上等待派发的时间。"
"The wall time with unlimited cores of that group, with evenly spread work, or with instant dispatch.":
  "该组核数不限、工作均匀分布或即时派发时的总耗时。"
"The tasks with most of that work, or of the path.":
  "在该工作量或该路径中占比最大的任务。"
"Their part of it.":
  "它们所占的时间。"
"The chain of dependencies that ends last, in order.":
  "最后结束的依赖链，按顺序排列。"
"The task's start, after that of the first task.":
  "该任务的开始时间，从第一个任务开始算起。"
"The name.":
  "名称。"
"From the end of its dependencies until its core is free.":
  "从其依赖结束到其所在核空闲。"
"From then to its start.":
  "从那时起到它开始。"
"Its duration.":
  "它的时长。"
"no time in the tasks %s":
  "任务 %s 不占时间"
"no waiting for dispatch":
  "不等待分发"
"The run takes %s, and would take %s (%+.1f %%) if each task kept its core.":
  "本次运行耗时 %s；若各任务仍在原来的核上，将耗时 %s（%+.1f %%）。"
