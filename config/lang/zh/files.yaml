# Finding sources, and times that a table has lost.
"%s was made from other profiles, and is left out.": "%s 由其他 profile 生成，已略过。"
"The start times in %s have lost their last digits, as when a spreadsheet saves the file; only its durations are used":
  "%s 的开始时间丢失了末尾几位（用电子表格保存时常见）；只使用其中的时长"
"Use the file as the profiler wrote it, or export it again. Until then its steps, idle time and overlap are unknown, and it takes no part in comparing them.":
  "请使用 profiler 写出的原始文件，或重新导出。在此之前，它的迭代步、空闲时间和重叠均未知，也不参与这些方面的比较。"
"Line %zu has \"%s\" in column \"%s\", which is too coarse for the durations.":
  "第 %zu 行的值“%s”（列“%s”）相对于时长过于粗略。"
"%s (in %s)": "%s（位于 %s）"
"%s (in %s and %zu more)": "%s（位于 %s 及另外 %zu 个输入）"
"The partials are of moeflow %s; these analyses need the shards run again: %s":
  "这些分片结果来自 moeflow %s；以下分析需要重新运行各分片：%s"
"The partials are of moeflow %s": "这些分片结果来自 moeflow %s"
"Their tables are written as that version made them. Run every shard with this version for the whole result.":
  "其中的表按该版本生成时的原样写出。要得到完整结果，请用当前版本重新运行每个分片。"
"phase_instances.csv is large. --no-instances leaves it out.": "phase_instances.csv 很大。用 --no-instances 可不生成它。"
