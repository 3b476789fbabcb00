# Ascend profiles.
"%s: %zu row(s) without a start or a duration were dropped; %s.":
  "%s：已丢弃 %zu 行缺少开始时间或时长的数据；%s。"
"line %zu has \"%s\"": "第 %zu 行为“%s”"
"Export the profile again.": "请重新导出性能数据。"
"%s: %zu row(s) without a start, or with an end before it, were dropped.":
  "%s：已丢弃 %zu 行缺少开始时间或结束早于开始的数据。"
"%s: %zu communication task(s) have no op or no time and are left out.":
  "%s：%zu 个通信任务没有所属算子或时间，未计入。"
"%s: %zu task(s) without an op, a start or a duration were dropped.":
  "%s：已丢弃 %zu 个缺少算子、开始时间或时长的任务。"
"A database is passed over. %s.": "已跳过一个数据库。%s。"
"The other files of the profile are used instead.": "改用这份性能数据中的其他文件。"
"Ranks that the profiles do not record are taken from their names.":
  "性能数据中未记录的 rank 取自其名称。"
"The source is %s.": "输入为 %s。"
"%s was profiled at level 0: kernels, steps and overlap are analyzed, but it has no communication tasks, operator types or shapes.":
  "%s 以 level 0 采集：可以分析 kernel、迭代步和重叠，但没有通信任务、算子类型和形状。"
"For wait against transit, bandwidth and rooflines, profile at level 1.":
  "如需分析等待与传输、带宽和 roofline，请以 level 1 采集。"
"%s: %zu of its %zu rows have no task in the timeline and are left out.":
  "%1$s：%3$zu 行中有 %2$zu 行在时间线里没有对应的任务，未计入。"
"Check that both files are whole and of one export, or name the CSV to analyze it alone.":
  "请检查两个文件是否完整且来自同一次导出，或直接指定该 CSV 单独分析。"
"%s cannot be read, so kernels have no operator types.":
  "无法读取 %s，因此 kernel 没有算子类型。"
"Analyze that file alone to see what is wrong with it.": "单独分析该文件可查看问题所在。"
"%s: %zu communication task(s) belong to no op and are left out of the communication figures.":
  "%s：%zu 个通信任务不属于任何算子，未计入通信统计。"
"Check that the timeline is whole, with all its slices.":
  "请检查时间线是否完整，分片是否齐全。"
"%s: %zu communication result(s) lack a figure and were dropped.":
  "%s：已丢弃 %zu 条缺少数值的通信结果。"
"%s: its communication JSON cannot be read; %s is used instead.":
  "%s：无法读取其通信 JSON，改用 %s。"
"%s: its communication results cannot be read and are left out; `moeflow comm` with --output-dir computes them again, or names the fault.":
  "%s：无法读取其通信结果，未计入；带 --output-dir 运行 `moeflow comm` 可重新计算，或指出问题所在。"
